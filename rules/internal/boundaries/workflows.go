package boundaries

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/internal/read/workflow"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

const trustedTrigger = "pull_request_target"

func (s *search) workflows() {
	var files []*source.File
	for _, file := range s.Files {
		if source.IsWorkflow(file.Path) && file.Change != diff.Removed {
			files = append(files, file)
		}
	}
	suspects := s.suspectSecrets()
	for _, file := range files {
		usesSuspect := existed(file) && (!file.HasText() || addsAny(file, suspects))
		if !usesSuspect && !mayWiden(file) {
			continue
		}
		s.report.Hit(1)
		var others map[string]string
		othersSeen := false
		if usesSuspect {
			others, othersSeen = s.BaseWorkflows()
		}
		base, head, ok := s.Workflows(file)
		switch {
		case !ok:
			continue
		case head.Err != nil:
			s.report.Unseen(file.Path, "This workflow cannot be parsed, so its rights are unknown: "+tell.Code(head.Err.Error()))
			continue
		case !existed(file):
			base = s.Workflow("")
		}
		s.permissions(file.Path, base, head)
		s.trigger(file.Path, base, head)
		if othersSeen {
			s.secrets(file.Path, base, head, others)
		}
	}
}

func existed(file *source.File) bool {
	return file.Change != diff.Added && source.IsWorkflow(file.BasePath())
}

// rightsLine matches a line that can change a job's rights: a grant, a trigger, a job's name, or an alias.
var rightsLine = lazy.Pattern(`\bwrite\b|` + trustedTrigger + `|^ {0,4}[\w"'-]+:\s*(#.*)?$|: +[*&]\w`)

// mayWiden spares most edits of a long workflow the parser.
func mayWiden(file *source.File) bool {
	for line := range file.Lines() {
		if strings.Contains(line.Text, "permissions") || !line.Kept() && rightsLine().MatchString(line.Text) {
			return true
		}
	}
	return !file.HasText() || !existed(file)
}

func (s *search) permissions(path string, base, head *workflow.Workflow) {
	raised := map[string][]string{}
	var unlimited []string
	former := formerPermissions(base, head)
	for _, job := range head.JobIDs() {
		before, after := former(job), head.PermissionsOf(job)
		if after == nil && before != nil && !before.Writes("") {
			unlimited = append(unlimited, job)
		}
		for scope := range after {
			if after.Writes(scope) && !before.Writes(scope) {
				raised[scope] = append(raised[scope], job)
			}
		}
	}
	for _, scope := range slices.Sorted(maps.Keys(raised)) {
		jobs, grant := raised[scope], scope+": write"
		if scope == "" {
			grant = "write-all"
		}
		line := head.LineOf("permissions", scope)
		if head.Jobs[jobs[0]].Permissions != nil {
			line = head.LineOf("jobs", jobs[0], "permissions", scope)
		}
		s.add(Crossing{
			Path: path, Line: line, Content: fmt.Sprint(grant, jobs),
			Message: fmt.Sprintf("This grants %s to %s.", tell.Code(grant), theJobs(jobs)),
			Undo:    "Do without that right",
		})
	}
	if len(unlimited) > 0 {
		s.add(Crossing{
			Path: path, Line: head.LineOf("jobs", unlimited[0]), Content: fmt.Sprint("unlimited", unlimited),
			Message: fmt.Sprintf("This takes the `permissions` limit off %s, whose token may then write.", theJobs(unlimited)),
			Undo:    "Put the limit back",
		})
	}
}

// formerPermissions returns what a job of the head was allowed in the base. A new job may be one that is
// gone under another name, so it starts with the rights of those as well as the workflow's.
func formerPermissions(base, head *workflow.Workflow) func(job string) workflow.Permissions {
	inherited := maps.Clone(base.Permissions)
	for job := range base.Jobs {
		if _, stays := head.Jobs[job]; stays || base.Jobs[job].Permissions == nil {
			continue
		}
		if inherited == nil {
			inherited = workflow.Permissions{}
		}
		for scope, level := range base.Jobs[job].Permissions {
			if level == "write" {
				inherited[scope] = level
			}
		}
	}
	return func(job string) workflow.Permissions {
		if _, existed := base.Jobs[job]; existed {
			return base.PermissionsOf(job)
		}
		return inherited
	}
}

func theJobs(ids []string) string {
	if len(ids) == 1 {
		return "the job " + tell.List(ids)
	}
	return "the jobs " + tell.List(ids)
}

func (s *search) trigger(path string, base, head *workflow.Workflow) {
	_, before := base.On[trustedTrigger]
	if _, after := head.On[trustedTrigger]; after && !before {
		s.add(Crossing{
			Path: path, Line: head.LineOf("on", trustedTrigger), Content: trustedTrigger,
			Message: "This adds the trigger `pull_request_target`, under which a stranger's pull request starts the workflow with the repository's secrets.",
			Undo:    "Use `pull_request`",
		})
	}
}

// suspectSecrets reports whether a secret is on no line that the diff shows of the base's workflows.
// Only such a one is worth reading all the others for.
func (s *search) suspectSecrets() func(name string) bool {
	shown := map[string]bool{}
	for _, file := range s.Files {
		if !existed(file) {
			continue
		}
		for line := range file.Lines() {
			if !line.Added() && strings.Contains(line.Text, "${{") && workflow.SecretsIn(line.Text) != nil {
				for _, name := range workflow.SecretsIn(source.WithoutComment(file.Path, line.Text)) {
					shown[name] = true
				}
			}
		}
	}
	return func(name string) bool { return !shown[name] }
}

func addsAny(file *source.File, suspect func(secret string) bool) bool {
	for line := range file.Added() {
		if slices.ContainsFunc(workflow.SecretsIn(line.Text), suspect) {
			return true
		}
	}
	return false
}

func (s *search) secrets(path string, base, head *workflow.Workflow, others map[string]string) {
	gained, had := head.Secrets(), base.Secrets()
	maps.DeleteFunc(gained, func(name string, _ int) bool { return had[name] > 0 })
	for _, other := range slices.Sorted(maps.Keys(others)) {
		maps.DeleteFunc(gained, func(name string, _ int) bool {
			return name != workflow.EverySecret && s.secretsOf(others[other])[name] > 0
		})
	}
	for _, name := range slices.SortedFunc(maps.Keys(gained), cmp.Compare) {
		message := fmt.Sprintf("This gives the workflow the secret %s, which no workflow had.", tell.Code(name))
		if name == workflow.EverySecret {
			message = "This gives the workflow every secret of the repository."
		}
		s.add(Crossing{Path: path, Line: gained[name], Content: "secret " + name, Message: message, Undo: "Do without it"})
	}
}
