// Package event turns a webhook, or the event of a workflow, into targets to look at.
package event

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/command"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// Event is what a webhook or a workflow's event asks for.
type Event struct {
	Repo         string
	RepoID       int64
	Installation int64
	Targets      []Target // none when there is nothing to do
	// ReadOnly marks a pull_request event from a fork, whose workflow cannot write.
	ReadOnly bool
	// MayBeReadOnly marks one from Dependabot, whose workflow can write only if its `permissions` say so.
	MayBeReadOnly bool
}

type identified struct {
	ID int64 `json:"id"`
}

// payload holds the few fields of any event that say where to look.
type payload struct {
	Action     string `json:"action"`
	Repository struct {
		identified
		github.Repository
	} `json:"repository"`
	Installation identified  `json:"installation"`
	Sender       github.User `json:"sender"`

	Pull *struct {
		Number int         `json:"number"`
		Head   github.Side `json:"head"`
	} `json:"pull_request"`
	Issue   github.Issue `json:"issue"`
	Comment struct {
		Body string `json:"body"`
	} `json:"comment"`
	Run   ciPayload `json:"workflow_run"`
	Check ciPayload `json:"check_run"`
	Suite ciPayload `json:"check_suite"`
	Group struct {
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`
	SHA     string `json:"sha"`
	Context string `json:"context"`
	Ref     string `json:"ref"`
}

type ciPayload struct {
	HeadSHA string `json:"head_sha"`
	App     struct {
		identified
		Slug string `json:"slug"`
	} `json:"app"`
	Attempt    int    `json:"run_attempt"`
	Conclusion string `json:"conclusion"`
	Suite      struct {
		Status string `json:"status"`
	} `json:"check_suite"`
	Pulls []struct {
		Number int `json:"number"`
		Base   struct {
			Repo identified `json:"repo"`
		} `json:"base"`
	} `json:"pull_requests"`
}

// Read turns an event into targets. appID is the App's own, or zero: what wiggum's own writes
// set off needs no answer.
func Read(name string, data []byte, appID int64) (Event, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return Event{}, fmt.Errorf("the payload of the %s event is not GitHub's JSON: %w", name, err)
	}
	event := Event{Repo: p.Repository.FullName, RepoID: p.Repository.ID, Installation: p.Installation.ID}
	if appID != 0 && p.isCoveredByItsRun(name) {
		return event, nil
	}
	var err error
	switch name {
	case "pull_request", "pull_request_target", "pull_request_review", "pull_request_review_comment":
		if p.Pull == nil || p.Pull.Number == 0 {
			return event, fmt.Errorf("the %s event names no pull request", name)
		}
		event.Targets = []Target{Pull(p.Pull.Number)}
		if name != "pull_request_target" {
			event.ReadOnly, event.MayBeReadOnly = p.Pull.Head.Repo.FullName != event.Repo, p.Sender.Login == "dependabot[bot]"
		}
	case "issue_comment":
		event.Targets = p.commentTargets()
	case "workflow_run":
		event.Targets = p.ciTargets(p.Run, appID)
	case "check_run":
		event.Targets = p.ciTargets(p.Check, appID)
	case "check_suite":
		event.Targets = p.ciTargets(p.Suite, appID)
	case "status":
		if p.Context != state.CheckName {
			event.Targets = p.ciTargets(ciPayload{HeadSHA: p.SHA}, appID)
		}
	case "merge_group":
		event.Targets, err = p.groupTargets()
	case "push":
		event.Targets = p.pushTargets()
	case "schedule", "workflow_dispatch", "repository_dispatch":
		event.Targets = []Target{Sweep()}
	}
	return event, err
}

// isCoveredByItsRun is true of a step in a workflow's progress that adds nothing to the webhooks of its start and its end.
// Each would cost a point, and a run of twenty jobs sends forty.
func (p payload) isCoveredByItsRun(name string) bool {
	switch {
	case name == "workflow_run":
		return p.Action == "in_progress" && p.Run.Attempt == 1 // A rerun is not `requested`.
	case name != "check_run" || p.Check.App.Slug != "github-actions":
		return false
	}
	passed := p.Action == "completed" && (p.Check.Conclusion == "success" || p.Check.Conclusion == "skipped")
	return p.Action == "created" || (passed && p.Check.Suite.Status == "in_progress")
}

func (p payload) commentTargets() []Target {
	switch {
	case p.Action != "created", !command.Mentioned(p.Comment.Body), state.HasOwnMarker(p.Comment.Body):
		return nil
	case p.Issue.Pull != nil:
		return []Target{Pull(p.Issue.Number)}
	}
	return []Target{{Kind: KindIssue, Number: p.Issue.Number}}
}

func (p payload) ciTargets(ci ciPayload, appID int64) []Target {
	asked := p.Action == "rerequested" || p.Action == "requested_action"
	if ci.HeadSHA == "" || (appID != 0 && ci.App.ID == appID && !asked) {
		return nil
	}
	// The list is empty for a fork, and may hold other repositories' pull requests.
	var targets []Target
	for _, pull := range ci.Pulls {
		if pull.Base.Repo.ID == p.Repository.ID {
			targets = append(targets, Pull(pull.Number))
		}
	}
	if len(targets) > 0 && asked {
		return targets
	}
	return append(targets, Target{Kind: KindCommit, SHA: ci.HeadSHA})
}

func (p payload) groupTargets() ([]Target, error) {
	if p.Action != "checks_requested" {
		return nil, nil
	}
	// The ref ends in pr-NUMBER-SHA; the event names the pull request nowhere else.
	digits, _, _ := strings.Cut(strings.TrimPrefix(path.Base(p.Group.HeadRef), "pr-"), "-")
	number, err := strconv.Atoi(digits)
	if err != nil || p.Group.HeadSHA == "" {
		return nil, fmt.Errorf("the merge group %q names no pull request", p.Group.HeadRef)
	}
	return []Target{{Kind: KindGroup, Number: number, SHA: p.Group.HeadSHA}}, nil
}

func (p payload) pushTargets() []Target {
	switch strings.TrimPrefix(p.Ref, "refs/heads/") {
	case cmp.Or(p.Repository.DefaultBranch, "main"):
		return []Target{{Kind: KindPush}}
	case ledger.BranchName:
		if !p.Sender.IsBot() { // A hand edit.
			return []Target{Sweep()}
		}
	}
	return nil
}
