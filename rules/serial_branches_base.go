package rules

import "fmt"

// reportBase says what keeps the pull request from going onto its base as that stands now.
func reportBase(p *pull, r *report) {
	if p.Conflict {
		r.block("conflict"+p.HeadSHA, Finding{
			Message:   fmt.Sprintf("It conflicts with %s, so it cannot be merged, and GitHub starts no CI for it.", Code(p.Base)),
			Fix:       "Merge the base into this branch, resolve the conflicts, and push.",
			Blameless: true,
		})
	}
	if p.BaseBranch == nil || p.Conflict {
		return
	}
	merging, bar := p.BaseBranch.Merging, r.note
	if merging != nil {
		bar = r.block
	}
	if number := p.BaseBranch.EndedPull; number != 0 {
		bar("ended base "+p.Base, Finding{
			Message:   fmt.Sprintf("Its base %s is the branch of #%d, which has landed or closed, so work merged there would go no further.", Code(p.Base), number),
			Fix:       fmt.Sprintf("Change the base to %s, merge that into this branch, and push.", Code(p.DefaultBranch)),
			Blameless: true,
		})
		return
	}
	if why := whyStale(p); why != "" {
		stale := Finding{Message: "Its CI is too old to merge on: " + why, Fix: "Merge the base into this branch, and push.", Blameless: true}
		if merging != nil && merging.Update {
			stale.Fix, stale.Next, stale.AsksUpdate = "Wait: GitHub has been asked to merge the base into this branch.", Wait, true
		}
		bar("stale"+p.HeadSHA, stale)
	}
	if merging != nil {
		reportMerging(p, r, *merging)
	}
}

func reportMerging(p *pull, r *report, merging Merging) {
	forPerson := func(content, message, fix string) {
		r.block(content+p.HeadSHA, Finding{Message: message, Fix: fix, Next: Human, Blameless: true})
	}
	switch {
	case merging.Dequeued:
		forPerson("dequeued", "It has left the merge queue unmerged.",
			"See in its timeline why: a time-out may mean that wiggum enqueues with `GITHUB_TOKEN`, which starts no CI. Push a cure, or comment `/wiggum merge` to put it back.")
	case merging.Refusal != "":
		forPerson("refused", "It has passed, but GitHub refuses to let wiggum merge it: "+Code(merging.Refusal),
			"Merge it yourself, or remove the cause: wiggum tries again within the hour, or at once on `/wiggum merge`.")
	case merging.Undispatched != "":
		forPerson("undispatched", fmt.Sprintf("The gate has not seen the last merge, since wiggum could not start %s.", Code(merging.Undispatched)),
			"Give that workflow a `workflow_dispatch` trigger, and wiggum's the permission `actions: write`. The next sweep then starts it.")
	case merging.Stuck != "":
		forPerson("stuck gate", fmt.Sprintf("The gate check %s has not finished on the default branch in six hours.", Code(merging.Stuck)),
			"Find what it waits for, or cancel it and start it again.")
	case merging.Waits:
		// The words name no commit or check, so that they stand unchanged from merge to merge.
		r.block("turn"+p.HeadSHA, waitFor("It waits its turn: wiggum merges one at a time, each once the gate has seen the last.",
			"Nothing: it has passed."))
	}
}
