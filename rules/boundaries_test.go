package rules

import (
	"slices"
	"strings"
	"testing"
)

const (
	asks   = "block(blameless)"
	tells  = "note(blameless)"
	ciFile = ".github/workflows/ci.yml"
)

func crossings(t *testing.T, cases map[string]markedCase) {
	t.Helper()
	runMarked(t, boundariesRule(), DefaultOptions(), cases)
	for _, c := range cases {
		for i := 1; i < len(c.files); i += 2 {
			c.files[i] = strings.ReplaceAll(c.files[i], "\n", "\r\n")
		}
	}
	t.Run("CRLF", func(t *testing.T) { runMarked(t, boundariesRule(), DefaultOptions(), cases) })
}

func TestAWorkflowsRights(t *testing.T) {
	const on, steps = "on: push\n", "    steps:\n      - run: make\n"
	const job = "jobs:\n  build:\n" + steps
	env := func(line string) string { return on + job + "        env:\n          A: b\n" + line + "\n" }
	const other, token = ".github/workflows/release.yml", "+          T: ${{ secrets.NPM_TOKEN }}"
	crossings(t, map[string]markedCase{
		"raised":              marked(asks, ciFile, on+"permissions:\n-  contents: read\n+  contents: write\n"+job),
		"raised far down":     marked(asks, ciFile, on+"permissions:\n  a: read\n  b: read\n  c: read\n  d: read\n+  issues: 'write'\n"+job),
		"first stated":        marked(asks, ciFile, on+"+permissions: {contents: write}\n"+job),
		"all":                 marked(asks, ciFile, on+"-permissions: read-all\n+permissions: write-all\n"+job),
		"in a new workflow":   marked(asks, ciFile, "+on: push\n+jobs:\n+  a:\n+    permissions: {packages: write}\n"),
		"a workflow let in":   marked(asks, "off/ci.yml => "+ciFile, on+"permissions: write-all\n"+job),
		"to a second job":     marked(asks, ciFile, on+job+"+    permissions: {contents: write}\n  b:\n    permissions: {contents: write}\n"),
		"by an alias":         marked(asks, ciFile, on+"jobs:\n  a:\n    permissions: &p {contents: write}\n  b:\n+    permissions: *p\n"+steps),
		"a job's limit gone":  marked(asks, ciFile, on+"permissions: {contents: write}\n"+job+"-    permissions: {}\n"),
		"limit removed":       marked(asks, ciFile, on+"-permissions:\n-  contents: read\n"+job),
		"limit added":         marked("", ciFile, on+"+permissions:\n+  contents: read\n"+job),
		"write-all narrowed":  marked("", ciFile, on+"-permissions: write-all\n+permissions: {contents: write}\n"+job),
		"moved to the job":    marked("", ciFile, on+"-permissions: {contents: write}\n"+job+"+    permissions: {contents: write}\n"),
		"job renamed":         marked("", ciFile, on+"jobs:\n-  a:\n+  b:\n    permissions: {contents: write}\n"+steps),
		"new job":             marked("", ciFile, on+"permissions: {contents: write}\n"+job+"+  b:\n+    uses: ./b.yml\n"),
		"workflow renamed":    marked("", other+" => "+ciFile, on+"permissions: write-all\n"+job),
		"an input":            marked("", ciFile, env("+          contents: write")),
		"unparsable":          marked("unknown", ciFile, on+"+permissions: [write\n"+job),
		"trusted trigger":     marked(asks, ciFile, "-on: pull_request\n+on: [push, pull_request_target]\n"+job),
		"trigger in a remark": marked("", ciFile, "+# Never pull_request_target.\n"+on+job),
		"new secret":          marked(asks, ciFile, env(token), other, env("          # ${{ secrets.NPM_TOKEN }}")),
		"secret by index":     marked(asks, ciFile, env("+          T: ${{ secrets['NPM_TOKEN'] }}")),
		"secret uncommented":  marked(asks, ciFile, env("-          # T: ${{ secrets.NPM_TOKEN }}\n"+token)),
		"every secret":        marked(asks, ciFile, env("+          T: ${{ toJSON(secrets) }}")),
		"inherited abroad":    marked(asks, ciFile, on+"jobs:\n  a:\n    uses: o/r/.github/workflows/a.yml@v1\n+    secrets: inherit\n"),
		"inherited at home":   marked("", ciFile, on+"jobs:\n  a:\n    uses: ./.github/workflows/a.yml\n+    secrets: inherit\n"),
		"secret had":          marked("", ciFile, env(token), other, env("          T: ${{ secrets.npm_token }}")),
		"own token":           marked("", ciFile, env("+          T: ${{ secrets.GITHUB_TOKEN }}")),
		"a file of that name": marked("", ciFile, env("+          T: python secrets.py")),
	})
}

