package loop

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/textfile"
	"github.com/wiggum/wiggum/rules"
)

const (
	maxPrompt     = 1 << 20
	findingsGiven = 20
)

// Prompt is the user's own words to the agent. The zero value is none.
type Prompt struct{ text, path string }

// ReadPrompt reads a prompt in dir, or else in the current folder.
func ReadPrompt(dir, name string) (Prompt, error) {
	path := within(dir, name)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		path = name
	}
	data, err := textfile.Read(path, maxPrompt)
	if err != nil {
		return Prompt{}, err
	}
	text := strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	switch {
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return Prompt{}, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", path)
	case text == "":
		return Prompt{}, fmt.Errorf("%s is empty; write in it what the agent is to do", path)
	}
	return Prompt{text, path}, nil
}

// input is all that the agent reads in a round. It may remember nothing of the last.
func (r *run) input() string {
	parts := []string{r.Prompt.text, strings.TrimSpace(r.Brief), fmt.Sprintf("# Round %d of at most %d", r.history.Counts.Iterations+1, r.Max)}
	parts = append(parts, r.asked()...)
	for _, command := range r.stepper.commands {
		parts = append(parts, fmt.Sprintf("The %s command is:\n\n    %s", command.kind, strings.ReplaceAll(command.script, "\n", "\n    ")))
	}
	if r.last != nil {
		parts = append(parts, r.lastVerdict()...)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
}

func (r *run) asked() []string {
	var parts []string
	tasks := r.first
	if r.last != nil {
		tasks = r.last.tasks
	}
	if r.task != nil {
		parts = append(parts, "Your task: "+r.task.Text,
			fmt.Sprintf("Do that one task. When it is finished and the tests pass, tick its box in %s.", rules.Code(r.shown(tasks.Path))))
	}
	if skipped := r.skippedAndOpen(); len(skipped) > 0 {
		parts = append(parts, "These tasks are set aside for a person. Leave their boxes open, and take out any unfinished work on them that fails the tests:\n- "+
			strings.Join(skipped, "\n- "))
	}
	if r.last != nil && r.last.Verdict == health.Reset {
		parts = append(parts, "The same error keeps coming back, so take a fresh approach. Do not adjust the last attempt once more: "+
			"read the error and the code anew, and solve it another way.")
	}
	if r.history.mode() == Debug {
		return append(parts, "You are in debug mode, since the rounds before made no progress. Add nothing new. Take one failure, or "+
			"whatever keeps the work from being finished, reproduce it alone, and find its cause. Commit that one fix, then exit.")
	}
	return append(parts, "You are in build mode. Cure whatever blocks first, then go on with the work. Commit it, then exit.")
}

// shown gives a path as the agent, in its folder, would write it.
func (r *run) shown(path string) string {
	here, errHere := gitrepo.RealPath(r.stepper.options.Dir)
	there, errThere := gitrepo.RealPath(path)
	if relative, err := filepath.Rel(here, there); errors.Join(errHere, errThere, err) == nil {
		return relative
	}
	return path
}

func (r *run) lastVerdict() []string {
	parts := []string{"## The last verdict: " + string(r.last.Verdict), r.last.Standing()}
	if !r.exit.OK() {
		parts = append(parts, fmt.Sprintf("The agent %s in that round, so its work may be half done.", r.exit))
	}
	findings := r.last.blocking()
	findings = append(findings, slices.DeleteFunc(slices.Clone(r.last.Findings), func(f rules.Finding) bool { return f.Level != rules.Note })...)
	var list []string
	for _, finding := range findings[:min(len(findings), findingsGiven)] {
		list = append(list, "- "+render.Item(finding))
	}
	if more := len(findings) - findingsGiven; more > 0 {
		list = append(list, fmt.Sprintf("- And %d more, in the file that `WIGGUM_VERDICT` names.", more))
	}
	return append(parts, strings.Join(list, "\n"))
}
