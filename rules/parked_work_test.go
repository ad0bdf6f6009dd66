package rules

import "testing"

func TestParkedComments(t *testing.T) {
	runMarked(t, parkedWork(), DefaultOptions(), map[string]markedCase{
		"bare":          marked("note", "a.go", "+f() // TODO handle yen\n"),
		"a name":        marked("note", "a.sh", "+# FIXME(someone): read UTF-16\n"),
		"in docs":       marked("note", "a.md", "+<!-- TODO: write this -->\n"),
		"a tracker":     marked("", "a.go", "+// TODO(PAY-12): yen\n"),
		"a short id":    marked("", "a.go", "+// TODO(pay-x7k): yen\n"),
		"spoken of":     marked("", "a.go", "+// Yen are refused; see the TODO above.\n"),
		"next line":     marked("", "a.go", "+// TODO: yen, see\n+// https://example.com/a/b/issues/12\n"),
		"an identifier": marked("", "a.go", "+ctx := context.TODO() // as context.TODO says\n"),
		"a string":      marked("", "a.py", "+state = '# TODO'\n"),
		"moved":         marked("", "a.py", "a\n-# TODO: yen\n", "b.py", "+    # TODO: yen\n"),
		"vendored":      marked("", "vendor/a.go", "+// TODO: yen\n"),
	})
}

func TestDeferredWork(t *testing.T) {
	for body, want := range map[string]string{
		"I'll handle yen in a separate PR.":           "note",
		"Yen will be added later.":                    "note",
		"Yen are deferred to a follow-up (#12).":      "",
		"Yen are left for later. Fixes #4.":           "note",
		"Yen are left for later. See #12.":            "",
		"Yen are left for a\nfollow-up, #12.":         "",
		"## Follow-ups\n\n- Yen\n- Won, #12\n":        "note",
		"A follow-up to the rounding change.":         "",
		"No follow-up needed.":                        "",
		"<!-- Say what is left for a follow-up. -->":  "",
		"The call is deferred until the file closes.": "",
	} {
		if found := findingsFrom(parkedWork(), DefaultOptions(), Facts{Body: body}); levelsOf(found) != want {
			t.Errorf("%q: want %q, got %v", body, want, found)
		}
	}
}
