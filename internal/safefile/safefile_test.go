package safefile

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestReplaceClearsWhatKilledWritersLeft(t *testing.T) {
	dir := t.TempDir()
	kept := []string{".other.json.77", ".state.json.", ".state.json.bak", ".state.json.swp"}
	for _, name := range append([]string{".state.json.2906", ".state.json.41"}, kept...) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("{"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := Replace(filepath.Join(dir, "state.json"), []byte("{}")); err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if want := slices.Concat(kept, []string{"state.json"}); !slices.Equal(names, want) {
		t.Errorf("the folder holds %v, want %v", names, want)
	}
}
