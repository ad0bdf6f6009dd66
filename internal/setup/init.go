package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/read/policyfile"
	"github.com/wiggum/wiggum/rules"
)

const (
	ownWorkflow = workflowsDir + "/wiggum.yml"
	// An hourly sweep, off the hour, when GitHub delays schedules most.
	schedule      = "23 * * * *"
	sweepsInMonth = 24 * 30
)

// InitOptions says what Init writes, and where.
type InitOptions struct {
	Root     string // the top of the clone
	Branch   string // the default branch
	Repo     string // OWNER/REPO; empty with no remote
	Action   string // OWNER/REPO@REF; with none, no workflow is written
	RunsOn   string // the label of the workflow's runner; by default the cheapest that can run the action
	Template bool   // add a pull request template
	Agents   bool   // add a paragraph to AGENTS.md
}

// Initialised is what Init did, and what is left for the user.
type Initialised struct {
	Written []string `json:"written"`
	Kept    []string `json:"kept"` // already there, and left as they were
	Notes   []string `json:"notes"`
	Next    []string `json:"next"`
	// Suggestions are for workflows that Init does not touch.
	Suggestions []Suggestion `json:"suggestions"`
}

type initialiser struct {
	InitOptions
	Initialised
}

// Init writes the files that a repository lacks. It never overwrites one.
func Init(options InitOptions) (Initialised, error) {
	if err := checkAction(options.Action); err != nil {
		return Initialised{}, err
	}
	workflows, err := localWorkflows(options.Root, options.Repo, options.Branch)
	if err != nil {
		return Initialised{}, err
	}
	i := &initialiser{options, Initialised{Written: []string{}, Kept: []string{}, Notes: []string{}, Suggestions: []Suggestion{}}}
	for _, why := range workflows.unread {
		i.note("%s.", why)
	}
	names := namesOf(workflows.jobs())
	if err := i.policy(names, len(workflows.ci()) > 0); err != nil {
		return i.Initialised, err
	}
	err = errors.Join(i.workflow(workflows, names.Gate), i.template(), i.agents(), i.suggestEvidence(workflows))
	i.advise()
	return i.Initialised, err
}

func (i *initialiser) note(format string, args ...any) {
	i.Notes = append(i.Notes, fmt.Sprintf(format, args...))
}

func (i *initialiser) policy(names checkNames, hasCI bool) error {
	if i.keep(policyfile.Paths()...) {
		return nil
	}
	if _, err := config.LoadDir(i.Root, nil); err != nil { // One under a near name.
		return err
	}
	owner, _, _ := strings.Cut(i.Repo, "/")
	data := struct {
		checkNames
		Maintainers []string
	}{names, strings.Fields(owner)}
	if owner != "" {
		i.note("The maintainer is %s. If that is an organisation, list people in its place.", rules.Code(owner))
	}
	switch {
	case !hasCI:
		i.note("No workflow here tests pull requests. Unless other CI reports to GitHub, add one: with no check at all, nothing gets PROCEED.")
	case !names.GateTested:
		i.note("No job that tests is sure to run on a push to %s, so the gate holds no test, and would stay green on a broken branch. "+
			"Run your tests there, and name them under `gate.checks`.", rules.Code(i.Branch))
	}
	return create(i, policyfile.Paths()[0], "amygdala.yml", data)
}

func (i *initialiser) workflow(all workflows, gate []string) error {
	if own, found := all.own(); found {
		i.Kept = append(i.Kept, own.Path)
		if unheard := all.unheard(own); len(unheard) > 0 {
			i.note("Add %s under `workflow_run` in %s, so that wiggum judges as soon as CI ends.", codes(unheard), own.Path)
		}
		return nil
	}
	if i.keep(ownWorkflow) {
		return nil
	}
	if i.Action == "" {
		i.Next = append(i.Next, "This build does not know where wiggum's action is, so it wrote no workflow; the App needs none. "+howToPublish)
		return nil
	}
	data := struct {
		Action, RunsOn, Schedule string
		Branches, CI             []string
	}{i.Action, cmp.Or(i.RunsOn, cheapestRunner(i.Action)), schedule, []string{literalPattern(i.Branch)}, nil}
	for _, f := range all.ci() {
		data.CI = appendNew(data.CI, literalPattern(f.Title()))
	}
	i.note("The workflow sweeps every hour: about %d runner minutes a month, and a minute for each event. "+
		"Public repositories are not charged for them.", sweepsInMonth)
	i.noteLimits(all.afterMerge(gate))
	return create(i, ownWorkflow, "wiggum.yml", data)
}

