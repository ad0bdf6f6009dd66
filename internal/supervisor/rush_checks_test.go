package supervisor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/sandbox"
)

// checkMerge is called as wiggum asks GitHub to merge, and goes by what is true, not by what wiggum has read.
func (r *rush) checkMerge(number string) {
	i := slices.IndexFunc(r.changes, func(c *change) bool { return fmt.Sprint(c.Number) == number })
	if i < 0 || !r.changes[i].IsOpen() { // A revert, or a request that is sent again.
		return
	}
	c, tip := r.changes[i], r.repo.Head(sandbox.DefaultBranch)
	then, now := r.repo.Files(c.base), r.repo.Files(tip)
	overlaps, merged := false, r.repo.Files(tip)
	for path, text := range c.edits {
		overlaps, merged[path] = overlaps || then[path] != now[path], text
	}
	for wrong, is := range map[string]bool{
		"over a hold":                          c.held,
		"over a request for changes":           c.contested,
		"with no green CI on its head":         c.passed != c.Head(),
		"on a result from before an overlap":   overlaps,
		"beside a use of a name that has gone": !importsResolve(merged),
		"before the gate had passed the tip":   !r.tipHasPassed(),
	} {
		if is {
			r.Errorf("at %s #%s is merged %s", r.hub.Now(), number, wrong)
		}
	}
}

func (r *rush) checkOutcomes() {
	logged := map[string]string{}
	for _, line := range r.outcomes() {
		id, grade, _ := strings.Cut(line, " ")
		logged[id] = grade
	}
	for _, c := range r.changes {
		want := "success"
		if slices.ContainsFunc(r.reverts(), func(p *sandbox.Pull) bool { return p.Branch == fmt.Sprint("wiggum/revert-", c.Number) }) {
			want = "failure"
		}
		if got := logged[fmt.Sprint("pr-", c.Number)]; got != want || c.MergeCommit() == "" {
			r.Errorf("#%d has the outcome %q, want %q", c.Number, got, want)
		}
	}
	for _, issue := range r.repo.Issues() {
		if issue.IsOpen() {
			r.Errorf("#%d is still open: %+v", issue.Number, issue.Spec())
		}
	}
}

func (r *rush) tipHasPassed() bool {
	return r.mainline.passed && r.mainline.sha == r.repo.Head(sandbox.DefaultBranch)
}

func (r *rush) stragglers() string {
	var out strings.Builder
	fmt.Fprintf(&out, "the gate: %+v, on the tip %s\n", *r.mainline, r.repo.Head(sandbox.DefaultBranch))
	for _, pull := range r.repo.Pulls() {
		if pull.IsOpen() {
			fmt.Fprintf(&out, "#%d at %.7s is %s: %.500s\n", pull.Number, pull.Head(), r.signalOn(pull.Head()), strings.Join(ownComments(pull.Issue), "\n"))
		}
	}
	return out.String()
}
