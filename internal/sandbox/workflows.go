package sandbox

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

const workflowFolder = ".github/workflows/"

// workflow is known from a run of it, or from its file on the default branch.
type workflow struct {
	id         int64
	name, path string
	runs       int
}

// Dispatch is a request to run a workflow. The story decides whether a run follows.
type Dispatch struct {
	Workflow string // its path
	Ref      string
	Inputs   map[string]string
	SHA      string // that the ref stood at
	Run      *Run   // nil unless RunDispatches was called
}

// Dispatches lists the accepted dispatches, oldest first.
func (r *Repo) Dispatches() []Dispatch {
	defer r.hub.lock()()
	return slices.Clone(r.dispatches)
}

func (r *Repo) workflow(name, path string) *workflow {
	w := find(r.workflows, func(w *workflow) bool { return w.path == path })
	if w == nil {
		w = &workflow{id: r.hub.nextID(), name: name, path: path}
		r.workflows = append(r.workflows, w)
	}
	return w
}

func (r *Repo) allWorkflows() []*workflow {
	folder := r.branches[DefaultBranch].tree.at(workflowFolder)
	if folder.object == nil {
		return r.workflows
	}
	for _, file := range folder.entries {
		if oneOf(path.Ext(file.name), ".yml .yaml") {
			var header struct{ Name string }
			_ = yaml.Unmarshal(file.content, &header) // GitHub lists a broken workflow too, under its path
			r.workflow(cmp.Or(header.Name, workflowFolder+file.name), workflowFolder+file.name)
		}
	}
	return r.workflows
}

// findWorkflow takes an id or a file name.
func (r *Repo) findWorkflow(key string) *workflow {
	if key == "" {
		return nil
	}
	return find(r.allWorkflows(), func(w *workflow) bool { return key == fmt.Sprint(w.id) || key == path.Base(w.path) })
}

type workflowJSON struct {
	identity
	Name      string    `json:"name"`
	Path      string    `json:"path"`
	State     string    `json:"state"`
	BadgeURL  string    `json:"badge_url"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

func (r *Repo) workflowJSON(w *workflow) workflowJSON {
	web := r.web("/actions/workflows/", path.Base(w.path))
	return workflowJSON{identify(w.id, r.api("/actions/workflows/", w.id), web), w.name, w.path, "active", web + "/badge.svg", r.created, r.created}
}

func listWorkflows(c *call) reply {
	workflows := c.repo.allWorkflows()
	return ok(struct {
		Total     int            `json:"total_count"`
		Workflows []workflowJSON `json:"workflows"`
	}{len(workflows), page(c, workflows, c.repo.workflowJSON)})
}

type dispatchRequest struct {
	Ref    string
	Inputs map[string]string
}

// dispatchWorkflow accepts a workflow that has no file, and one whose file names the trigger.
func dispatchWorkflow(c *call, body dispatchRequest) reply {
	w, at := c.repo.findWorkflow(c.params["workflow_id"]), c.repo.branches[strings.TrimPrefix(body.Ref, "refs/heads/")]
	if w == nil {
		return notFound()
	}
	if at == nil {
		return invalid("No ref found for: %s", body.Ref)
	}
	if file := at.tree.at(w.path); file.object != nil && !bytes.Contains(file.content, []byte("workflow_dispatch")) {
		return invalid("Workflow does not have 'workflow_dispatch' trigger")
	}
	dispatch := Dispatch{Workflow: w.path, Ref: body.Ref, Inputs: body.Inputs, SHA: at.sha}
	if c.repo.quirks.runsDispatches {
		dispatch.Run = c.repo.startRun(c.repo, strings.TrimPrefix(body.Ref, "refs/heads/"), at, RunSpec{Workflow: w.name, Path: w.path, Event: "workflow_dispatch"})
	}
	c.repo.dispatches = append(c.repo.dispatches, dispatch)
	return reply{status: http.StatusNoContent}
}
