package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/wiggum/wiggum/rules"
)

func folderWith(t *testing.T, names ...string) string {
	t.Helper()
	dir := t.TempDir()
	same(t, os.Mkdir(filepath.Join(dir, ".github"), 0o755), nil)
	for _, name := range names {
		same(t, os.WriteFile(filepath.Join(dir, name), []byte("mode: observe\n"), 0o644), nil)
	}
	return dir
}

func TestANearNameIsAnErrorThatNamesIt(t *testing.T) {
	for name, proper := range map[string]string{
		"amygdala.yaml": "amygdala.yml", "AMYGDALA.YML": "amygdala.yml", ".amygdala.yml": "amygdala.yml", "amygdala.yml.txt": "amygdala.yml",
		".github/Amygdala.yaml": ".github/amygdala.yml",
	} {
		loaded, err := LoadDir(folderWith(t, name), nil)
		same(t, problems(t, loaded, err), []rules.Problem{{Path: name, Message: "wiggum takes no policy from a file of this name; rename it to `" + proper + "`."}})
		same(t, loaded.Policy.Observe, true)
	}
}

func TestOtherNamesAreNoPolicy(t *testing.T) {
	loaded, err := LoadDir(folderWith(t, "amygdala.md", "amygdala.example.yml", "amygdala_state.json"), nil)
	same(t, err, nil)
	same(t, loaded.Path, "")
}

func TestNothingIsListedWhenThePolicyIsFound(t *testing.T) {
	_, err := Load(hosted{"a/b:amygdala.yml": ""}.open("a/b"), func(string) ([]string, error) { return nil, os.ErrPermission }, nil)
	same(t, err, nil)
	if _, err = Load(hosted{}.open("a/b"), func(string) ([]string, error) { return nil, os.ErrPermission }, nil); err == nil {
		t.Error("a folder that could not be listed passed for one with no policy")
	}
}
