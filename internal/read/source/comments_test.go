package source

import (
	"strings"
	"testing"

	"github.com/wiggum/wiggum/internal/read/diff"
)

func TestSameCode(t *testing.T) {
	for _, c := range []struct {
		name, file, before, after string
		same                      bool
	}{
		{"a line comment", "a.go", "x := 1\n", "// why\nx := 1 // one\n", true},
		{"a block comment", "a.java", "int x;\n", "/*\n x = 2;\n*/\nint x;\n", true},
		{"spacing and wrapping", "a.ts", "f(a, b)\n", "f(\n  a,b\n)\n\n", true},
		{"line endings and a mark", "a.py", "x = 1\n", "\uFEFFx = 1\r\n", true},
		{"a value", "a.go", "x := 1\n", "x := 2\n", false},
		{"two words joined", "a.js", "return x\n", "returnx\n", false},
		{"space in a string", "a.go", `x := "a b"`, `x := "a  b"`, false},
		{"a comment's mark in a string", "a.js", `get("http://a")`, `get("http://b")`, false},
		{"a directive", "a.go", "package a\n", "//go:build linux\npackage a\n", false},
		{"a shebang", "a.sh", "#!/bin/sh\nls\n", "#!/bin/bash\nls\n", false},
		{"Python's indentation", "a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n", false},
		{"Python's wrapping", "a.py", "f(a, b)\n", "f(a,\n  b)  # why\n", true},
		{"a docstring", "a.py", "def f():\n    pass\n", "def f():\n    \"\"\"Does\n    nothing.\"\"\"\n    pass\n", true},
		{"a long string", "a.py", "q = \"\"\"a\"\"\"\n", "q = \"\"\"b\"\"\"\n", false},
		{"a long string as an argument", "a.py", "f(\n\"\"\"a\"\"\"\n)\n", "f(\n\"\"\"b\"\"\"\n)\n", false},
		{"a shell's length", "a.sh", "echo ${#a}\n", "echo ${#b}\n", false},
		{"YAML", "ci.YML", "a: 1\n", "# retry\na: 1 # one\n", true},
		{"SQL", "1.sql", "drop table a;\n", "-- gone\ndrop table a;\n", true},
		{"a Dockerfile", "Dockerfile.dev", "FROM a\n", "# retry\nFROM a\n", true},
		{"Markdown's heading", "a.md", "# One\n", "# Two\n", false},
		{"an unknown kind", "a.conf", "a 1\n", "a 1\n# retry\n", true},
	} {
		if got := SameCode(c.file, c.before, c.after); got != c.same {
			t.Errorf("%s: same is %v: %q and %q", c.name, got, Code(c.file, c.before), Code(c.file, c.after))
		}
	}
}

func TestHunksChangeCode(t *testing.T) {
	for patch, changed := range map[string]bool{
		"  * one\n- * two\n+ * three\n  * four": false,
		" one\n-two\n */\n int x;":              false,
		" one\n */\n-int x;":                    true,
		" glob(\"**/a\");\n-int x;":             true,
	} {
		var hunk diff.Hunk
		for line := range strings.SplitSeq(patch, "\n") {
			numbers := map[byte][2]int{' ': {9, 9}, '-': {9, 0}, '+': {0, 9}}[line[0]]
			hunk = append(hunk, diff.Line{Old: numbers[0], New: numbers[1], Text: line[1:]})
		}
		if got := HunksChangeCode(diff.File{Path: "a.c", Hunks: []diff.Hunk{hunk}}); got != changed {
			t.Errorf("%q: changed is %v", patch, got)
		}
	}
}

func FuzzCode(f *testing.F) {
	f.Add("def f():\n    '''a''' # b\n    /* c */ \"d")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"a.go", "a.py", "a.rb", "a.rs", "a.js", "a.sql", "a.vue", "a.yml", "a"} {
			if code := Code(file, text); len(code) > len(text)+1 {
				t.Errorf("%s: %q grew to %q", file, text, code)
			}
			if WithoutComment(file, text)+CommentOn(file, text) != text {
				t.Errorf("%s: the parts of %q do not add up", file, text)
			}
		}
	})
}
