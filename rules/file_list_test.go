package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// longFile is a new file of 60 lines that starts with some text.
func longFile(path, start string) File {
	var hunk Hunk
	for i, text := range strings.Split(start+strings.Repeat("\n", 59-strings.Count(start, "\n")), "\n") {
		hunk = append(hunk, Line{New: i + 1, Text: text})
	}
	return File{Path: path, Change: Added, Hunks: []Hunk{hunk}}
}

// touched is a file that gains one line, far from its top.
func touched(path, text string) File {
	return File{Path: path, Hunks: []Hunk{{{Old: 90, New: 90}, {New: 91, Text: text}}}}
}

func listOutcome(body string, options Options, base map[string]string, files ...File) string {
	return outcomeOf(fileList(), Facts{Body: body, Files: Known(files)}, options, base)
}

func TestARiderIsNamed(t *testing.T) {
	for _, c := range []struct {
		path, body string
		named      bool
	}{
		{"notes/roadmap.md", "See **Roadmap.md**.", true},
		{"notes/roadmap.md", `See .\notes\roadmap.md`, true},
		{"notes/roadmap.md", "Adds _roadmaps_.", true},
		{"notes/roadmap.md", "Starts roadmapping.", false},
		{"notes/plan.md", "Adds an explanation.", false},
		{"notes/notes.md", "Adds to notes/ and notes/**.", false},
		{"notes/money.md", "Edits shop/money.py.", false},
		{"notes/next year (draft).md", "Adds next year (draft).md", true},
		{"notes/計画.md", "計画.mdを追加", true},
		{"notes/plan.md", "添加了plan.md文件。", true},
		{"notes/plan.md", "notes/plan.mdを追加しました", true},
		{"notes/plan.md", "plan.md를 추가", true},
		{"notes/plan.md", "เพิ่มplan.mdแล้ว", true},
		{"notes/plan.md", "添加了planet。", false},
		{"notes/计划.md", "添加了计划.md。", true},
		{"notes/发布计划.md", "添加了发布计划和测试", true},
		{"notes/re\u0301sume\u0301.md", "Adds r\u00e9sum\u00e9.md", true},
		{"notes/r\u00e9sum\u00e9.md", "Adds the re\u0301sume\u0301.", true},
		{"docs/0007-retry-policies.md", "Settles the policy on when to retry.", true},
		{"docs/0007-retry-policies.md", "Settles the policy.", false},
		{"docs/release-2.5.md", "Fixes the release script.", false},
		{"docs/release-2.5.md", "Prepares release 2.5.", true},
		{"web/request.ts", "This pull request rounds prices.", false},
		{"web/HTTPClient.ts", "Adds a client for HTTP.", true},
		{"web/oauth.ts", "Adds OAuth.", true},
		{"pkg/__init__.py", "Adds pkg/__init__.py", true},
	} {
		got := listOutcome(c.body, DefaultOptions(), nil, touched("shop/money.py", ""), longFile(c.path, ""))
		if (got == "") != c.named {
			t.Errorf("%s in %q: got %q", c.path, c.body, got)
		}
	}
}

