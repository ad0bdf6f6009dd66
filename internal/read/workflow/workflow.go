// Package workflow is the one reader of GitHub Actions workflows.
package workflow

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/internal/read/script"
)

// Workflow is a parsed workflow file.
type Workflow struct {
	Name        string
	On          Triggers
	Jobs        map[string]Job
	Permissions Permissions

	// Err says why the file could not be read. The other fields are then empty, or partly so.
	Err  error `yaml:"-"`
	root *yaml.Node
	text string
}

// Job is one job.
type Job struct {
	Unit        `yaml:",inline"`
	ID          string `yaml:"-"`
	Needs       Words
	Permissions Permissions
	Strategy    yaml.Node
	Steps       []Step
}

// Step is one step of a job.
type Step struct {
	Unit `yaml:",inline"`
	ID   string
	Run  Value
	With map[string]Value

	commands func() []script.Command
	tests    func() ([]script.Command, bool)
}

// Unit is what jobs and steps have in common.
type Unit struct {
	Name            string
	Uses            string
	If              Value
	ContinueOnError Value `yaml:"continue-on-error"`
}

// Parse reads a workflow's text. GitHub runs one with a stray byte of another encoding, so that is no error.
func Parse(text string) *Workflow {
	text = strings.ToValidUTF8(text, "\uFFFD")
	w := &Workflow{root: &yaml.Node{}, text: text}
	if w.Err = yaml.Unmarshal([]byte(text), w.root); w.Err != nil {
		w.root = nil
	} else if !w.root.IsZero() {
		w.Err = w.root.Decode(w)
	}
	for id, job := range w.Jobs {
		job.ID = id
		w.Jobs[id] = job
		for i, step := range job.Steps {
			job.Steps[i].commands = sync.OnceValue(func() []script.Command {
				return script.Commands(step.Run.Text + "\n" + step.With["command"].Text + step.With["run"].Text) // Some actions run their input.
			})
			job.Steps[i].tests = sync.OnceValues(job.Steps[i].findTestCommands)
		}
	}
	return w
}

// JobIDs lists the jobs in a fixed order.
func (w *Workflow) JobIDs() []string { return slices.Sorted(maps.Keys(w.Jobs)) }

// Commands lists the commands that the step runs.
func (s Step) Commands() []script.Command { return s.commands() }

// Scripts finds all the shell in the file, even if it is no valid workflow.
func (w *Workflow) Scripts() []script.Script {
	if w.root == nil {
		return script.Loose(w.text)
	}
	return script.InYAML(w.root, w.text)
}
