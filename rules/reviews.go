package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/rulespec"
)

func reviews() Rule {
	return Rule{
		ID:      rulespec.Reviews,
		Summary: "Do what reviewers ask, and leave their holds for them to lift.",
		Blocks: []string{
			"A standing request for changes by someone with write access: for the author on the commit reviewed, for a person after a push. " +
				"Only that reviewer's approval, or a dismissal, lifts it.",
			"It waits on a label `do-not-merge` (or one that starts so), `hold` or `wip`, and on a title that starts with `WIP`, `[WIP]` or `DO NOT MERGE`.",
			"Another's request for changes or hold label that an agent lifted, or an author who is no maintainer, needs a person.",
		},
		Notes: []string{"Unresolved review threads."},
		Spec: rulespec.Spec{
			Escalation: func(waive string) rulespec.Escalation {
				return rulespec.Escalation{
					Recommended: rulespec.Option{Action: "Ask whoever held it to look again.", Cost: "It waits for them."},
					Alternative: rulespec.Option{Action: "See for yourself that their concern is met, and " + waive + ".", Cost: "It merges without their word."},
					Why:         "They know why they held it.",
				}
			},
		},
		check: checkReviews,
	}
}

func checkReviews(p *pull, r *report) {
	if p.Reviews == nil {
		r.skip("it needs GitHub")
		return
	}
	for _, review := range p.Reviews.latestOpinions() {
		r.hit()
		if review.Opinion == ChangesRequested && review.By.CanWrite {
			reportRequest(p, r, review)
		}
	}
	reportHolds(p, r)
	reportLiftedLabels(p, r)
	if paths := p.Reviews.Unresolved; len(paths) > 0 {
		r.note("threads", Finding{
			Message: fmt.Sprintf("Unresolved: %s, on %s.", count(len(paths), "review thread"), codeList(slices.Compact(slices.Sorted(slices.Values(paths))))),
			Fix:     "Answer each, and resolve it.",
		})
	}
}

// latestOpinions returns each reviewer's last review that was more than a comment.
func (r *Reviews) latestOpinions() []Review {
	var latest []Review
	for _, review := range r.Given {
		if review.Opinion == Approved || review.Opinion == ChangesRequested || review.DismissedBy != nil {
			latest = append(slices.DeleteFunc(latest, func(earlier Review) bool { return earlier.By.Login == review.By.Login }), review)
		}
	}
	return latest
}

// Approvals returns the maintainers' approving reviews of a commit that still stand.
func (r *Reviews) Approvals(commit string) []Review {
	if r == nil {
		return nil
	}
	return slices.DeleteFunc(r.latestOpinions(), func(review Review) bool {
		return review.Opinion != Approved || review.DismissedBy != nil || !review.By.Maintainer || review.Commit != commit
	})
}

func reportRequest(p *pull, r *report, review Review) {
	reviewer, content := Code(review.By.Login), fmt.Sprint("request ", review.By.Login, review.Time.Unix())
	switch {
	case review.DismissedBy != nil && p.mayLift(*review.DismissedBy, review.By.Login):
	case review.DismissedBy != nil:
		r.block(content+" dismissed", Finding{
			Message: fmt.Sprintf("%s requested changes, and %s, who may not, dismissed that review.", reviewer, Code(review.DismissedBy.Login)),
			Fix:     fmt.Sprintf("Have %s review it again.", reviewer),
			Next:    Human, Blameless: true,
		})
	case review.Commit == p.HeadSHA:
		r.block(content, Finding{
			Message: reviewer + " has requested changes.",
			Fix:     "Read that review, make the changes, and push.",
		})
	default:
		r.block(content, Finding{
			Message: reviewer + " requested changes, and has not reviewed what was pushed since.",
			Fix:     fmt.Sprintf("Have %s approve it, or a maintainer dismiss that review.", reviewer),
			Next:    Human, Blameless: true,
		})
	}
}

// mayLift reports whether someone may take away a hold that another, or they themselves, put there.
func (p *pull) mayLift(by Person, holder string) bool {
	return by.Login == holder || by.Maintainer || (!by.Agent && by.Login != p.Author)
}

// In any other case than capitals, "Do not merge" may begin an ordinary title.
var holdTitle = pattern(`^[\s[(]*(?:(?i:wip)(?:$|[^\pL\d_-]|-\D)|DO[ _-]NOT[ _-]MERGE\b|(?i:do[ _-]not[ _-]merge(?:\s*(?:$|[^\pL\d\s'"\x60])| (?:yet|until|before)\b)))`)

// IsHoldLabel reports whether a label keeps a pull request from merging.
func IsHoldLabel(label string) bool {
	label = strings.NewReplacer(" ", "-", "_", "-").Replace(strings.ToLower(label))
	return label == "hold" || label == "wip" || strings.HasPrefix(label, "do-not-merge")
}

func reportHolds(p *pull, r *report) {
	for _, label := range p.Labels {
		if IsHoldLabel(label) {
			r.block("label "+strings.ToLower(label), waitFor("It is held by the label "+Code(label)+".", "Wait until whoever put it there, or a maintainer, takes it off."))
		}
	}
	if holdTitle().MatchString(p.Title) {
		r.block("title", waitFor("Its title says that it is not to be merged yet.", "Take that mark out of the title when the work is ready."))
	}
}

// reportLiftedLabels follows who holds each label. A hold that was lifted without the right stays its
// holder's, so putting the label on and taking it off again gains nothing.
func reportLiftedLabels(p *pull, r *report) {
	holders, lifted := map[string]string{}, map[string]LabelChange{}
	var order []string
	for _, change := range p.Reviews.HoldLabels {
		label := strings.ToLower(change.Label)
		if !slices.Contains(order, label) {
			order = append(order, label)
		}
		_, owed := lifted[label]
		switch {
		case !change.Removed && !owed:
			holders[label] = change.By.Login
		case !change.Removed:
		case p.mayLift(change.By, holders[label]):
			delete(lifted, label)
		default:
			lifted[label] = change
		}
	}
	for _, label := range order {
		if change, owed := lifted[label]; owed && !p.labelled(label) {
			times := len(slices.DeleteFunc(slices.Clone(p.Reviews.HoldLabels), func(c LabelChange) bool { return !strings.EqualFold(c.Label, label) }))
			r.block(fmt.Sprint("lifted ", label, times), Finding{
				Message: fmt.Sprintf("%s took off the label %s, which was not theirs to lift.", Code(change.By.Login), Code(change.Label)),
				Fix:     "Put the label back, and leave it to whoever put it there, or to a maintainer, to take off.",
				Next:    Human, Blameless: true,
			})
		}
	}
}