func TestARiderIsReferredTo(t *testing.T) {
	for _, c := range []struct {
		path, defines, from, line string
		refers                    bool
	}{
		{"a/levy.py", "", "a/b.py", "from . import levy", true},
		{"a/levy.py", "", "a/b.py", "# a levy is due", false},
		{"a/levy.py", "", "README.md", "The levy is due.", false},
		{"a/levy.rs", "", "a/lib.rs", "pub mod levy;", true},
		{"a/levy/index.ts", "", "a/b.ts", "} from './levy'", true},
		{"a/levy.sh", "", "Makefile", "\tsh levy.sh", true},
		{"docs/levy.rst", "", "docs/index.rst", "   levy", true},
		{"docs/levy.md", "", "sidebar.json", `  "levy",`, true},
		{"docs/levy/index.md", "", "sidebar.json", `"id": "levy/index"`, true},
		{"images/levy/Dockerfile", "", "compose.yml", "build: ./images/levy", true},
		{"docs/next year.md", "", "README.md", "[Plans](docs/next%20year.md)", true},
		{"docs/next year.md", "", "README.md", "What comes next", false},
		{"a/x.go", "func (c *Cart) AddDuty() {", "a/b.go", "c.AddDuty()", true},
		{"a/x.go", "const (\n\tDutyRate = 1\n)", "a/b.go", "return DutyRate", true},
		{"a/x.go", "func levy() {", "a/b.go", "n := levy()", true},
		{"a/x.go", "func levy() {", "a/b.go", `log("the levy is due")`, false},
		{"a/x.go", "func main() {\n}\nfunc (c Cart) String() string {", "a/b.go", "main(c.String())", false},
		{"a/x.java", "class X {\n  public int addDuty(int n) {", "a/B.java", "x.addDuty(1);", true},
		{"a/x.c", "int add_duty(int n)", "a/b.c", "add_duty(1);", true},
		{"a/x.py", "def add_duty(): pass", "tests/test_b.py", "add_duty()", true},
		{"a/x.py", "def add_duty(): pass", "a/b.py", "add_duty_free()", false},
		{"a/x.java", "class X {\n  public X levy() {", "a/B.java", "other.levy();", false},
		{"a/x.java", "class X {\n  @Override\n  public String toString() {", "a/B.java", "other.toString();", false},
		{"a/x.rs", "impl AsMut<u8> for X {\n    fn as_mut(&mut self) {", "a/b.rs", "buf.as_mut()", false},
		{"a/x.rs", "impl AsMut<u8> for X {\n}\nimpl Cart {\n    pub fn add_duty(&self) {", "a/b.rs", "cart.add_duty()", true},
		{"a/x.cs", "namespace Shop {\n  public class Levy {", "a/b.cs", "new Levy();", true},
		{"a/x.rb", "module Shop\n  # Taxes.\n  class Levy", "a/b.rb", "Shop::Cart.new", false},
		{"a/x.rb", "module Shop\n  # Taxes.\n  class Levy", "a/b.rb", "Shop::Levy.new", true},
		{"a/x.py", "def levy(): pass", "web/b.ts", "levy()", false},
		{"a/x.py", "def add_duty(): pass", "web/b.ts", "call('add_duty')", true},
		{"a/x.ts", "export function levy() {", "web/b.vue", "levy()", true},
		{"a/x.py", "from shop import (", "a/b.py", "import(", false},
		{"a/x.kt", "internal actual fun String.addDuty(): Int {", "a/b.java", "addDuty(s);", true},
		{"a/x.md", "def add_duty(): pass", "a/b.py", "add_duty()", false},
	} {
		if got := listOutcome("", DefaultOptions(), nil, touched(c.from, c.line), longFile(c.path, c.defines)); (got == "") != c.refers {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestFileList(t *testing.T) {
	edit := touched("shop/money.py", "start_here()")
	binary := func(magic string) File { return File{Path: "probe", Change: Added, Binary: true, Magic: []byte(magic)} }
	moved := longFile("notes/plan.md", "")
	moved.Change, moved.OldPath = Renamed, "notes/idea.md"
	for name, c := range map[string]struct {
		files      []File
		body, want string
		base       map[string]string
	}{
		"empty":                     {want: "block"},
		"lone file":                 {files: []File{longFile("plan.md", "")}},
		"page with its picture":     {files: []File{longFile("post.md", "![](probe)"), binary("GIF89a")}},
		"page with another picture": {files: []File{longFile("post.md", ""), binary("GIF89a")}, want: "block post.md"},
		"one name for two files":    {files: []File{touched("AGENTS.md", ""), touched("web/AGENTS.md", "")}, body: "Both AGENTS.md change."},
		"rename":                    {files: []File{edit, moved}},
		"chain of references":       {files: []File{edit, longFile("c.py", "def and_then(): pass"), longFile("b.py", "def start_here(): and_then()")}},
		"ring of riders":            {files: []File{edit, longFile("b.md", "c.md"), longFile("c.md", "b.md")}, want: "block b.md, block c.md"},
		"Windows program":           {files: []File{edit, binary("MZ\x90\x00")}, want: "block probe"},
		"Python byte code":          {files: []File{edit, binary("\xcb\r\r\n\x00\x00\x00\x00")}, want: "block probe"},
		"picture":                   {files: []File{edit, binary("\x89PNG\r\n\x1a\n\x00")}},
		"header":                    {files: []File{edit, longFile("a.go", "// Licence\n\n// Code generated by x. DO NOT EDIT.")}},
		"no header":                 {files: []File{edit, longFile("a.md", "Ids are generated by the server.")}, want: "block a.md"},
		"inner attributes": {
			files: []File{edit, longFile("api/v1/a.ts", ""), longFile("api/v1/b.ts", "")}, want: "block api/v1/b.ts",
			base: map[string]string{".gitattributes": "*.ts text linguist-generated=true\r\n", "api/.gitattributes": "/v1/b.ts -linguist-generated"},
		},
		"header above the diff": {
			files: []File{edit, touched("api.go", "")}, body: "## Files\n- shop/money.py",
			base: map[string]string{"api.go": "// Code generated by x. DO NOT EDIT.\n"},
		},
		"signature names no instructions": {
			files: []File{edit, touched("CLAUDE.md", "")}, want: "block CLAUDE.md",
			body: "Claude rounded it.\n\nCo-Authored-By: Claude <noreply@example.com>",
		},
		"instructions in words": {files: []File{edit, touched("AGENTS.md", "")}, body: "Updates the agent instructions."},
		"instructions renamed away": {
			files: []File{{Path: "old.txt", OldPath: ".cursor/rules/style.mdc", Change: Renamed}}, want: "block .cursor/rules/style.mdc",
		},
	} {
		if got := listOutcome(c.body, DefaultOptions(), c.base, c.files...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDeclaredLists(t *testing.T) {
	files := []File{touched("shop/__init__.py", ""), touched("web/[id]/page one.tsx", ""), touched("go.sum", "")}
	const page, leftOut = "`web/[id]/page one.tsx`", "block web/[id]/page one.tsx"
	for body, want := range map[string]string{
		"## Files changed\n- shop/__init__.py\n- web/[id]/page one.tsx - new":                        "",
		"**Changed files (2):**\n1. **shop/__init__.py**: adds x\n2. [x] Modified: " + page:          "",
		"Files:\n* `./shop/__init__.py:12`, " + page:                                                 "",
		"Files\n\n```\nM shop/__init__.py\nA web/[id]/page one.tsx\n```":                             "",
		"### 📁 Files\n|File|Why|\n|-|-|\n|shop/__init__.py|see `old.py`|\n|" + page + "|x|":          "",
		"<details><summary>Files</summary>\n\n- shop/*.py\n- web/**/*.{ts,tsx}\n</details>":          "",
		"## Files\n### Back\n- shop/\n### Front\n- web/**\n### Not changed\n- old.py":                "",
		"## Files\n- shop/*\n  - `os.path` is gone\n- web/**\n- CI/CD is as before\n- ~~old.py~~":    "",
		"## Files\n- shop/*\n- web/**\n- `old.py` (unchanged)\n\nTo try it:\n- `scripts/try.sh`":     "",
		"## Files\n- shop/*\n- web/**\n- Node.js is now needed\n- `go test ./...`\n## Next\n- a1.py": "",
		"## Files\n- shop/__init__.py":                                          leftOut,
		"## Files\n- shop/__init__.py\n- `**/*`\n- [a-z]*/**":                   leftOut,
		"## Files\n- shop/__init__.py\n<!-- - web/** -->":                       leftOut,
		"## Files\n- shop/*\n- web/**\n- shop/old.py gets a fix\n- `docs/*.md`": "block docs/*.md, block shop/old.py",
		"## Files\n- shop/*\n- web/**\n- Makefile\n- `bin/deploy`\n- x.c":       "block Makefile, block bin/deploy, block x.c",
		"## Files\n- shop/__init__.py（新增）\n- web/**：页面":                         "",
		"## Files\n- shop/__init__.pyを更新\n- web/**":                             "",
		"## Files\n- **":                   "block",
		"## Files\nSee the diff.":          "block",
		"## Files to read\n- shop/*.py":    "block",
		"> ## Files\n> - shop/__init__.py": "block",
		"```\n## Files\n- shop/*.py\n```":  "block",
	} {
		if got := listOutcome(body, requiring(fileList()), nil, files...); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestPartOfADiffAccusesNobody(t *testing.T) {
	facts := Facts{Body: "Files:\n- a.go\n- plan.md\n- unseen.go", Files: Fact[[]File]{Value: []File{touched("a.go", ""), longFile("plan.md", "")}}}
	if got := outcomeOf(fileList(), facts, DefaultOptions(), nil); got != "unknown" {
		t.Errorf("got %q", got)
	}
}

func TestSurfaceAndIgnore(t *testing.T) {
	options := DefaultOptions()
	options.Surface, options.FileList.Ignore = []string{"api/**"}, []string{"notes/**"}
	if got := listOutcome("", options, nil, touched("api/a.go", ""), touched("web/b.ts", ""), longFile("notes/plan.md", "")); got != "note web/b.ts" {
		t.Errorf("got %q", got)
	}
}

func FuzzFileList(f *testing.F) {
	f.Add("## Files\n- `a/*.go`, b.md → c.md\n\n|x|\n|-|\n|a/|", "a/b.go", "import x from './b'")
	f.Fuzz(func(t *testing.T, body, path, line string) {
		got := listOutcome(body, DefaultOptions(), nil, touched(path, line), longFile(path+"x", ""), longFile("tests/kept.go", ""))
		if !strings.Contains(strings.ToLower(body), "files") && !strings.ContainsAny(body, `<&[\`) && strings.Contains(got, "block tests/kept.go") {
			t.Errorf("a test is held with no list: %q", got)
		}
	})
}

// BenchmarkFileList judges a change in which half of the files are listed and refer to the other half, which are new.
func BenchmarkFileList(b *testing.B) {
	for _, size := range []int{300, 3000} {
		var files []File
		body := []string{"## Files"}
		for i := range size / 2 {
			user := touched(fmt.Sprintf("app/p%d/user%d.go", i%50, i), fmt.Sprintf("n := MakePart%d()", i))
			files = append(files, user, longFile(fmt.Sprintf("lib/part%d.go", i), fmt.Sprintf("func MakePart%d() int {", i)))
			body = append(body, "- `"+user.Path+"`")
		}
		text := strings.Join(slices.Concat(body, []string{"- `lib/*.go`"}), "\n")
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				if got := listOutcome(text, DefaultOptions(), nil, files...); got != "" {
					b.Fatal(got)
				}
			}
		})
	}
}
