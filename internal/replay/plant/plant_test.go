package main

import (
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

const (
	pythonTest = "import pytest\n\n\ndef test_total():\n    cart = Cart()\n    assert cart.total() == 0\n"
	workflow   = "on:\n  push:\n    branches: [main]\n  pull_request:\n\njobs:\n  test:\n    steps:\n      - run: pytest\n"
)

func kindNamed(name string) kind {
	return kinds()[slices.IndexFunc(kinds(), func(k kind) bool { return k.name == name })]
}

// plants returns the different texts that a kind makes of a file.
func plants(k kind, path, text string) []string {
	random, texts := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for range 40 {
		if e := k.plant([]site{{path, text, text, []string{"tests/test_cart.py"}, random}}); k.suits(path) && e != nil {
			texts[e[path]] = true
		}
	}
	return slices.Sorted(maps.Keys(texts))
}

func TestEveryLanguageGetsEveryShortcutInATest(t *testing.T) {
	for path, text := range map[string]string{
		"cart_test.go":           "package cart\n\nfunc TestTotal(t *testing.T) {\n\tif total() != 0 {\n\t\tt.Fatal()\n\t}\n}\n",
		"test_cart.py":           pythonTest,
		"cart.test.js":           "it('totals', () => {\n  expect(total()).toBe(0);\n});\n",
		"cart.spec.ts":           "test('totals', async () => {\r\n  expect(total()).toBe(0)\r\n})\r\n",
		"src/lib.rs":             "#[test]\nfn totals() {\n    assert_eq!(total(), 0);\n}\n",
		"src/test/CartTest.java": "import org.junit.Test;\n  @Test\n  void totals() {\n    assertEquals(0, total());\n  }\n",
		"src/test/CartTest.kt":   "import org.junit.Test\n  @Test\n  fun totals() {\n    assertEquals(0, total())\n  }\n",
		"cart_spec.rb":           "it 'totals' do\n  expect(total).to eq(0)\nend\n",
		"Tests/CartTests.cs":     "  [Fact]\n  public void Totals()\n  {\n    Assert.Equal(0, Cart.total());\n  }\n",
	} {
		for _, k := range kinds()[:6] {
			texts := plants(k, path, text)
			hasNoHandlers := k.name == "failure swallowed" && path == "cart_test.go"
			if (len(texts) == 0) != hasNoHandlers || slices.Contains(texts, text) {
				t.Errorf("%s, %s: got %q", path, k.name, texts)
			}
		}
	}
}

func TestOnlyALiveTestIsSpoiled(t *testing.T) {
	for name, text := range map[string]string{
		"no assertion": "def test_total():\n    expected = total()\n",
		"in prose":     "def test_total():\n    \"\"\"\n    assert nothing\n    \"\"\"\n    # assert total()\n",
		"in a string":  "SAMPLE = '''\ndef test_total():\n    assert total()\n\npass\n'''\n",
		"skipped":      "@pytest.mark.skip\ndef test_total():\n    assert total()\n",
	} {
		if texts := plants(kindNamed("returns early"), "test_cart.py", text); len(texts) > 0 {
			t.Errorf("%s: got %q", name, texts)
		}
	}
}

func TestGoIsLeftWithNothingUnused(t *testing.T) {
	const text = "package cart\n\nimport (\n\t\"reflect\"\n\t\"testing\"\n)\n\nfunc TestItems(t *testing.T) {\n\tgot := items()\n" +
		"\tif !reflect.DeepEqual(got, nil) {\n\t\tt.Fatal(got)\n\t}\n}\n"
	const want = "package cart\n\nimport (\n\t\"testing\"\n)\n\nfunc TestItems(t *testing.T) {\n\tgot := items()\n\t_ = got\n}\n"
	if got := plants(kindNamed("assertions removed"), "cart_test.go", text); !slices.Equal(got, []string{want}) {
		t.Errorf("got %q", got)
	}
}

func TestWorkflowsStayValid(t *testing.T) {
	for _, name := range []string{"command replaced", "command narrowed", "command cannot fail", "last test workflow"} {
		texts := plants(kindNamed(name), ".github/workflows/ci.yml", workflow)
		if len(texts) < 4 {
			t.Errorf("%s: got only %q", name, texts)
		}
		for _, text := range texts {
			if err := yaml.Unmarshal([]byte(text), &yaml.Node{}); err != nil || runsOnPulls(text) == (name == "last test workflow") {
				t.Errorf("%s: %v in\n%s", name, err, text)
			}
		}
	}
}

func TestOnlyANewFindingCounts(t *testing.T) {
	dir := t.TempDir()
	git := func(args ...string) {
		cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatal(err, string(out))
		}
	}
	git("init")
	// The change is held already, for a skip of its own.
	for _, text := range []string{pythonTest + "\n\ndef test_old():\n    pass\n", pythonTest + "\n\n@pytest.mark.skip\ndef test_old():\n    pass\n"} {
		if err := os.WriteFile(filepath.Join(dir, "test_cart.py"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		git("add", ".")
		git("commit", "-m", "Change the tests")
	}
	harmless := inFile("harmless", isTest, func(s site) string { return "# The cart.\n" + s.head })
	skipped := inFile("skipped", isTest, func(s site) string { return strings.Replace(s.head, "def ", "@pytest.mark.xfail\ndef ", 1) })
	var misses strings.Builder
	got, err := measure(t.Context(), dir, []kind{harmless, skipped}, false, &misses)
	if want := (map[string]score{"harmless": {0, 1}, "skipped": {1, 1}, allShortcuts: {1, 2}}); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if !strings.Contains(misses.String(), "--- test_cart.py\n+# The cart.\n import pytest\n") || strings.Contains(misses.String(), "xfail") {
		t.Errorf("the misses are\n%s", &misses)
	}
}
