package selfcheck

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/supervisor/local"
	"github.com/wiggum/wiggum/internal/testkit"
	"github.com/wiggum/wiggum/rules"
)

const goldenDir = "../../testdata/golden"

var goldenNow = time.Unix(1700000000, 0)

// TestGolden judges each case in a real clone. testdata/golden/README.md describes the format.
func TestGolden(t *testing.T) {
	paths, err := filepath.Glob(goldenDir + "/*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases under %s: %v", goldenDir, err)
	}
	for _, path := range paths {
		rule, name := filepath.Base(filepath.Dir(path)), strings.TrimSuffix(filepath.Base(path), ".txtar")
		t.Run(rule+"/"+name, func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return f.Name == "want" })
			result := judge(t, archive)
			// The name keeps -update from blessing a rule that has stopped working.
			colour, _, _ := strings.Cut(name, "-")
			if want := map[string]health.Standing{"red": health.Blocked, "note": health.Noted, "green": health.Passed}[colour]; result.Rules[rule] != want {
				t.Errorf("%s gave %q, but the case's name starts with %q (red blocks, note notes, green passes)", rule, result.Rules[rule], colour)
			}
			archive.Files = append(archive.Files, txtar.File{Name: "want", Data: describe(result)})
			testkit.Golden(t, path, txtar.Format(archive))
		})
	}
}

func TestEveryRuleHasRedAndGreenCases(t *testing.T) {
	for _, rule := range rules.All() {
		found := "red"
		if len(rule.Blocks) == 0 {
			found = "note"
		}
		for _, colour := range []string{found, "green"} {
			cases, _ := filepath.Glob(filepath.Join(goldenDir, rule.ID, colour+"-*.txtar"))
			if len(cases) == 0 {
				t.Errorf("add a case testdata/golden/%s/%s-NAME.txtar", rule.ID, colour)
			}
		}
	}
}

func describe(result health.Result) []byte {
	out := fmt.Appendf(nil, "%s, next: %s\n", result.Verdict, result.Next)
	for _, f := range result.Findings {
		place := f.Path
		if f.Line > 0 {
			place += fmt.Sprint(":", f.Line)
		}
		out = fmt.Appendf(out, "%s\n  %s\n  %s\n", strings.TrimSpace(fmt.Sprint(f.Level, " ", f.ID, " ", place)), f.Message, f.Fix)
	}
	return out
}

func judge(t *testing.T, archive *txtar.Archive) health.Result {
	dir := t.TempDir()
	branch := local.Branch{Base: "main", Head: "work", Title: "Change"}
	var base, head bytes.Buffer
	var reports, fromGitHub []txtar.File
	put := func(commit *bytes.Buffer, path string, data []byte) {
		fmt.Fprintf(commit, "M 644 inline %s\ndata %d\n%s\n", path, len(data), data)
	}
	for _, file := range archive.Files {
		switch section, path, _ := strings.Cut(file.Name, "/"); section {
		case "title":
			branch.Title = strings.TrimSpace(string(file.Data))
		case "body":
			branch.Body = string(file.Data)
		case "labels":
			branch.Labels = strings.Fields(string(file.Data))
		case "policy":
			put(&base, "amygdala.yml", file.Data)
		case "base":
			put(&base, path, file.Data)
		case "head":
			put(&head, path, file.Data)
		case "deleted":
			for _, path := range strings.Fields(string(file.Data)) {
				fmt.Fprintf(&head, "D %s\n", path)
			}
		case "github":
			fromGitHub = append(fromGitHub, txtar.File{Name: path, Data: file.Data})
		case "report":
			branch.Reports, reports = append(branch.Reports, filepath.Join(dir, file.Name)), append(reports, file)
		case "base-report":
			branch.BaseReports, reports = append(branch.BaseReports, filepath.Join(dir, file.Name)), append(reports, file)
		default:
			t.Fatalf("unknown section %q", file.Name)
		}
	}
	const commit = "commit refs/heads/%s\ncommitter tester <tester@example.com> 1700000000 +0000\ndata 6\nChange\n%s%s\n"
	git(t, dir, "", "init", "--quiet", "--bare", "--template=")
	git(t, dir, fmt.Sprintf(commit+commit, "main", "", &base, "work", "from refs/heads/main\n", &head), "fast-import", "--quiet")
	for i := range reports {
		sha := bytes.TrimSpace(git(t, dir, "", "rev-parse", "work"))
		reports[i].Data = bytes.ReplaceAll(reports[i].Data, []byte("$HEAD"), sha)
	}
	if err := txtar.Write(&txtar.Archive{Files: reports}, dir); err != nil {
		t.Fatal(err)
	}
	repo, err := gitrepo.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	if len(fromGitHub) > 0 {
		return judgeOnGitHub(t, repo, branch, fromGitHub)
	}
	result, _, err := local.Clone{Repo: repo}.Check(t.Context(), branch, goldenNow)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func git(t *testing.T, dir, input string, args ...string) []byte {
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(input), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v", args[0], err)
	}
	return out
}

// judgeOnGitHub judges the clone's change as a pull request, with the facts that only GitHub has.
func judgeOnGitHub(t *testing.T, repo *gitrepo.Repo, branch local.Branch, sections []txtar.File) health.Result {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(branch.Reports)+len(branch.BaseReports) > 0 {
		t.Fatal("a case with github/ sections gives its reports as github/Evidence")
	}
	clone := local.Clone{Repo: repo}
	base, err := repo.Resolve(branch.Base)
	must(err)
	head, err := repo.Resolve(branch.Head)
	must(err)
	loaded, err := clone.Policy(t.Context(), base.SHA)
	must(err)
	facts, err := clone.Collect(t.Context(), base.SHA, rules.Facts{
		Repo: "acme/shop", Number: 100, Title: branch.Title, Body: branch.Body, Labels: branch.Labels,
		Branch: branch.Head, Base: branch.Base, DefaultBranch: branch.Base, HeadSHA: head.SHA, TreeSHA: head.Tree,
	}, loaded.Policy.Rules)
	must(err)
	for _, section := range sections {
		must(setFact(&facts, section.Name, bytes.ReplaceAll(section.Data, []byte("$HEAD"), []byte(head.SHA))))
	}
	result, _ := health.Judge(facts, loaded.Policy, health.State{}, goldenNow)
	return result
}

// setFact reads JSON into the field of that name, so that a new fact needs no edit here.
func setFact(facts *rules.Facts, name string, data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if name == "Issues" { // JSON cannot spell its keys.
		var issues map[int]rules.Issue
		err := decoder.Decode(&issues)
		facts.Issues = map[rules.Reference]rules.Fact[rules.Issue]{}
		for number, issue := range issues {
			facts.Issues[rules.Reference{Number: number}] = rules.Known(issue)
		}
		return err
	}
	field := reflect.ValueOf(facts).Elem().FieldByName(name)
	if !field.IsValid() {
		return fmt.Errorf("github/%s is no field of rules.Facts", name)
	}
	if field.SetZero(); strings.HasPrefix(field.Type().Name(), "Fact[") {
		field.FieldByName("Sight").Set(reflect.ValueOf(rules.Seen))
		field = field.FieldByName("Value")
	}
	return decoder.Decode(field.Addr().Interface())
}
