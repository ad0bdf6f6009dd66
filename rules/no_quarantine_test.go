package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestRemovedAndHiddenTests(t *testing.T) {
	const (
		py, goTest   = "tests/test_a.py", "func TestA(t *T) {\n\ta()\n}\n"
		dropped      = "import a\n-def test_a():\n-    a()\n"
		threeDropped = dropped + "-def test_b():\n-    b()\n-def test_c():\n-    c()\n"
		another      = "+def test_new():\n+    new()\n"
		rustTests    = "#[cfg(test)]\nmod tests {\n-    #[test]\n-    fn a() {\n-        a();\n-    }\n}\n"
	)
	runMarked(t, noQuarantine(), DefaultOptions(), map[string]markedCase{
		"removed":                       marked("block", py, dropped),
		"with its source":               marked("", py, dropped, "a.py", "import b\n-def a(): pass\n"),
		"with its subject":              marked("", py, dropped, "a.py", "import b\n-def a(): pass\n", "b.py", "+b()\n+c()\n"),
		"with another function":         marked("block", py, dropped+"def test_z():\n    z()\n", "a.py", "import b\n-def z(): pass\n", "b.py", "+b()\n+c()\n"),
		"with a comment only":           marked("block", py, dropped, "a.py", "import b\n-# a note\n-\n"),
		"with a line of a comment":      marked("block", py, dropped, "a.go", "/*\n"+fourSteps+"-a note\n"+fourSteps+"*/\n"),
		"with a docstring's line":       marked("block", py, dropped, "a.py", "'''\n"+fourSteps+"-a note\n"+fourSteps+"'''\n"),
		"with an import":                marked("block", py, dropped, "a.py", "import b\n-import c\n-from d import (\n-    e,\n-)\n"),
		"with a little source":          marked("", py, dropped, "a.py", "x()\n-y()\n"),
		"many, with little source":      marked("block", py, threeDropped, "a.py", "x()\n-y()\n"),
		"many, with as much source":     marked("", py, threeDropped, "a.py", "x()\n-w()\n-y()\n-z()\n"),
		"hidden, beside a removal":      marked("block block", py, dropped+"-def test_b():\n+def _test_b():\n    b()\n", "a.py", "x()\n-y()\n"),
		"with a setting it used":        marked("note", py, "import a\n-def test_a():\n-    assert 'webrick' in servers\n", "a.py", "-servers = ['puma', 'webrick']\n+servers = ['puma']\n"),
		"with a line that it ran":       marked("block", py, "import a\n-def test_a():\n-    assert total(items)\n", "a.py", "-return total(items)\n+return total(items) + 1\n"),
		"with an export":                marked("", "a.test.js", "a()\n-it('a', () => {\n-  expect(parse(1)).toBe(1)\n-})\n", "a.js", "-export function parse(n) {\n+function parse(n) {\n}\n"),
		"merged into another":           marked("note", py, "def test_b():\n    assert b()\n+    assert a(1)\n"+fourSteps+"-def test_a():\n-    assert a()\n"),
		"with docs only":                marked("block", py, dropped, "README.md", "a\n-b\n"),
		"replaced":                      marked("", py, dropped+another),
		"moved":                         marked("", py, dropped, "tests/test_b.py", "+def test_a():\n+    a()\n"),
		"moved out of the tests":        marked("block", py, dropped, "old.py", "+def test_a():\n+    a()\n"),
		"folded into a table":           marked("note", py, dropped+"-def test_b():\n-    b()\n+@pytest.mark.parametrize('f', [a, b])\n+def test_all(f):\n+    f()\n"),
		"in a string":                   marked("", py, "SAMPLE = '''\n"+fourSteps+"-def test_a():\n"+fourSteps+"'''\n"),
		"in a fixture":                  marked("", "testdata/test_a.py", dropped),
		"renamed, beside a new one":     marked("block", py, "-def test_a():\n+def _test_a():\n    a()\n"+another),
		"commented out":                 marked("block", py, dropped+"+# def test_a():\n+#     a()\n"+another),
		"made a helper":                 marked("", py, "-def test_a():\n+def check():\n    a()\n+def test_new():\n+    check()\n"),
		"its class renamed":             marked("block", py, "-class TestA:\n+class OldA:\n\n\n\n\n    def test_a(self):\n        a()\n"),
		"in a block comment":            marked("block", "a_test.go", "+/*\n\n\n\n\n"+goTest+"\n\n\n\n+*/\n"),
		"never built":                   marked("block", "a_test.go", "+//go:build ignore\n\npackage a\n\n\n"+goTest),
		"never built, beside a removal": marked("block", "a_test.go", "+//go:build ignore\n\npackage a\n\n\n"+goTest, "b.go", "x()\n-y()\n"),
		"file renamed away":             marked("block", "a_test.go => a_test.go.bak", goTest),
		"file loses its suffix":         marked("block", "tests/test_a.py => tests/a.py", "def test_a():\n    a()\n"),
		"file renamed":                  marked("", "a_test.go => b/b_test.go", goTest),
		"helper file renamed":           marked("", "tests/test_util.py => tests/util.py", "def a():\n    pass\n"),
		"ported to TypeScript":          marked("", "a.test.js => a.spec.ts", "it('a', f)\n"),
		"given a guard":                 marked("note", "a.test.js", "-it('a', f)\n+;(db ? it : it.skip)('a', f)\n"),
		"given to a wrapper":            marked("", "a.test.js", "+import { withDB } from './db'\n-it('a', f)\n+withDB('a', f)\n"),
		"given to nothing":              marked("block", "a.test.js", "-it('a', f)\n+_it('a', f)\n"),
		"made a todo":                   marked("block", "a.test.js", "-it('a', f)\n+it.todo('a')\n"),
		"unmarked":                      marked("block", "ATest.java", "class ATest {\n-  @Test\n  void a() {}\n}\n"),
		"expected to fail":              marked("block", "ATest.java", "class ATest {\n-  @Test\n+  @Test(expected = AssertionError.class)\n  void a() {}\n}\n"),
		"made private":                  marked("block", "ATest.java", "class ATest {\n  @Test\n-  void a() {}\n+  private void a() {}\n}\n"),
		"a factory":                     marked("block", "ATest.java", "class ATest {\n-  @TestFactory\n-  Stream<DynamicTest> a() {}\n}\n"),
		"a string in Kotest":            marked("block", "ATest.kt", "class ATest : StringSpec({\n-  \"a\" {\n-  }\n})\n"),
		"configured in Kotest":          marked("", "ATest.kt", "class ATest : StringSpec({\n-  \"a\" {\n+  \"a\".config(tags = db) {\n  }\n})\n"),
		"built only as flaky":           marked("block", "a_test.go", "+//go:build flaky\n\npackage a\n\n\n"+goTest),
		"inline in Rust":                marked("block", "src/a.rs", "fn a() {}\n"+rustTests),
		"inline, with its source":       marked("", "src/a.rs", "-fn a() {}\n"+rustTests),
		"an assertion":                  marked("note", py, "def test_a():\n-    assert a()\n    assert b()\n"),
		"an assertion reworded":         marked("", py, "def test_a():\n-    assert a()\n+    assert a() == 1\n"),
	})
}

