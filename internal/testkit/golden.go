// Package testkit has what the tests of several packages share. Importing it gives the test binary
// an -update flag, and those of rapid.
package testkit

import (
	"flag"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

var update = flag.Bool("update", false, "rewrite generated files instead of comparing them")

// Golden fails the test unless a generated file holds exactly want. Under -update it writes the file.
func Golden(t testing.TB, path string, want []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	const cure = "If that is intended, run this package's tests again with -update."
	have, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v\n%s", err, cure)
	}
	if changes := diff.Diff(path, have, "what the code gives", want); changes != nil {
		t.Errorf("%s differs from what the code gives:\n%s\n%s", path, changes, cure)
	}
}
