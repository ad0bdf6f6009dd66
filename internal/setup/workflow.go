package setup

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/internal/read/workflow"
	"github.com/wiggum/wiggum/internal/textfile"
)

const (
	workflowsDir = ".github/workflows"
	mergeGroup   = "merge_group"
)

// workflows is what a repository runs on GitHub Actions.
type workflows struct {
	all workflow.Files
	// unread says of each file that is left out why it is.
	unread []string
	repo   string // OWNER/REPO, if known
	branch string // the default one
}

func readWorkflows(repo, branch string, paths []string, read config.Reader) workflows {
	w := workflows{repo: repo, branch: branch}
	for _, path := range paths {
		if !source.IsWorkflow(path) {
			continue
		}
		data, err := read(path)
		parsed := workflow.Parse(string(textfile.Decode(data)))
		if err = cmp.Or(err, parsed.Err); err != nil {
			w.unread = append(w.unread, fmt.Sprintf("%s is left out, since it could not be read: %v", path, err))
			continue
		}
		w.all = append(w.all, workflow.File{Workflow: parsed, Path: path})
	}
	return w
}

func localWorkflows(root, repo, branch string) (workflows, error) {
	tree := os.DirFS(root)
	paths, err := fs.Glob(tree, workflowsDir+"/*")
	return readWorkflows(repo, branch, paths, func(path string) ([]byte, error) { return fs.ReadFile(tree, path) }), err
}

func (w workflows) on(event string) workflow.Occasion {
	return workflow.Occasion{Event: event, Repo: w.repo, Branch: w.branch}
}

// own returns the workflow in which wiggum judges.
func (w workflows) own() (workflow.File, bool) {
	if i := slices.IndexFunc(w.all, workflow.File.Judges); i >= 0 {
		return w.all[i], true
	}
	return workflow.File{}, false
}

// ci lists the other workflows that can put a check on a pull request or on a branch.
func (w workflows) ci() workflow.Files {
	return slices.DeleteFunc(slices.Clone(w.all), func(f workflow.File) bool {
		pushed := listens(f, workflow.Push) && !f.On[workflow.Push].OnlyTags()
		return f.Judges() || !pushed && !listens(f, workflow.PullRequest, workflow.PullRequestTarget, mergeGroup)
	})
}

func listens(f workflow.File, events ...string) bool {
	return slices.ContainsFunc(events, func(event string) bool { _, ok := f.On[event]; return ok })
}

// unheard names the CI workflows whose end does not start wiggum's own.
func (w workflows) unheard(own workflow.File) []string {
	var names []string
	for _, f := range w.ci() {
		if heard := own.On["workflow_run"].Workflows; !slices.Contains(heard, f.Title()) && !glob.MatchAny(heard, f.Title()) {
			names = appendNew(names, f.Title())
		}
	}
	return names
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
