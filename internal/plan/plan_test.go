package plan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func summary(tasks []Task) string {
	var words []string
	for _, task := range tasks {
		words = append(words, map[bool]string{true: "+", false: "-"}[task.Done]+task.Text)
	}
	return strings.Join(words, "|")
}

func TestBoxesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"- [x] a\n* [X] b\n+ [✓] c\n1. [ ] d\n2) [ ] e":                    "+a|+b|+c|-d|-e",
		"-[] a\n- [ x ] b\n[ ] c\n### [ ] d\n- [ ]e\n- \\[ \\] f":          "-a|+b|-c|-d|-e|-f",
		"- [~] a\n- [-] b\n> - [ ] c\n\t\t- [ ] d\n-\u00a0[\u00a0]\u00a0e": "-a|-b|-c|-d|-e",
		"- [x](url)\n- [1] cited\n[x]: url\n- [ ]\nsee [ ] here\n- a":      "",
		"```md\n- [ ] a\n~~~\n```\n- [ ] b\n- ````\n  ```\n  - [ ] c":      "-b",
		"<!--\n- [ ] a\n-->\n<!-- - [ ] b -->\n```c```\n- [ ] d":           "-d",
	} {
		if got := summary(parse(text)); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestTasksOfOneTextAreToldApart(t *testing.T) {
	plan := &Plan{Tasks: parse("- [x] Test\n- [ ] Test\n")}
	if open := plan.Open(); len(open) != 1 || slices.Equal(open, plan.Done()) {
		t.Errorf("open %v, done %v", open, plan.Done())
	}
}

func TestPlansAsEditorsSaveThem(t *testing.T) {
	const text = "- [x] Café\n- [ ] Tax\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	read := func(name, content string) (*Plan, error) {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return Read(filepath.Join(dir, "PLAN.md"))
	}
	for _, saved := range []string{"\uFEFF" + text, strings.ReplaceAll(text, "\n", " \r\n\r\n"), strings.ReplaceAll(text, "\n", "\r"), wide} {
		if plan, err := read("plan.MD", saved); err != nil || summary(plan.Tasks) != "+Café|-Tax" {
			t.Errorf("%q gives %v, %v", saved, plan, err)
		}
	}
	if plan, err := read("other.md", text); plan != nil || err != nil {
		t.Errorf("with no plan: %v, %v", plan, err)
	}
	for content, cause := range map[string]string{strings.Repeat(text, 50_000): "limit of 1 MB", "PK\x03\x04\x00\x00": "UTF-8", "- [\xa0] Caf\xe9": "UTF-8"} {
		if _, err := read("PLAN.md", content); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("- [x] a\n```\n- [ ] b\n```\n<!--\n-->\n1. [ ] c")
	f.Fuzz(func(t *testing.T, text string) {
		tasks := parse(text)
		if windows := parse(strings.ReplaceAll(text, "\n", "\r\n")); !slices.Equal(tasks, windows) {
			t.Errorf("line endings matter: %v and %v", tasks, windows)
		}
		if slices.ContainsFunc(tasks, func(task Task) bool { return task.Text == "" }) {
			t.Errorf("a task has no text: %v", tasks)
		}
	})
}
