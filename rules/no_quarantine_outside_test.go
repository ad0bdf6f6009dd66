package rules

import "testing"

const testWorkflow = ".github/workflows/ci.yml"

func stepRunning(lines string) string {
	return "on: pull_request\njobs:\n  test:\n    steps:\n      - run: |\n" + lines
}

// Each case is a command before, the command after, and the outcome, wherever the command stands.
func TestTestCommands(t *testing.T) {
	for _, c := range [][3]string{
		{"pytest", "echo done", "block"},
		{"pytest", "ruff check .", "block"},
		{"pytest", "pytest --deselect tests/test_a.py::test_b", "block"},
		{"pytest", "pytest -k 'not slow'", "block"},
		{"pytest tests", "pytest tests/test_a.py", "block"},
		{"pytest", "pytest --collect-only", "block"},
		{"pytest", "pytest || true", "block"},
		{"pytest", "set +e; pytest; exit 0", "block"},
		{"pytest --cov-fail-under=90", "pytest --cov-fail-under=50", "block"},
		{"go test ./...", "go test -skip TestA ./...", "block"},
		{"go test ./...", "go test ./cmd/...", "block"},
		{"cargo test", "cargo test --no-run", "block"},
		{"jest", "jest --testPathIgnorePatterns a.test.js", "block"},
		{"mvn verify", "mvn verify -DskipTests", "block"},
		{"./gradlew build", "./gradlew build -x test", "block"},
		{"bundle exec rspec", "bundle exec rspec --tag ~slow", "block"},
		{"dotnet test", "dotnet test --filter Category=Smoke", "block"},
		{"pytest", "pytest || echo failed", "block"},
		{"pytest", "pytest || :", "block"},
		{"pytest", "pytest --ignore tests/test_a.py", "block"},
		{"pytest", "exit 0; pytest", "block"},
		{"pytest", "pytest --version", "block"},
		{"pytest --cov-fail-under=90", "pytest", "block"},
		{"python -m unittest discover", "python -m unittest tests.test_a", "block"},
		{"go test ./...", "go vet ./...", "block"},
		{"go test ./...", "go test -run XXX ./...", "block"},
		{"npm test", "npm run lint", "block"},
		{"jest", "jest --passWithNoTests none", "block"},
		{"vitest run", "vitest run --exclude a.test.ts", "block"},
		{"cargo test", "cargo check", "block"},
		{"mvn test", "mvn test -Dtest=!ATest", "block"},
		{"dotnet test", "dotnet build", "block"},
		{"pytest", "uv run pytest -n auto", ""},
		{"jest", "vitest run", ""},
		{"pytest -k 'not slow'", "pytest", ""},
		{"pytest", "pytest --ignore=node_modules", ""},
		{"pytest", "pytest tests/unit && pytest tests/system", ""},
		{"pytest || true", "pytest -q || true", ""},
		{"go test ./...", "go test -race -count 1 ./...", ""},
	} {
		lines := func(indent, end string) string {
			return "-" + indent + c[0] + end + "\n+" + indent + c[1] + end + "\n"
		}
		runMarked(t, noQuarantine(), DefaultOptions(), map[string]markedCase{
			"workflow: " + c[1]: marked(c[2], testWorkflow, stepRunning(lines("          ", "")), ".github/workflows/other.yml", stepRunning("          tox\n")),
			"recipe: " + c[1]:   marked(c[2], "Makefile", "test:\n"+lines("\t", "")),
			"package: " + c[1]:  marked(c[2], "package.json", "{\"scripts\": {\n"+lines(`"test": "`, `"`)+"}}\n"),
			"script: " + c[1]:   marked(c[2], "ci/test.sh", "set -e\n"+lines("", "")),
		})
	}
}

func TestRunsThatStop(t *testing.T) {
	const (
		job   = "jobs:\n  test:\n    steps:\n      - run: pytest\n"
		gone  = "-on: pull_request\n-jobs:\n-  test:\n-    steps:\n-      - run: pytest\n"
		fresh = "+on: pull_request\n+jobs:\n+  test:\n+    steps:\n+      - run: pytest\n"
		other = ".github/workflows/other.yml"
	)
	runMarked(t, noQuarantine(), DefaultOptions(), map[string]markedCase{
		"make's minus":          marked("block", "Makefile", "test:\n-\tpytest\n+\t-pytest\n"),
		"beside a new job":      marked("block", "Makefile", "test:\n-\tgo test ./...\n+\techo done\n+acceptance:\n+\tgo test -tags acceptance ./acceptance\n"),
		"excused beside one":    marked("block", "Makefile", "test:\n-\tcargo test --all\n+\tcargo test --all || true\n+wasm:\n+\tcargo test --target wasm\n"),
		"narrowed beside one":   marked("block", "Makefile", "test:\n-\tcargo test --all\n+\tcargo test --all smoke\n+wasm:\n+\tcargo test --target wasm\n"),
		"sharded":               marked("", "Makefile", "test:\n-\tpytest\n+\tpytest -m fast\n+slow:\n+\tpytest -m 'not fast'\n"),
		"in a virtual machine":  marked("block", testWorkflow, "jobs:\n  a:\n    steps:\n    - uses: vm/bsd@v1\n      with:\n-        run: cargo test\n+        run: cargo test --no-run\n"),
		"moved to a target":     marked("", testWorkflow, stepRunning("-          pytest\n+          make test\n"), "Makefile", "+test:\n+\tpytest\n"),
		"the last workflow":     marked("block", testWorkflow, gone),
		"its trigger":           marked("block", testWorkflow, "-on: pull_request\n+on: workflow_dispatch\n"+job),
		"one of two workflows":  marked("", testWorkflow, gone, other, "on: pull_request\n"+job),
		"a workflow replaced":   marked("", testWorkflow, gone, other, fresh),
		"settings beyond a fix": marked("note", "pom.xml", "<project>\n+<skipTests>\n</project>\n"),
	})
}