// noteLimits tells what the workflow's token cannot do here.
func (i *initialiser) noteLimits(after afterMerge) {
	if len(after.silent) > 0 {
		i.note("A merge by the workflow's token starts no workflow, so %s will not run when wiggum merges. %s", codes(after.silent), useAppToken)
	}
	if len(after.undispatchable) > 0 {
		i.note("Before you let wiggum merge, add a `workflow_dispatch` trigger to %s, so that it can start the gate afterwards.", codes(after.undispatchable))
	}
	if exists(i.Root, ".github/copilot-instructions.md") || exists(i.Root, workflowsDir+"/copilot-setup-steps.yml") {
		i.note("On Copilot's pull requests, wiggum's own run waits for a writer's approval. %s", copilotSetting)
	}
}

// literalPattern escapes what a workflow's filters would take for a pattern.
func literalPattern(name string) string {
	return regexp.MustCompile(`[*+?\[\]]|^!`).ReplaceAllString(name, `\$0`)
}

func (i *initialiser) template() error {
	const name = "pull_request_template.md"
	var places []string
	for _, dir := range []string{".github/", "", "docs/"} {
		places = append(places, dir+name, dir+"PULL_REQUEST_TEMPLATE.md", dir+"PULL_REQUEST_TEMPLATE")
	}
	if !i.Template || i.keep(places...) {
		return nil
	}
	return create(i, places[0], name, struct{}{})
}

// agents appends to AGENTS.md, which is the only change that Init makes to an existing file.
func (i *initialiser) agents() error {
	const name = "AGENTS.md"
	if !i.Agents {
		return nil
	}
	old, err := os.ReadFile(filepath.Join(i.Root, name))
	switch text := string(old); {
	case errors.Is(err, fs.ErrNotExist):
		return create(i, name, "agents.md", struct{}{})
	case err != nil:
		return err
	case strings.ContainsRune(text, 0):
		return fmt.Errorf("%s is not UTF-8 text; save it as that, and run this again", name)
	case strings.Contains(text, "wiggum brief"):
		i.Kept = append(i.Kept, name)
		return nil
	}
	paragraph, err := fill("agents.md", struct{}{})
	if err != nil {
		return err
	}
	if !strings.HasSuffix(string(old), "\n") {
		paragraph = "\n" + paragraph
	}
	if paragraph = "\n" + paragraph; strings.Contains(string(old), "\r\n") {
		paragraph = strings.ReplaceAll(paragraph, "\n", "\r\n")
	}
	return i.write(name, paragraph, os.O_APPEND)
}

func (i *initialiser) advise() {
	if !i.Agents {
		i.note("`wiggum init --agents` also installs the hooks of the agents in use here, and points AGENTS.md at `wiggum brief`.")
	}
	if !i.Template {
		i.note("`wiggum init --template` also adds a pull request template.")
	}
	i.Next = append(i.Next, "Run `wiggum replay` to see what it would have held in your history.")
	if len(i.Written) > 0 {
		i.Next = append(i.Next, fmt.Sprintf("Read the new files, and merge them into %s. While `mode` is `observe`, wiggum only comments.", rules.Code(i.Branch)))
	}
	if slices.Contains(i.Written, ownWorkflow) {
		i.Next = append(i.Next, "Do not wait for wiggum on that pull request: until the files are merged, it hears of no CI and has no policy.")
	}
	i.Next = append(i.Next, "Observe. `wiggum report` says when each next step is earned.",
		"Enforce: set `mode: enforce`, make `wiggum` a required check, and run `wiggum doctor` to see that each check can go red.",
		"Merge unread: set `merge: {auto: true}`, and wiggum merges your agents' pull requests on PROCEED.")
}

// keep reports whether one of the paths exists, and counts it as kept.
func (i *initialiser) keep(paths ...string) bool {
	found := slices.IndexFunc(paths, func(path string) bool { return exists(i.Root, path) })
	if found >= 0 {
		i.Kept = append(i.Kept, paths[found])
	}
	return found >= 0
}

func create[T any](i *initialiser, path, template string, data T) error {
	text, err := fill(template, data)
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(filepath.Join(i.Root, path)), 0o755)); err != nil {
		return err
	}
	return i.write(path, text, os.O_CREATE|os.O_EXCL)
}

func (i *initialiser) write(path, text string, mode int) error {
	file, err := os.OpenFile(filepath.Join(i.Root, path), os.O_WRONLY|mode, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err == nil {
		i.Written = append(i.Written, path)
	}
	return err
}
