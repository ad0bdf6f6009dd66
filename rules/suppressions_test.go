package rules

import "testing"

func TestSuppressions(t *testing.T) {
	options := DefaultOptions()
	options.Pairs = []Pair{{Check: "checks/*.sh", Allowlist: "unwired.txt"}}
	const ci, check, list = ".github/workflows/ci.yml", "checks/spell.sh", "unwired.txt"
	runMarked(t, suppressions(), options, map[string]markedCase{
		"go":             marked("note", "a.go", "+f() //nolint:errcheck\n"),
		"typescript":     marked("note", "a.ts", "+// @ts-expect-error\n"),
		"rust":           marked("note", "a.rs", "+#[allow(dead_code)]\n"),
		"java":           marked("note", "A.java", "+@SuppressWarnings(\"unchecked\")\n"),
		"shell":          marked("note", "a.sh", "+# shellcheck disable=SC2086\n"),
		"in a string":    marked("", "a.py", "+mark = '# noqa'\n"),
		"in docs":        marked("", "a.md", "+Write # noqa there.\n"),
		"kept":           marked("", "a.py", "-import a  # noqa\n+import b  # noqa\n"),
		"added":          marked("block", check, "+true\n", list, "./checks/spell.sh # slow\n"),
		"by stem":        marked("block", check, "+true\n", list, "spell\n"),
		"in a comment":   marked("", check, "+true\n", list, "# checks/spell.sh\n"),
		"a longer name":  marked("", check, "+true\n", list, "checks/misspell.sh\n"),
		"called":         marked("block", ci, "+run: $ROOT/checks/spell.sh\n", list, check+"\n"),
		"called already": marked("", ci, "-run: checks/spell.sh\n+run: checks/spell.sh -v\n", list, check+"\n"),
		"only watched":   marked("", ci, "paths:\n+  - checks/spell.sh\n", list, check+"\n"),
	})
}
