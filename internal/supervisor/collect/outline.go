package collect

import (
	"context"
	"fmt"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// NotRead is why an outline lacks a fact.
const NotRead = "CI is still running, so the change was not read again"

// Outline is what came with a pull request's header: its comments, the checks on its head, and of its
// facts only CI. It is nil if the source gave less.
func Outline(header github.Pull, own []state.Job) Need[*Pull] {
	return Need[*Pull]{fmt.Sprint("the outline of #", header.Number), func(ctx context.Context, co *Collector) (_ *Pull, err error) {
		head, known := co.source.HeadAtHand(header.Number)
		if !known {
			return nil, nil
		}
		pull := &Pull{Header: header, Head: head, Extras: co.source.Extras(header.Number), Facts: co.headerFacts(header)}
		if pull.Comments, err = co.source.Comments(ctx, header.Number); err != nil || !head.IsUnderWay(own) {
			return pull, err
		}
		pull.Facts.TreeSHA = header.Head.SHA
		pull.Facts.Files, pull.Facts.Evidence = rules.Absent[[]rules.File](NotRead), rules.Absent[rules.Evidence](NotRead)
		_, err = co.readCI(ctx, pull, PullParts{}, own)
		return pull, err
	}}
}

// SaysWait reports whether the latest wiggum check, of the Action or of any App, is pending.
func (h Checks) SaysWait() bool {
	waits := Self{}.PostedOn(h).State == state.Pending
	for _, run := range h.CheckRuns {
		if run.Name == state.CheckName && run.App.Slug != actionsApp {
			waits = waits || Self{AppID: run.App.ID}.PostedOn(h).State == state.Pending
		}
	}
	return waits
}

// IsUnderWay reports whether a workflow of CI is still to end, and so to bring another event.
func (h Checks) IsUnderWay(own []state.Job) bool {
	ours := append(h.jobsNamedWiggum(), own...)
	for _, run := range h.Runs {
		if (run.Status == "queued" || run.Status == "in_progress") && run.Event != "dynamic" && !ownJobs(ours).inWorkflow(run.Path) {
			return true
		}
	}
	return false
}