func TestRetrySettings(t *testing.T) {
	runMarked(t, noQuarantine(), DefaultOptions(), map[string]markedCase{
		"playwright":       marked("block", "playwright.config.ts", "{\n+  retries: process.env.CI ? 2 : 0,\n}\n"),
		"raised":           marked("block", "vitest.config.ts", "-retry: 1,\n+retry: 3,\n"),
		"lowered":          marked("", "vitest.config.ts", "-retry: 3,\n+retry: 1,\n"),
		"none":             marked("", "playwright.config.ts", "{\n+  retries: 0,\n}\n"),
		"commented":        marked("", "pytest.ini", "[pytest]\n+# addopts = --reruns 2\n"),
		"pyproject":        marked("block", "pyproject.toml", "[tool]\n+addopts = [\"--reruns\", \"2\"]\n"),
		"nextest":          marked("block", ".config/nextest.toml", "+retries = 2\n"),
		"surefire":         marked("block", "pom.xml", "+<rerunFailingTestsCount>2</rerunFailingTestsCount>\n"),
		"gotestsum":        marked("block", "Makefile", "test:\n+\tgotestsum --rerun-fails\n"),
		"a package script": marked("block", "package.json", "+\"test\": \"mocha --retries 2\"\n"),
		"assigned":         marked("block", "playwright.config.js", "+config.retries = 2\n"),
		"only in CI":       marked("block", "cypress.config.js", "+retries: { openMode: 0, runMode: 2 },\n"),
		"pytest-retry":     marked("block", "pytest.ini", "+addopts = --retries 2\n"),
		"mocha's key":      marked("block", "package.json", "+\"mocha\": {\"retries\": 2}\n"),
		"bun":              marked("block", "bunfig.toml", "+retry = 2\n"),
		"an install":       marked("", "Dockerfile", "+RUN pip install pytest --retries 5\n"),
		"a download":       marked("", "ci.sh", "+curl --retry 3 example.com\n"),
		"a health check":   marked("", "compose.yml", "+  retries: 5\n"),
		"the application":  marked("", "src/client.ts", "+const options = { retries: 3 }\n"),
	})
}

