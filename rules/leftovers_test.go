package rules

import (
	"fmt"
	"strings"
	"testing"
)

// These are put together here, so that this file holds no credential.
const (
	madeUpValue = "q7Zp2LmX" + "9vKd4RtB" + "w8Nc3HsY" + "6jFg1UaE" + "5oWi"
	madeUpToken = "ghp_" + madeUpValue
	madeUpKey   = "+-----BEGIN EC PRIVATE KEY-----\n+" + madeUpValue + madeUpValue + "\n+-----END EC PRIVATE KEY-----\n"
	conflict    = "+<<<<<<< HEAD\n+a = 1\n+=======\n+a = 2\n+>>>>>>> main\n"
	lostCode    = "-a = 1\n-b = 2\n-c = 3\n"
)

func TestLeftoverLines(t *testing.T) {
	runMarked(t, leftoversRule(), DefaultOptions(), map[string]markedCase{
		"a conflict, told once":        marked("block", "tax.py", conflict+conflict),
		"half a conflict":              marked("block", "tax.go", "a\n+>>>>>>> 1a2b3c (Round)\n"),
		"a conflict in a lock file":    marked("block", "yarn.lock", conflict),
		"a conflict in a test":         marked("block", "tests/test_tax.py", conflict),
		"a conflict in a page":         marked("block", "README.md", "# Shop\n"+conflict),
		"a conflict in a page's block": marked("note", "README.md", "```\na\nb\nc\nd\n"+conflict+"```\n"),
		"a conflict in a string":       marked("note", "help.go", "const help = `\na\nb\nc\nd\n"+conflict+"`\n"),
		"a conflict in a test's input": marked("", "merge_test.go", "const input = `\n"+conflict+"`\n"),
		"a conflict in a shell test":   marked("note", "tests/merge.sh", conflict),
		"a conflict in a fixture":      marked("", "testdata/a.txt", conflict),
		"a conflict that is settled":   marked("", "tax.py", "a\n"+strings.ReplaceAll(conflict, "+", "-")),
		"underlined headings":          marked("", "a.rst", "+Pricing\n+=======\n+Refunds\n+>>>>>>>\n"),

		"a token":                  marked("block", "api.js", "+const token = '"+madeUpToken+"'\n"),
		"a token in a page":        marked("block", "docs/api.md", "+"+madeUpToken+"\n"),
		"a token in an env model":  marked("block", ".env.example", "+TOKEN="+madeUpToken+"\n"),
		"a token told once in env": marked("block", ".env", "+TOKEN="+madeUpToken+"\n"),
		"a token that only moves":  marked("", "a.js", "x\n-use('"+madeUpToken+"')\n", "b.js", "+t = \""+madeUpToken+"\"\n"),
		"a token in a fixture":     marked("", "tests/fixtures/a.json", "+"+madeUpToken+"\n"),
		"a key":                    marked("block", "deploy/id", madeUpKey),
		"a key that is replaced":   marked("block", "deploy/id", " -----BEGIN PRIVATE KEY-----\n-"+strings.ToLower(madeUpValue+madeUpValue)+"\n+"+madeUpValue+madeUpValue+"\n"),
		"a line beside an old key": marked("", "deploy/id", "+# old\n"+strings.ReplaceAll(madeUpKey, "+", " ")),
		"a key for a test":         marked("note", "tests/server.key", madeUpKey),
		"a password in a new env":  marked("block", "api/.env.local", "+PORT=80\n+DB_PASSWORD="+madeUpValue+"\n"),
		"a password in a model":    marked("", ".env.sample", "+DB_PASSWORD="+madeUpValue+"\n"),
		"an env with no secret":    marked("", ".env", "+PORT=80\n+DB_PASSWORD=changeme\n"),

		"a remark for code":           marked("block", "tax.py", "x = 0\n"+lostCode+"+# ... existing code ...\n"),
		"a remark in a new file":      marked("block", "tax.ts", "+  // ... rest of the implementation\n"),
		"a remark in markup":          marked("block", "a.html", "<p>\n"+lostCode+"+<!-- rest of the file unchanged -->\n"),
		"a remark in JSX":             marked("block", "a.tsx", "x\n"+lostCode+"+  {/* ...existing JSX content... */}\n"),
		"a remark with no dots":       marked("block", "A.java", "x\n"+lostCode+"+    // Other methods remain the same\n"),
		"such words where none went":  marked("", "A.java", "x\n+    // Other methods remain the same\n"),
		"a remark about code":         marked("", "tax.go", "x\n"+lostCode+"+// Existing code relies on this order.\n"),
		"a remark in a prompt":        marked("", "prompt.ts", "const p = `\n"+lostCode+"+// ... existing code ...\n`\n"),
		"a remark in a documentation": marked("", "lib.rs", "+/// // ... existing code ...\n"),
		"a remark in a page's block":  marked("", "README.md", "```js\n"+lostCode+"+// ... existing code ...\n```\n"),

		"breakpoint":                    marked("block", "tax.py", "+    breakpoint()\n"),
		"set_trace":                     marked("block", "tax.py", "+    import pdb; pdb.set_trace()\n"),
		"debugger":                      marked("block block", "a.ts", "+  debugger;\n", "b.vue", "+  debugger\n"),
		"debugger under a condition":    marked("block", "a.js", "+  if (total < 0) debugger;\n"),
		"pry":                           marked("block", "a.rb", "+  binding.pry\n"),
		"Debugger.Break":                marked("block", "A.cs", "+  Debugger.Break();\n"),
		"a breakpoint that is excused":  marked("", "a.js", "+// eslint-disable-next-line no-debugger\n+debugger;\n"),
		"a breakpoint that is an offer": marked("", "cli.py", "+if args.pdb:\n+    breakpoint()\n"),
		"a breakpoint in a docstring":   marked("", "tax.py", "\"\"\"\na\nb\nc\nd\n+breakpoint()\n\"\"\"\n"),
		"a breakpoint in a test":        marked("", "tests/test_tax.py", "+breakpoint()\n"),
		"a namesake":                    marked("", "a.py", "+def breakpoint():\n+    grid.breakpoint()\n+# breakpoint()\n"),
	})
}

