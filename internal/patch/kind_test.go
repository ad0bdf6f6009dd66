package patch

import "testing"

func TestMayBeSpecial(t *testing.T) {
	const unended = "\n\\ No newline at end of file"
	for patch, want := range map[string]bool{
		"@@ -0,0 +1 @@\n+/etc" + unended:                          true,
		"@@ -1 +1 @@\n-a" + unended + "\n+b" + unended:            true,
		"@@ -1 +1 @@\n-Subproject commit 1\n+Subproject commit 2": true,
		"@@ -0,0 +1 @@\n+/etc":                                    false,
		"@@ -1 +1 @@\n-a" + unended + "\n+a":                      false,
		"@@ -0,0 +1,2 @@\n+a\n+b" + unended:                       false,
		"@@ -1 +0,0 @@\n-a" + unended:                             false,
		"":                                                        false,
	} {
		if got := MayBeSpecial(patch); got != want {
			t.Errorf("%q: got %v", patch, got)
		}
	}
}