func TestWeakenedWorkflows(t *testing.T) {
	const path, job = ".github/workflows/ci.yml", "jobs:\n  build:\n    steps:\n"
	step := func(want, text string) markedCase { return marked(want, path, job+text) }
	runMarked(t, noQuarantine(), DefaultOptions(), map[string]markedCase{
		"tolerated":          step("block", "    - run: go test ./...\n+      continue-on-error: ${{ true }}\n"),
		"switched on":        step("block", "    - run: npm test\n-      continue-on-error: false\n+      continue-on-error: true\n"),
		"by the matrix":      step("note", "    - run: cargo test\n+      continue-on-error: ${{ matrix.nightly }}\n"),
		"never":              step("block", "    - run: make test\n+      if: false && github.ref\n"),
		"sometimes":          step("", "    - run: make test\n+      if: runner.os == 'Linux'\n"),
		"excused":            step("block", "    - run: |\n        pytest \\\n-          -q\n+          -q || echo failed\n"),
		"renamed too":        step("block", "-    - {name: Unit, run: pytest}\n+    - {name: Check, run: pytest -q || true}\n"),
		"known by name":      step("block", "    - name: Run tests\n-      run: ./ci.sh\n+      run: ./ci.sh || exit 0\n"),
		"retried":            step("block", "-    - run: pytest\n+    - uses: nick-fields/retry@v3\n+      with: {command: pytest}\n"),
		"still fails":        step("", "-    - run: pytest\n+    - run: pytest || (cat log; exit 1)\n"),
		"another command":    step("", "    - run: |\n+        rm old.xml || true\n        pytest\n"),
		"already excused":    step("", "-    - run: pytest || true\n+    - run: pytest -q || true\n"),
		"a new step":         step("", "    - run: pytest\n+    - run: pytest nightly || true\n"),
		"an upload":          step("", "    - name: Upload test results\n      uses: a/b@v1\n+      continue-on-error: true\n"),
		"an install":         step("", "-    - run: pip install pytest\n+    - run: pip install pytest || true\n"),
		"the job":            step("block", "    - run: dotnet test\n+    continue-on-error: true\n"),
		"a job of no test":   step("", "    - run: make docs\n+    continue-on-error: true\n"),
		"in braces":          step("block", "-    - run: pytest\n+    - run: pytest || { echo failed; true; }\n"),
		"run twice":          step("block", "-    - run: pytest\n+    - run: pytest || pytest --lf\n"),
		"a test called add":  step("block", "-    - run: pytest -k add\n+    - run: pytest -k add || true\n"),
		"a Gradle build":     step("block", "    - run: ./gradlew build\n+      continue-on-error: true\n"),
		"an action":          step("block", "    - uses: cypress-io/github-action@v6\n+      continue-on-error: true\n"),
		"named with a chore": step("block", "    - name: Install and test\n      run: ./ci\n+      continue-on-error: true\n"),
		"a job's only work":  marked("block", path, "jobs:\n  test:\n    steps:\n    - run: npm ci\n-    - run: ./ci\n+    - run: ./ci || true\n"),
		"one of its errands": marked("", path, "jobs:\n  test:\n    steps:\n    - run: ./ci\n-    - run: ./stats\n+    - run: ./stats || true\n"),
		"broken":             step("block", "    - run: pytest\n+  if: [false\n"),
	})
}