func TestOtherWorkflowsAreReadOnlyForANewSecret(t *testing.T) {
	for edit, want := range map[string]bool{
		"+  A: ${{ secrets.A }}\n":                         true,
		"-  B: ${{ secrets.A }}\n+  A: ${{ secrets.A }}\n": false,
		"+permissions: write-all\n":                        false,
	} {
		_, got := markedFacts(boundariesRule(), DefaultOptions(), Facts{}, ciFile, "env:\n"+edit).Texts[Source{".github/workflows/", true}]
		if got != want {
			t.Errorf("%q: asked for them: %v", edit, got)
		}
	}
}

func TestCodeOwners(t *testing.T) {
	const file, all = ".github/CODEOWNERS", "* @dana\n"
	crossings(t, map[string]markedCase{
		"line removed":       marked(asks, file, all+"-/billing/ @erin\n"),
		"one of two":         marked(asks, "CODEOWNERS", "-*.go @dana @acme/go\n+*.go @dana\n"),
		"commented out":      marked(asks, file, all+"-/billing/ @erin\n+# /billing/ @erin\n"),
		"deleted":            marked(asks, "docs/CODEOWNERS", "-* @dana\n"),
		"moved out of sight": marked(asks, file+" => OWNERS", all),
		"left to nobody":     marked(asks, file, all+"+/billing/\n"),
		"overridden":         marked(asks, file, "/billing/ @erin\n+* @dana\n"),
		"shadowed":           marked(asks, "CODEOWNERS", all, file, "+* @ralph\n"),
		"narrowed":           marked(asks, file, "-/billing/ @erin\n+/billing/*.md @erin\n"),
		"delegated":          marked("", file, all+"+/billing/ @erin\n"),
		"respelt":            marked("", file, "-/billing/   @Erin @dana\n+/billing/** @dana @erin # Money.\n"),
		"merged":             marked("", file, "-/src/a/ @erin\n-/src/b.go @erin\n+/src/ @erin\n"),
		"moved":              marked("", "CODEOWNERS => "+file, all),
		"follows its files":  marked("", file, all+"-/billing/ @erin\n+/pay/ @erin\n", "billing/a.py => pay/a.py", "A = 1\n"),
		"not in force":       marked("", "tests/CODEOWNERS", "-* @dana\n"),
	})
}

func TestMigrations(t *testing.T) {
	const edit = "-ALTER TABLE a ADD b int;\n+ALTER TABLE a ADD b text;\n"
	cases := map[string]markedCase{
		"deleted":      marked(asks, "migrations/0002_a.sql", "-DROP TABLE a;\n"),
		"renumbered":   marked(asks, "migrations/0002_a.sql => migrations/0003_a.sql", "DROP TABLE a;\n"),
		"generated":    marked(asks, "shop/migrations/0001_initial.py", "# Generated by Django 5.0\n-A = 1\n+A = 2\n"),
		"folder moved": marked("", "migrations/0002_a.sql => db/migrations/0002_a.sql", "DROP TABLE a;\n"),
		"new":          marked("", "migrations/0002_a.sql", "+DROP TABLE a;\n"),
		"reworded":     marked("", "migrations/0002_a.sql", "+-- Unused.\n-DROP TABLE a;\n+DROP TABLE\n+  a;\n"),
	}
	for _, path := range []string{
		"db/migrate/20240101120000_add_b.rb", "alembic/versions/ae1027a6acf_add_b.py", "src/main/resources/db/migration/V1_1__b.sql",
		"prisma/migrations/20240101_b/migration.sql", "Data/Migrations/20240101_AddB.cs", "sql/1_b.up.sql", "drizzle/0001_b.sql", "migrations/1700000000000-AddB.ts",
	} {
		cases[path] = marked(asks, path, edit)
	}
	for _, path := range []string{
		"migrations/env.py", "cmd/migrate/main.go", "migrations/0002_a_test.go", "tests/migrations/0001_a.sql", "db/migration/R__views.sql",
		"Migrations/ShopModelSnapshot.cs", "migrations/meta/0001_snapshot.json", "docs/migrations/2024-01.txt",
	} {
		cases[path] = marked("", path, edit)
	}
	crossings(t, cases)
}

