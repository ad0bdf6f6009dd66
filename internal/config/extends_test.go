package config

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
)

// hosted holds files by "OWNER/REPO:PATH".
type hosted map[string]string

func (h hosted) open(repo string) Reader {
	return func(path string) ([]byte, error) {
		if text, ok := h[strings.ToLower(repo)+":"+path]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
}

func TestExtendsMergesMapsAndReplacesTheRest(t *testing.T) {
	files := hosted{
		"acme/root:amygdala.yml": "preset: strict\nseam: refunds\nmaintainers: [a, b]",
		"acme/.github:.github/amygdala.yml": "extends: acme/root\ncomponents: {one: {suspension_hours: 2, surface: [x]}}\n" +
			"rules: {gate: {level: off}, checks: {level: note}, file-list: {require: true}}",
		"acme/shop:amygdala.yml": "preset: standard\nmaintainers: [c]\ncomponents: {two: , ONE: {surface: [y]}}\n" +
			"rules: {gate: {level: block}}\nextends: acme/.github",
	}
	loaded, err := Load(files.open("acme/shop"), nil, files.open)
	if err != nil {
		t.Fatal(err)
	}
	same(t, loaded.Policy, valid(t, "seam: refunds\nmaintainers: [c]\ncomponents: {one: {suspension_hours: 2, surface: [y]}, two: }\n"+
		"rules: {checks: {level: note}, file-list: {require: true}}"))
	same(t, loaded.Policy.Components[0].Suspension, 2*time.Hour)
}

func TestAFaultBehindExtendsIsReportedAtThatLine(t *testing.T) {
	files := hosted{
		"acme/bad:amygdala.yml":  "\n\n\nmode: watch",
		"acme/both:amygdala.yml": "", "acme/both:.github/amygdala.yml": "",
		"acme/ping:amygdala.yml": "extends: acme/pong", "acme/pong:amygdala.yml": "extends: Acme/Ping",
	}
	for i := range maxExtends {
		files["acme/a"+strings.Repeat("a", i)+":amygdala.yml"] = "extends: acme/aa" + strings.Repeat("a", i)
	}
	for repo, words := range map[string]string{
		"acme/absent": "no amygdala.yml was found",
		"acme/bad":    "In `acme/bad`, amygdala.yml:4: `mode` must be",
		"acme/both":   "keep one of the two",
		"acme/ping":   "circle (acme/ping → acme/pong → Acme/Ping)",
		"acme/a":      "more than 5 repositories",
	} {
		loaded, err := Parse("amygdala.yml", []byte("seam: x\nextends: "+repo), files.open)
		expectOne(t, problems(t, loaded, err), 2, words)
	}
}

func TestFailuresToRead(t *testing.T) {
	failing := func(string) ([]byte, error) { return nil, os.ErrDeadlineExceeded }
	_, err := Load(failing, nil, nil)
	if _, invalid := errors.AsType[*Invalid](err); invalid || !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a failure to read the policy itself gave %#v", err)
	}
	loaded, err := Parse("amygdala.yml", []byte("extends: acme/base"), func(string) Reader { return failing })
	expectOne(t, problems(t, loaded, err), 1, "could not be read")
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the cause is lost: %#v", err)
	}
}

func TestWithNoTokenExtendsIsSkippedWithANote(t *testing.T) {
	loaded, err := Parse("amygdala.yml", []byte("extends: acme/base\nmode: observe"), nil)
	if err != nil || !loaded.Policy.Observe || len(loaded.Notes) != 1 || !strings.Contains(loaded.Notes[0], "acme/base") {
		t.Errorf("got %+v, %v", loaded, err)
	}
}

func TestNoFileGivesTheDefaults(t *testing.T) {
	loaded, err := LoadDir(t.TempDir(), nil)
	same(t, err, nil)
	same(t, loaded, Loaded{Policy: health.DefaultPolicy()})
}