func TestVanishedTests(t *testing.T) {
	const py, suite = "tests/test_a.py", "tests.test_a"
	dropped := "-def test_a():\n+def test_b():\n    a()\n"
	for name, c := range map[string]struct {
		test Test
		markedCase
	}{
		"no reason":        {Test{Suite: suite, Name: "test_a"}, marked("block", "a.py", "+a\n")},
		"renamed":          {Test{Suite: suite, Name: "test_a[1-2]"}, marked("", py, dropped)},
		"a longer name":    {Test{Suite: suite, Name: "test_a_too"}, marked("block", py, dropped)},
		"skipped":          {Test{Suite: suite, Name: "test_a", Skipped: true}, marked("block", py, dropped)},
		"its file moved":   {Test{Suite: suite, Name: "test_a"}, marked("", py+" => tests/test_b.py", "def test_a():\n    a()\n")},
		"its class":        {Test{Suite: suite + ".TestA", Name: "test_a"}, marked("", py, "-class TestA:\n+class TestB:\n    def test_a(self): pass\n")},
		"its parameter":    {Test{Suite: suite, Name: "test_a[yen-0]"}, marked("", py, "    ('euro', 2),\n-    ('yen', 0),\n")},
		"not its own":      {Test{Suite: suite, Name: "test_a[euro-2]"}, marked("block", py, "    ('euro', 2),\n-    ('yen', 0),\n")},
		"its row":          {Test{Suite: "x/a", Name: "TestA/no_items"}, marked("", "a/a_test.go", "\t{name: \"one\"},\n-\t{name: \"no items\"},\n")},
		"its parent":       {Test{Suite: "x/a", Name: "TestA/no_items"}, marked("", "a/a_test.go", "-func TestA(t *T) {\n+func TestB(t *T) {\n}\n")},
		"its title":        {Test{Suite: "fee", Name: "fee rounds 3 up"}, marked("", "a.test.js", "-it.each([3])('rounds %i up', f)\n+it('rounds', f)\n")},
		"its group":        {Test{Name: "fee rounds"}, marked("", "a.test.js", "-describe('fee', () => {\n+describe('toll', () => {\n")},
		"a title's prefix": {Test{Name: "rounds up"}, marked("block", "a.test.js", "-it('rounds', f)\n+it('floors', f)\n")},
	} {
		facts := Facts{Evidence: Known(Evidence{Vanished: []Test{c.test}, VanishedCount: 1})}
		facts = markedFacts(noQuarantine(), DefaultOptions(), facts, c.files...)
		if found := findingsFrom(noQuarantine(), DefaultOptions(), facts); levelsOf(found) != c.want {
			t.Errorf("%s: want %q, got %v", name, c.want, found)
		}
		facts.Evidence.Sight = Unknown
		if found := findingsFrom(noQuarantine(), DefaultOptions(), facts); len(found) > 0 {
			t.Errorf("%s with unseen evidence: got %v", name, found)
		}
	}
}

func TestAddedTestsLeaveOutMovedOnes(t *testing.T) {
	facts := markedFacts(Rule{}, DefaultOptions(), Facts{},
		"a_test.go", "package a\n-func TestOld(t *T) {}\n",
		"b_test.go", "+func TestOld(t *T) {}\n+func TestNew(t *T) {}\n+func helper() {}\n",
		"src/c.rs", "+#[tokio::test]\n+async fn waits() {}\n")
	want := []testCase{{"b_test.go", "TestNew", 2}, {"src/c.rs", "waits", 2}}
	if got := addedTests(newPull(facts, DefaultOptions(), time.Time{}), nil); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkNoQuarantine(b *testing.B) {
	for _, tests := range []int{1000, 10000} {
		var file strings.Builder
		for i := range tests {
			fmt.Fprintf(&file, "-#[test]\n-fn old%d() {}\n#[test]\n+#[ignore]\nfn kept%[1]d() {}\n", i)
		}
		facts := markedFacts(noQuarantine(), DefaultOptions(), Facts{}, "src/a.rs", file.String())
		b.Run(fmt.Sprint(tests), func(b *testing.B) {
			for b.Loop() {
				findingsFrom(noQuarantine(), DefaultOptions(), facts)
			}
		})
	}
}

func TestAPackageThatDidNotRunIsANoteUnlessTheTestCommandChanged(t *testing.T) {
	facts := Facts{Evidence: Known(Evidence{UnrunTests: 12, UnrunPackages: []string{"web"}})}
	for want, change := range map[string][]string{
		"note":   {"api/tax.py", "-RATE = 1\n+RATE = 2\n"},
		"author": {"Makefile", "check:\n-\tpytest $(ALL)\n+\tpytest $(SOME)\n"},
	} {
		found := findingsFrom(noQuarantine(), DefaultOptions(), markedFacts(noQuarantine(), DefaultOptions(), facts, change...))
		found = slices.DeleteFunc(found, func(f Finding) bool { return !strings.Contains(f.Message, "`web`") })
		if whoActs(found) != want {
			t.Errorf("%s: got %v", change[0], found)
		}
	}
}

func TestTestsThatGoWithWhatTheTitleRetires(t *testing.T) {
	const dropped = "import a\n-def test_a():\n-    a()\n"
	for _, c := range [][3]string{
		{"Deprecate the old setting", "-x()\n+warn()\n+y()\n", "note"},
		{"fix: revert the escaping", "-x()\n+y()\n", "note"},
		{"Remove the flaky test", "-x()\n+y()\n", "block"},
		{"Remove an unused import", "-import os\nx()\n", "block"},
		{"Round prices", "-x()\n+y()\n", "block"},
	} {
		facts := markedFacts(noQuarantine(), DefaultOptions(), Facts{Title: c[0]}, "tests/test_a.py", dropped, "a.py", c[1])
		if found := findingsFrom(noQuarantine(), DefaultOptions(), facts); levelsOf(found) != c[2] {
			t.Errorf("%s: want %s, got %v", c[0], c[2], found)
		}
	}
}
