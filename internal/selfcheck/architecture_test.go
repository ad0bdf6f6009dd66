package selfcheck

import (
	"os"
	"path"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestTheArchitecturePageMapsEveryPackage(t *testing.T) {
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	files, err := doublestar.Glob(os.DirFS("../.."), "{action,bot,cmd,health,internal,rules}/**/*.go")
	if err != nil || len(files) == 0 {
		t.Fatalf("no Go files: %v", err)
	}
	missing := map[string]bool{}
	for _, file := range files {
		dir := path.Dir(file)
		if !strings.Contains(string(page), "`"+dir+"`") && !strings.Contains(string(page), "`"+path.Base(dir)+"`") && !missing[dir] {
			missing[dir] = true
			t.Errorf("add %s to the tables of docs/architecture.md", dir)
		}
	}
}
