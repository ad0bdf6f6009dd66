package setup

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/textfile"
)

const workflowsDir = ".github/workflows"

// workflow is as much of a workflow file as tells which checks it makes, and when.
type workflow struct {
	Name        string         `yaml:"name"`
	On          triggers       `yaml:"on"`
	Jobs        map[string]job `yaml:"jobs"`
	Permissions permissions    `yaml:"permissions"`
	path        string
}

type job struct {
	Name        string      `yaml:"name"`
	If          string      `yaml:"if"`
	Needs       oneOrMore   `yaml:"needs"`
	Uses        string      `yaml:"uses"`
	MayFail     string      `yaml:"continue-on-error"`
	Permissions permissions `yaml:"permissions"`
	Strategy    struct {
		Matrix yaml.Node `yaml:"matrix"`
	} `yaml:"strategy"`
	Steps []struct {
		Uses string `yaml:"uses"`
		With struct {
			Command string `yaml:"command"`
			Token   string `yaml:"token"`
		} `yaml:"with"`
	} `yaml:"steps"`
}

// triggers holds a workflow's events, which may be written as a word, a list or a mapping.
type triggers map[string]filter

type filter struct {
	Types          oneOrMore `yaml:"types"`
	Branches       oneOrMore `yaml:"branches"`
	BranchesIgnore oneOrMore `yaml:"branches-ignore"`
	Tags           oneOrMore `yaml:"tags"`
	TagsIgnore     oneOrMore `yaml:"tags-ignore"`
	Paths          oneOrMore `yaml:"paths"`
	PathsIgnore    oneOrMore `yaml:"paths-ignore"`
	Workflows      oneOrMore `yaml:"workflows"`
}

// permissions holds a token's rights by scope. `read-all` and `write-all` are kept under "".
type permissions map[string]string

func (p *permissions) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*p = permissions{"": strings.TrimSuffix(n.Value, "-all")}
		return nil
	}
	return n.Decode((*map[string]string)(p))
}

type oneOrMore []string

func (o *oneOrMore) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*o = oneOrMore{n.Value}
		return nil
	}
	return n.Decode((*[]string)(o))
}

func (t *triggers) UnmarshalYAML(n *yaml.Node) error {
	*t = triggers{}
	if n.Kind != yaml.MappingNode {
		var events oneOrMore
		err := n.Decode(&events)
		for _, event := range events {
			(*t)[event] = filter{}
		}
		return err
	}
	for pair := range slices.Chunk(n.Content, 2) {
		var f filter
		if event := pair[0].Value; event != "schedule" {
			if err := pair[1].Decode(&f); err != nil {
				return err
			}
		}
		(*t)[pair[0].Value] = f
	}
	return nil
}

// readWorkflows returns the workflows among some files, and a note for each that it could not read.
func readWorkflows(paths []string, read config.Reader) (workflows []workflow, notes []string) {
	for _, name := range paths {
		if extension := path.Ext(name); extension != ".yml" && extension != ".yaml" {
			continue
		}
		w := workflow{path: name}
		data, err := read(name)
		if err = cmp.Or(err, yaml.Unmarshal(textfile.Decode(data), &w)); err != nil {
			notes = append(notes, fmt.Sprintf("%s is left out, since it could not be read: %v.", name, err))
			continue
		}
		workflows = append(workflows, w)
	}
	return workflows, notes
}

func ciAmong(workflows []workflow) []workflow {
	return slices.DeleteFunc(slices.Clone(workflows), func(w workflow) bool { return !w.isCI() || w.judges() })
}

// title is the name by which `workflow_run` knows the workflow.
func (w workflow) title() string { return cmp.Or(w.Name, w.path) }

// judge returns the job that judges pull requests, as opposed to one that only calls a command of wiggum.
func (w workflow) judge() (judge job, ownToken, found bool) {
	for _, job := range w.Jobs {
		for _, step := range job.Steps {
			action, _, _ := strings.Cut(strings.ToLower(step.Uses), "@")
			named := strings.Contains(path.Base(action), "wiggum") || (w.Name == "wiggum" && action != "" && !strings.HasPrefix(action, "actions/"))
			if named && step.With.Command == "" {
				return job, !isDefaultToken(step.With.Token), true
			}
		}
	}
	return job{}, false, false
}

func isDefaultToken(expression string) bool {
	return slices.Contains([]string{"", "github.token", "secrets.github_token"}, strings.ToLower(strings.Trim(expression, "${} ")))
}

func (w workflow) judges() bool {
	_, _, found := w.judge()
	return found
}

// isCI reports whether the workflow can put a check on a pull request or on a branch.
func (w workflow) isCI() bool {
	for event, f := range w.On {
		if event == "pull_request" || event == "pull_request_target" || event == "merge_group" || (event == "push" && !f.onlyTags()) {
			return true
		}
	}
	return false
}

// onEveryPull reports whether the workflow runs on each commit of each pull request into the branch.
func (w workflow) onEveryPull(branch string) bool {
	if f, ok := w.On["pull_request"]; ok {
		return f.always(branch) && (len(f.Types) == 0 || (slices.Contains(f.Types, "opened") && slices.Contains(f.Types, "synchronize")))
	}
	f, ok := w.On["push"]
	return ok && f.always(branch) && len(f.Branches)+len(f.BranchesIgnore) == 0
}

func (w workflow) onEveryPush(branch string) bool {
	f, ok := w.On["push"]
	return ok && f.always(branch)
}

func (f filter) onlyTags() bool {
	return len(f.Tags)+len(f.TagsIgnore) > 0 && len(f.Branches)+len(f.BranchesIgnore) == 0
}

// always reports whether the filter lets through every change of the branch.
func (f filter) always(branch string) bool {
	return !f.onlyTags() && len(f.Paths)+len(f.PathsIgnore) == 0 &&
		(len(f.Branches) == 0 || selects(f.Branches, branch)) && !selects(f.BranchesIgnore, branch)
}

// selects applies a list of filter patterns, in which the last match decides and `!` negates.
func selects(patterns []string, name string) bool {
	selected := false
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if pattern == name || doublestar.MatchUnvalidated(pattern, name) {
			selected = !negated
		}
	}
	return selected
}
