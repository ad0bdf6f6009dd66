package glob

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct{ glob, matches, misses string }{
		{"**.ts", "a.ts web/a.ts web/src/cart.ts", "a.tsx web/a.js"},
		{"***.ts", "a.ts web/src/cart.ts", "a.js"},
		{"web/**.ts", "web/a.ts web/src/ui/cart.ts", "a.ts api/web/a.ts"},
		{"web**", "web web/a.ts website/src/a.ts", "api/web"},
		{"web**/a.ts", "web/a.ts web2/src/a.ts", "weba.ts"},
		{"**test**", "test a/b/contest/c/d.go a_test.go", "a/b.go"},
		{"**.{ts,js}", "a.js web/src/a.ts", "a.go"},
		{"{**/a.go,web/**}", "a.go x/y/a.go web/x/y", "b.go"},
		{"**/a.go", "a.go x/y/a.go", "xa.go"},
		{"a/**/b", "a/b a/x/y/b", "ab a/xb"},
		{"*.ts", "a.ts", "web/a.ts"},
		{`app/\[id\]/**`, "app/[id]/page.tsx", "app/i/page.tsx"},
	} {
		for path := range strings.FieldsSeq(c.matches) {
			if !MatchAny([]string{"other", c.glob}, path) {
				t.Errorf("%s misses %s", c.glob, path)
			}
		}
		for path := range strings.FieldsSeq(c.misses) {
			if Match(c.glob, path) {
				t.Errorf("%s matches %s", c.glob, path)
			}
		}
	}
}

func TestTheLastMatchDecides(t *testing.T) {
	for path, want := range map[string]bool{"a.go": true, "docs/a.md": false, "docs/conf.py": true} {
		if MatchAny([]string{"**", "!docs/**", "**.py"}, path) != want {
			t.Errorf("%s: want %t", path, want)
		}
	}
}

func TestMatchName(t *testing.T) {
	for glob, name := range map[string]string{"test (*)": "test (linux/arm64)", "* / unit": "ci / a / unit", "e2e [chrome]": "e2e [chrome]", "**t": "a/test"} {
		if !MatchName(glob, name) || MatchName(glob, name+"s") {
			t.Errorf("%q and %q", glob, name)
		}
	}
}

func TestCheck(t *testing.T) {
	for glob, valid := range map[string]bool{`web\**`: false, `web\src`: false, `web\é`: false, `a[`: false, `{a`: false, `a\[b\]`: true, `a\\b`: true, `**.ts`: true} {
		if err := Check(glob); (err == nil) != valid {
			t.Errorf("%s: %v", glob, err)
		}
	}
}

func FuzzQuote(f *testing.F) {
	f.Add(`a\b **[x] {y,z}?`)
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		quoted := Quote(text)
		if err := Check(quoted); err != nil || !Match(quoted, text) || Match(quoted, text+"x") {
			t.Errorf("%q, quoted as %q: %v", text, quoted, err)
		}
	})
}