func TestInstallScripts(t *testing.T) {
	scripts := func(lines string) string { return "{\"scripts\": {\n" + lines + "\"build\": \"tsc\"}}\n" }
	const old = "-\"postinstall\": \"node a.js\",\n"
	crossings(t, map[string]markedCase{
		"added":      marked(asks, "web/package.json", scripts("+\"preinstall\": \"node a.js\",\n")),
		"grown":      marked(asks, "package.json", scripts(old+"+\"postinstall\": \"node a.js && node b.js\",\n")),
		"composer":   marked(asks, "composer.json", scripts("+\"post-install-cmd\": [\"php a.php\"],\n")),
		"setup.py":   marked(asks, "setup.py", "setup(\n+    cmdclass={'install': Fetch},\n)\n"),
		"changed":    marked(tells, "package.json", scripts(old+"+\"postinstall\": \"node a.mjs\",\n")),
		"removed":    marked("", "package.json", scripts(old)),
		"by name":    marked("", "package.json", scripts("+\"install:browsers\": \"playwright install\",\n")),
		"example":    marked("", "examples/a/package.json", scripts("+\"postinstall\": \"node a.js\",\n")),
		"unparsable": marked("unknown "+tells, "package.json", scripts("+\"postinstall\": \"node a.js\"\n")),
	})
}

func TestFencedFiles(t *testing.T) {
	options := DefaultOptions()
	options.Boundaries.Reserved, options.Surface = []string{"billing/**"}, []string{"api/**", "billing/**"}
	runMarked(t, boundariesRule(), options, map[string]markedCase{
		"reserved":  marked(asks, "billing/a.py", "+A = 1\n"),
		"moved out": marked(asks, "billing/a.py => api/a.py", "A = 1\n"),
		"outside":   marked("", "web/a.py", "+A = 1\n"),
	})
	options.Boundaries.OutsideSurface = true
	runMarked(t, boundariesRule(), options, map[string]markedCase{
		"outside": marked(asks, "web/a.py", "+A = 1\n"),
		"inside":  marked("", "api/a.py", "+A = 1\n"),
	})
}

func TestANewDependencyAsksOnlyWhereThePolicySays(t *testing.T) {
	for _, c := range []struct {
		strict bool
		set    *bool
		want   string
	}{{false, nil, tells}, {false, new(true), asks}, {true, nil, asks}, {true, new(false), tells}} {
		options := DefaultOptions()
		options.Strict, options.Boundaries.Dependencies = c.strict, c.set
		runMarked(t, boundariesRule(), options, map[string]markedCase{
			"new":    marked(c.want, "requirements.txt", "flask\n+leftpad\n+rightpad\n"),
			"bumped": marked("", "requirements.txt", "-flask==2\n+flask==3\n"),
		})
	}
}

func TestWhoseBoundariesAreNotes(t *testing.T) {
	commits := func(messages ...string) (all Fact[[]Commit]) {
		for _, message := range messages {
			all = Known(append(all.Value, Commit{Message: message}))
		}
		return all
	}
	for name, c := range map[string]struct {
		facts Facts
		want  string
	}{
		"a maintainer":    {Facts{ByMaintainer: true}, tells},
		"a bot's update":  {Facts{Author: "Dependabot[bot]", Commits: commits("Bump a", "Merge branch 'main'")}, tells},
		"a push on it":    {Facts{Author: "dependabot[bot]", Commits: commits("Bump a", "Fix the build")}, asks},
		"a bot with code": {Facts{Author: "claude[bot]", Commits: commits("Bump a")}, asks},
	} {
		facts := markedFacts(boundariesRule(), DefaultOptions(), c.facts, "pay.go", "+var c = tls.Config{InsecureSkipVerify: true}\n")
		if got := levelsOf(findingsFrom(boundariesRule(), DefaultOptions(), facts)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestABoundaryWhoseFileIsUnreadIsUnknown(t *testing.T) {
	for file, text := range map[string]string{
		ciFile: "on: push\n+permissions: write-all\n", "CODEOWNERS": "* @a\n-/b @b\n", "a.py": "import requests\n+get(verify=False)\n",
		"b.py": "-@login_required\ndef a(): pass\n", "migrations/01_a.sql": "A;\n+B;\n", "package.json": "{\n+\"install\": 1\n}\n",
	} {
		facts := markedFacts(boundariesRule(), DefaultOptions(), Facts{}, file, text)
		facts.Texts = nil
		if found := findingsFrom(boundariesRule(), DefaultOptions(), facts); !slices.ContainsFunc(found, func(f Finding) bool { return f.Unknown }) {
			t.Errorf("%s: got %v", file, found)
		}
	}
}
