package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

// view is a result sorted for reading, the same way in a comment and on a terminal.
type view struct {
	health.Result
	blocking []rules.Finding // somebody must act on these
	waiting  []rules.Finding // these block too, but time cures them
	notes    []rules.Finding
	waived   []rules.Finding
}

func newView(result health.Result) view {
	v := view{Result: result}
	for _, finding := range result.Findings {
		switch {
		case finding.Level == rules.Note:
			v.notes = append(v.notes, finding)
		case finding.Level == rules.Waived:
			v.waived = append(v.waived, finding)
		case finding.Next == rules.Wait:
			v.waiting = append(v.waiting, finding)
		default:
			v.blocking = append(v.blocking, finding)
		}
	}
	// The finding that decided the verdict leads, so that it is never folded or dropped.
	if i := slices.IndexFunc(v.blocking, v.decides); i > 0 {
		lead := v.blocking[i]
		v.blocking = slices.Insert(slices.Delete(v.blocking, i, i+1), 0, lead)
	}
	return v
}

// headline says in a few words who acts next.
func (v view) headline() string {
	switch {
	case v.Next == rules.Merge:
		return "ready to merge"
	case v.Next != rules.Author:
		return "waiting for " + v.awaited()
	case v.Verdict == health.Reset:
		return "start again"
	case v.Verdict == health.SwitchMode:
		return "switch to debugging"
	}
	own := slices.DeleteFunc(slices.Clone(v.blocking), func(f rules.Finding) bool { return f.Next == rules.Human })
	return "waiting for the author to fix " + count(max(len(own), 1), "thing")
}

// awaited names who must act before a held pull request can move.
func (v view) awaited() string {
	anyWait := func(is func(rules.Finding) bool) bool { return slices.ContainsFunc(v.waiting, is) }
	switch {
	case v.Next == rules.Author:
		return "the author"
	case v.Next == rules.Human, anyWait(func(f rules.Finding) bool { return f.OnPerson || f.Rule == "reviews" }):
		return "a person"
	case anyWait(func(f rules.Finding) bool { return f.Rule != rulespec.Gate && !f.Unknown }):
		return "CI"
	case anyWait(func(f rules.Finding) bool { return f.Rule == rulespec.Gate }):
		return "CI on the default branch"
	}
	return "wiggum to look again"
}

// decides reports whether the result's reason is this finding.
func (v view) decides(finding rules.Finding) bool { return strings.Contains(v.Reason, finding.Message) }

// reason returns the result's reason, unless a finding below it says the same.
func (v view) reason() string {
	if slices.ContainsFunc(v.blocking, v.decides) || slices.ContainsFunc(v.waiting, v.decides) {
		return ""
	}
	return v.Reason
}

// remark is the Chief's own line.
func (v view) remark() string {
	switch v.Verdict {
	case health.Proceed:
		return "Papers are in order. Mind my coffee on your way through."
	case health.Abort:
		return "Fetch the yellow tape. No, the whole roll."
	case health.Reset:
		return "We keep passing the same doughnut shop. Back to the station."
	case health.SwitchMode:
		return "Siren's on, car's not moving. Somebody look under the hood."
	default:
		return "Pull over a minute. I've got a clipboard and I mean to use it."
	}
}

// tally sets what was looked at against what was found.
func (v view) tally() string {
	return count(len(v.FilesChecked), "file") + " checked, " + count(v.Hits, "hit") + " examined, " + count(len(v.Findings), "finding")
}

// rulesThat names the rules with a standing, in order.
func (v view) rulesThat(standing health.Standing) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v.Rules)), func(rule string) bool { return v.Rules[rule] != standing })
}

// skip is one reason for skipping, with the rules that share it.
type skip struct {
	rules []string
	why   string
}

func (v view) skips() []skip {
	// A rule that ran in part has a reason here, though it does not stand as skipped.
	skipped := slices.AppendSeq(v.rulesThat(health.Skipped), maps.Keys(v.Skips))
	slices.Sort(skipped)
	var all []skip
	for _, rule := range slices.Compact(skipped) {
		why := v.Skips[rule]
		if why == "" {
			why = "it does not apply here"
		}
		i := slices.IndexFunc(all, func(s skip) bool { return s.why == why })
		if i < 0 {
			i, all = len(all), append(all, skip{why: why})
		}
		all[i].rules = append(all[i].rules, rule)
	}
	return all
}

func (v view) shortSHA() string { return v.HeadSHA[:min(len(v.HeadSHA), 7)] }