func TestLeftoverPaths(t *testing.T) {
	runMarked(t, leftoversRule(), DefaultOptions(), map[string]markedCase{
		"packages, told once":        marked("block", "web/node_modules/a/index.js", "+a\n", "web/node_modules/b/index.js", "+b\n"),
		"packages kept on purpose":   marked("", "node_modules/a/index.js", "a\n+b\n", "node_modules/b/index.js", "+b\n"),
		"packages for a test":        marked("", "test/resolve/node_modules/a/index.js", "+a\n"),
		"a cache among tests":        marked("block", "tests/__pycache__/a.pyc", "+a\n"),
		"each kind of file":          marked("block block block", ".DS_Store", "+a\n", "a.py.orig", conflict, "a.py.rej", "+a\n"),
		"a file renamed to a backup": marked("block", "a.py => a.py.orig", "a\n"),
		"litter that is taken out":   marked("", ".DS_Store", "-a\n"),
		"a vendored backup":          marked("", "vendor/a/Cargo.toml.orig", "+a\n"),
	})
}

func special(kind FileKind, change Change, path, line string) Fact[[]File] {
	return Known([]File{{Path: path, Change: change, Kind: kind, Hunks: []Hunk{{{New: 1, Text: line}}}}})
}

func TestLeftoverLinks(t *testing.T) {
	for _, c := range [][3]string{
		{"node_modules", "/home/dana/shop/node_modules", "block"}, {"web/data", "../../data", "block"}, {"data", `C:\data`, "block"}, {"up", "..", "block"},
		{"web/data", "../data", ""}, {"CLAUDE.md", "AGENTS.md", ""}, {"a", "..b", ""}, {"testdata/escape", "/etc", ""},
	} {
		if got := levelsOf(findingsFrom(leftoversRule(), DefaultOptions(), Facts{Files: special(SymbolicLink, Added, c[0], c[1])})); got != c[2] {
			t.Errorf("%s to %s: got %q", c[0], c[1], got)
		}
	}
}

func TestASubmoduleMovesOnlyIfItIsMentioned(t *testing.T) {
	files := special(Submodule, Modified, "libs/engine", "Subproject commit 1a2b3c4d5e")
	for want, all := range map[string][]Facts{
		"block": {{Title: "Reword the readme"}, {Body: "<!-- engine -->"}, {Title: "Thank the engineers"}},
		"":      {{Title: "Bump Engine"}, {Body: "Moves `libs/engine`."}, {Body: "Update submodules"}, {Body: "Pin 1a2b3c4d"}, {InProgress: true}},
	} {
		for _, facts := range all {
			facts.Files = files
			if got := levelsOf(findingsFrom(leftoversRule(), DefaultOptions(), facts)); got != want {
				t.Errorf("%q, %q: got %q, want %q", facts.Title, facts.Body, got, want)
			}
		}
	}
}

func TestNoRuleEchoesACredential(t *testing.T) {
	found := func(value string) (all []Finding, ids string) {
		facts := markedFacts(leftoversRule(), DefaultOptions(), Facts{Commits: Known([]Commit{})},
			".env", "+DB_PASSWORD="+value+" # TODO: move\n", "api.py", "+use('ghp_"+value+"')  # TODO: move\n")
		for _, result := range Run(facts, DefaultOptions(), noon) {
			all = append(all, result.Findings...)
			for _, f := range result.Findings {
				if f.Rule == "leftovers" {
					ids += f.ID + " "
				}
			}
		}
		return all, ids
	}
	all, ids := found(madeUpValue)
	if text := fmt.Sprint(all); strings.Contains(text, madeUpValue[:8]) || strings.Count(text, "[withheld]") != 2 {
		t.Errorf("got %s", text)
	}
	if _, others := found("Z" + madeUpValue[1:]); len(strings.Fields(ids)) != 2 || ids != others {
		t.Errorf("the ids %s depend on the value: %s", ids, others)
	}
}
