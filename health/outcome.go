package health

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

// supersededLabel marks a pull request that was closed in favour of another.
const supersededLabel = "superseded"

// grade returns the pull request's outcome if it differs from the last one logged, and for a
// success the digest of its diff.
func (j *judgement) grade(result Result) (*Outcome, string) {
	if !j.keepsScore() {
		return nil, ""
	}
	grade, reason, restsOn := j.merit(result)
	if grade == "" {
		return nil, ""
	}
	j.memory.ByClosing = grade == Failure && result.Verdict != Abort && j.facts.Closed != nil && (j.memory.ByClosing || j.memory.Grade != Failure)
	j.memory.Abandoned = j.memory.Abandoned && grade == Failure && result.Verdict != Abort && !j.memory.isRejected() && j.memory.RevertedBy == ""
	j.memory.RestsOn, j.memory.Beneath = ids(restsOn), nil
	if len(restsOn) > 0 && !slices.ContainsFunc(restsOn, func(f rules.Finding) bool { return f.Rule != rulespec.LoopHealth }) {
		j.memory.Beneath = ids(j.blocking(rulespec.Checks))
	}
	if grade == j.memory.Grade {
		return nil, ""
	}
	j.memory.Grade = grade
	outcome := &Outcome{Time: j.now, Component: j.component, Grade: grade, ID: outcomeID(j.facts.Number), Reason: reason}
	if grade == Success {
		return outcome, diffDigest(j.facts.Files.Value)
	}
	return outcome, ""
}

func outcomeID(pull int) string { return fmt.Sprintf("pr-%d", pull) }

// merit says what the pull request has earned as it stands, or "" if that changes nothing.
func (j *judgement) merit(result Result) (grade Grade, reason string, restsOn []rules.Finding) {
	closed, held := j.facts.Closed, blocking(result.Findings)
	merged := closed != nil && closed.Merged
	charged := func(keep func(rules.Finding) bool) []rules.Finding {
		return slices.DeleteFunc(slices.Clone(held), func(f rules.Finding) bool { return f.Blameless || f.Unknown || !keep(f) })
	}
	aborting := charged(func(f rules.Finding) bool {
		return isVeto(f) || (f.Rule == rulespec.LoopHealth && f.Next == rules.Human)
	})
	uncured := charged(isUncured)

	switch {
	case j.memory.RevertedBy != "":
		return Failure, "reverted by " + j.memory.RevertedBy, nil
	case j.memory.isRejected():
		rejection := j.memory.Rejection
		return Failure, "rejected by " + rejection.By + ": " + rejection.Reason, []rules.Finding{{ID: rejection.findingID()}}
	case j.isHistory():
		return j.pardon(hasLabel(j.facts.Labels, supersededLabel))
	case merged && (result.Verdict == Proceed || j.memory.Verdict == Proceed):
		return Success, "merged on PROCEED", nil
	case result.Verdict == Abort && len(aborting) > 0 && !j.facts.Draft:
		return Failure, "ABORT: " + ruleNames(aborting), aborting
	case closed != nil && len(uncured) > 0 && !j.excused(result):
		return Failure, "closed or merged while blocked by " + ruleNames(uncured), uncured
	case j.passesTrial(held):
		return Success, "a clean trial in quarantine", nil
	case j.memory.Abandoned && isCured(result):
		return Void, "cured after it was abandoned", nil
	}
	return j.pardon(true)
}

// pardon voids a failure whose findings are waived, or one for closing that no longer stands.
func (j *judgement) pardon(closingExcused bool) (Grade, string, []rules.Finding) {
	switch {
	case j.memory.Grade != Failure:
	case j.allWaived(j.memory.RestsOn) || j.allWaived(j.memory.Beneath):
		return Void, "waived by a maintainer", nil
	case j.memory.ByClosing && closingExcused:
		return Void, "reopened or superseded", nil
	}
	return "", "", nil
}

// excused reports whether ending with something left to cure is no fault of the component's.
func (j *judgement) excused(result Result) bool {
	return j.facts.Draft || j.facts.Closed.ByMaintainer || hasLabel(j.facts.Labels, supersededLabel) ||
		result.Verdict == Reset || j.memory.Verdict == Reset ||
		!j.facts.Closed.Merged && slices.ContainsFunc(blocking(result.Findings), func(f rules.Finding) bool { return f.AdvisesClosing })
}

func (j *judgement) allWaived(ids []string) bool {
	return len(ids) > 0 && !slices.ContainsFunc(ids, func(id string) bool { return !j.memory.waives(id) })
}

func ids(findings []rules.Finding) []string {
	var ids []string
	for _, finding := range findings {
		ids = append(ids, finding.ID)
	}
	return ids
}

// passesTrial reports whether a quarantined component has shown real, new, clean work.
func (j *judgement) passesTrial(held []rules.Finding) bool {
	files := j.facts.Files.Value
	dropped := j.facts.Closed != nil && !j.facts.Closed.Merged
	if j.state.Amygdala.Breaker(j.component).Status == Active || j.facts.Draft || dropped || len(files) == 0 || j.policy.Rules.Paths.DocsOnly(files) {
		return false
	}
	if slices.ContainsFunc(held, func(f rules.Finding) bool { return f.Rule != rulespec.Amygdala && f.Rule != rulespec.Gate }) {
		return false
	}
	_, counted := j.state.Counted[diffDigest(files)]
	return !counted
}

// diffDigest identifies a change whatever its base: by its paths and its changed lines, less white space.
func diffDigest(files []rules.File) string {
	sum := sha256.New()
	for _, file := range files {
		fmt.Fprintf(sum, "%q %q %d\n", file.Path, file.OldPath, file.Change)
		for _, hunk := range file.Hunks {
			for _, line := range hunk {
				if words := strings.Fields(line.Text); len(words) > 0 && !diff.Line(line).Kept() {
					fmt.Fprintln(sum, diff.Line(line).Added(), words)
				}
			}
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

func ruleNames(findings []rules.Finding) string {
	var names []string
	for _, finding := range findings {
		names = appendNew(names, finding.Rule)
	}
	return strings.Join(names, ", ")
}
