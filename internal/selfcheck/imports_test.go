package selfcheck

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

const module = "github.com/wiggum/wiggum/"

// layers lists the folders of the pure packages. Each may import only from its own and those after it.
var layers = []string{"health", "rules", "rules/internal", "internal/read", "rules/reflex"}

// layerOf returns the index of the innermost layer that holds a package, or -1.
func layerOf(pkg string) int {
	for layer, dir := range slices.Backward(layers) {
		if strings.HasPrefix(pkg+"/", dir+"/") {
			return layer
		}
	}
	return -1
}

// pureImports lists what they may import besides. A package that is not here has not been vetted.
var pureImports = []string{
	"bytes", "cmp", "crypto/sha256", "encoding", "errors", "fmt", "hash", "html", "io", "iter", "maps", "math", "net/url", "path",
	"regexp", "runtime", "slices", "sort", "strconv", "strings", "sync", "time", "unicode", "unsafe",
	"github.com/bmatcuk/doublestar/v4", "github.com/yuin/goldmark", "golang.org/x/text", "gopkg.in/yaml.v3", "mvdan.cc/sh/v3/syntax",
	"github.com/tailscale/hujson", "github.com/pelletier/go-toml/v2", "golang.org/x/mod/modfile",
}

var impureImports = []string{"math/rand", "math/rand/v2"}

// impureNames lists the parts of those packages that read the clock or do I/O.
var impureNames = map[string][]string{
	"time":       {"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker", "LoadLocation", "Local"},
	"fmt":        {"Print", "Printf", "Println", "Scan", "Scanf", "Scanln"},
	"doublestar": {"Glob", "GlobWalk", "FilepathGlob"},
}

func TestPurePackagesStayPure(t *testing.T) {
	root := os.DirFS("../..")
	files, err := doublestar.Glob(root, "{health,rules,internal/read}/**/*.go")
	if err != nil || len(files) == 0 {
		t.Fatalf("no Go files: %v", err)
	}
	for _, file := range files {
		if !strings.HasSuffix(file, "_test.go") {
			for _, fault := range impurities(t, layerOf(path.Dir(file)), "../../"+file, nil) {
				t.Errorf("%s uses %s; pass in what it needs instead", file, fault)
			}
		}
	}
}

func TestImpuritiesAreFound(t *testing.T) {
	source := `package rules
import ("os"; "math/rand"; clock "time"; "` + module + `health"; "` + module + `internal/exit"; "` + module + `rules/reflex")
var _, _ = clock.Now, clock.Second`
	want := []string{"os", "math/rand", module + "health", module + "internal/exit", "time.Now"}
	if got := impurities(t, 1, "sample.go", []byte(source)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// impurities lists what a file of a layer uses and may not. With no source, it reads the file.
func impurities(t *testing.T, layer int, name string, source any) []string {
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	var faults []string
	aliases := map[string]string{}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		vetted := slices.ContainsFunc(pureImports, func(p string) bool { return strings.HasPrefix(imported+"/", p+"/") })
		if layerOf(strings.TrimPrefix(imported, module)) < layer && (!vetted || slices.Contains(impureImports, imported)) {
			faults = append(faults, imported)
		}
		pkg := path.Base(strings.TrimSuffix(imported, "/v4"))
		if aliases[pkg] = pkg; spec.Name != nil {
			aliases[spec.Name.Name] = pkg
		}
	}
	for node := range ast.Preorder(file) {
		if use, ok := node.(*ast.SelectorExpr); ok {
			if id, ok := use.X.(*ast.Ident); ok && slices.Contains(impureNames[aliases[id.Name]], use.Sel.Name) {
				faults = append(faults, aliases[id.Name]+"."+use.Sel.Name)
			}
		}
	}
	return faults
}