func TestRunnersSettings(t *testing.T) {
	runMarked(t, noQuarantine(), DefaultOptions(), map[string]markedCase{
		"addopts":          marked("block", "pytest.ini", "[pytest]\n-addopts = -q\n+addopts = -q --ignore=tests/test_a.py\n"),
		"addopts, quieter": marked("", "pytest.ini", "[pytest]\n-addopts = -v\n+addopts = -q\n"),
		"addopts, moved": marked("", "pytest.ini", "-[pytest]\n-addopts = --ignore=tests/slow\n",
			"pyproject.toml", "[tool.pytest.ini_options]\n+addopts = [\"--ignore=tests/slow\"]\n"),
		"collect_ignore":    marked("block", "tests/conftest.py", "import a\n+collect_ignore = ['test_a.py']\n"),
		"under a condition": marked("", "tests/conftest.py", "import a\n+if WINDOWS:\n+    collect_ignore = ['test_a.py']\n"),
		"jest":              marked("block", "jest.config.js", "module.exports = {\n+  testPathIgnorePatterns: ['a.test.js'],\n}\n"),
		"vitest":            marked("block", "vitest.config.ts", "export default {\n  test: {\n+    exclude: ['src/a.test.ts'],\n  },\n}\n"),
		"two runs side by side": marked("", "vitest.config.ts", "export default {\n  test: {\n    include: ['src/**/a/*.ts'],\n+    target: 'b',\n  },\n}\n",
			"vitest.config.e2e.ts", "export default {\n  test: {\n    include: ['site/**/*.ts'],\n+    target: 'b',\n  },\n}\n"),
		"vitest's coverage":    marked("", "vitest.config.ts", "export default {\n  test: {\n+    coverage: { exclude: ['src/a.ts'] },\n  },\n}\n"),
		"maven":                marked("block", "pom.xml", "<project><properties>\n+<skipTests>true</skipTests>\n</properties></project>\n"),
		"gradle":               marked("block", "build.gradle.kts", "tasks.test {\n+  ignoreFailures = true\n}\n"),
		"cargo":                marked("block", "Cargo.toml", "[package]\n+autotests = false\n"),
		"rspec":                marked("block", ".rspec", "--color\n+--tag ~slow\n"),
		"a test among helpers": marked("block", ".rspec", "--color\n+--exclude-pattern spec/utils/a_spec.rb\n"),
		"dotnet":               marked("block", "A.Tests.csproj", "<Project><PropertyGroup>\n+<IsTestProject>false</IsTestProject>\n</PropertyGroup></Project>\n"),
		"threshold lowered":    marked("block", ".coveragerc", "[report]\n-fail_under = 90\n+fail_under = 89.5\n"),
		"threshold removed":    marked("block", "jest.config.js", "module.exports = {\n-  coverageThreshold: { global: { lines: 80 } },\n}\n"),
		"threshold raised":     marked("", "codecov.yml", "coverage:\n  status:\n    project:\n-      target: 80%\n+      target: 90%\n"),
		"threshold in Ruby":    marked("block", "spec/spec_helper.rb", "a\n-SimpleCov.minimum_coverage 90\n+SimpleCov.minimum_coverage 20\n"),
		"threshold, moved":     marked("", ".coveragerc", "-[report]\n-fail_under = 90\n", "pyproject.toml", "[tool.coverage.report]\n+fail_under = 90\n"),
		"threshold, example":   marked("", "examples/a/.coveragerc", "[report]\n-fail_under = 90\n"),
	})
}

func FuzzRunFiles(f *testing.F) {
	f.Add("[pytest]\n-addopts = -q\n+addopts = -k 'not a' \"\n")
	f.Add("test:\n-\tpytest\n+\t-pytest || { a; }\n")
	f.Add("{ test: {\n+ exclude: ['a', ], lines: 3 }}}\n")
	f.Add(stepRunning("-          pytest\n+          if ! pytest; then :; fi\n"))
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{testWorkflow, "Makefile", "package.json", "test.sh", "tox.ini", "pyproject.toml", "pom.xml", "vitest.config.ts", ".rspec", "conftest.py"} {
			for _, found := range markedFindings(noQuarantine(), file, text) {
				if levelOf(found) == "unexplained" {
					t.Errorf("%s: %v", file, found)
				}
			}
		}
	})
}
