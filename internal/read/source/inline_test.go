package source

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestInlineTestLines(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       []int
	}{
		{"src/lib.rs", "fn a() { assert_eq!(1, 1); }\n#[cfg(test)]\nmod tests {\n    use super::*;\n}\nfn b() {}\n", []int{2, 3, 4, 5}},
		{"src/lib.rs", "fn a() {}\n#[tokio::test]\nasync fn sums() {\n    a();\n}\n", []int{2, 3, 4, 5}},
		{"src/lib.rs", "/// Adds.\n/// ```\n/// a();\n/// ```\nfn a() { \"#[test]\"; }\n", []int{2, 3, 4}},
		{"cart.py", "def f():\n    '''\n    >>> f()\n    1\n    '''\n    return 1\n", []int{3, 4, 5}},
		{"cart.ts", "export const a = 1\nif (import.meta.vitest) {\n  it('is', () => {})\n}\n", []int{2, 3, 4}},
		{"cart.go", "// >>> f()\n", nil},
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			if got := slices.Sorted(maps.Keys(InlineTestLines(c.file, strings.ReplaceAll(c.text, "\n", ending)))); !slices.Equal(got, c.want) {
				t.Errorf("%s %q: got %v, want %v", c.file, c.text, got, c.want)
			}
		}
	}
}
