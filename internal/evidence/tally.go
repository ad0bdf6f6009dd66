package evidence

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/rules"
)

// Tally adds up the reports of one head, and compares them with those of its base.
// Add all of the head, then the base. It is not safe for concurrent use.
type Tally struct {
	headSHA string
	diff    addedLines
	sum     rules.Evidence

	head         headTests
	comparing    bool
	missing      missingTests
	failures     caseLog
	baseFailures caseLog
	findings     map[finding]int
}

// NewTally starts a tally for the commit that makes these changes.
func NewTally(headSHA string, files []rules.File) *Tally {
	return &Tally{
		headSHA:  headSHA,
		diff:     newAddedLines(files),
		head:     headTests{unstarted: map[string]bool{}, fresh: map[shape]int{}},
		missing:  missingTests{names: names{}},
		findings: map[finding]int{},
	}
}

// AddHead adds a report of the head. It returns errUnrecognised for a file that is no report, and
// another error for a report that is corrupt, cut short or too large. Neither adds anything.
func (t *Tally) AddHead(name string, r io.Reader) error {
	if t.comparing {
		return errors.New("evidence: a report of the head was added after one of the base")
	}
	rep, err := read(name, r, purpose{diff: t.diff, keep: true})
	switch {
	case err != nil:
		return err
	case rep.Proof != nil:
		if strings.EqualFold(rep.Proof.HeadSHA, t.headSHA) {
			t.sum.Proofs = append(t.sum.Proofs, rep.Proof.Proof)
		}
	case rep.HoldsTests():
		t.addTests(rep)
	default:
		t.sum.LintReports++
		for f, times := range rep.findings {
			t.findings[f] = max(t.findings[f], times) // Two reports of one finding are one finding.
		}
	}
	return nil
}

func (t *Tally) addTests(rep *report) {
	t.sum.TestReports++
	t.sum.Passed += rep.Passed
	t.sum.Failed += rep.Failed
	t.sum.Skipped += rep.Skipped
	t.sum.Retried += rep.Retried
	t.sum.FailedTests = firstTests(append(t.sum.FailedTests, rep.failed...))
	t.sum.RetriedTests = firstTests(append(t.sum.RetriedTests, rep.retried...))
	t.failures.absorb(rep.failures)
	t.head.cases.absorb(rep.cases)
	t.head.nameless = t.head.nameless || rep.nameless
	for _, suite := range rep.unstarted {
		t.head.unstarted[suite] = true
	}
	for s, runs := range rep.shapes {
		t.head.fresh[s] += runs
	}
}

// AddBase adds a report of the base, with the errors of AddHead. Only its tests matter.
func (t *Tally) AddBase(name string, r io.Reader) error {
	if !t.comparing {
		t.comparing = true
		t.head.cases.sort()
	}
	rep, err := read(name, r, purpose{diff: addedLines{}, head: &t.head})
	if err != nil || !rep.HoldsTests() || t.sum.TestReports == 0 {
		return err
	}
	t.sum.Compared = true
	t.baseFailures.absorb(rep.failures)
	t.missing.cases.absorb(rep.missing.cases)
	if len(t.missing.names) < maxNamed {
		maps.Copy(t.missing.names, rep.missing.names)
	}
	return nil
}

// Evidence returns what the reports add up to.
func (t *Tally) Evidence() rules.Evidence {
	sum := t.sum
	t.baseFailures.sort()
	for rec := range t.failures.all() {
		if t.baseFailures.has(rec.id()) {
			sum.FailedOnBase++
		}
	}
	sum.FailedTests, sum.RetriedTests = withMessages(sum.FailedTests, maxMessages), withMessages(sum.RetriedTests, 0)
	sum.Vanished, sum.VanishedCount = t.head.vanished(t.missing)
	sum.Vanished = firstTests(sum.Vanished)

	for f, times := range t.findings {
		switch f.class {
		case warning:
			sum.Warnings += times
			if f.clippy {
				sum.ClippyWarnings += times
			}
			continue
		case critical:
			sum.Critical += times
		case high:
			sum.High += times
		}
		sum.Security = append(sum.Security, rules.Alert{
			Path: f.path, Line: f.line, Rule: f.rule, Message: f.message, Critical: f.class == critical,
		})
	}
	slices.SortFunc(sum.Security, compareAlerts)
	sum.Security = slices.Clone(sum.Security[:min(len(sum.Security), maxListed)])
	return sum
}

// firstTests returns the first maxListed different tests, by name.
func firstTests(tests []rules.Test) []rules.Test {
	tests = slices.SortedStableFunc(slices.Values(tests), compareTests)
	tests = slices.CompactFunc(tests, func(a, b rules.Test) bool { return compareTests(a, b) == 0 })
	return slices.Clone(tests[:min(len(tests), maxListed)])
}

func compareTests(a, b rules.Test) int {
	return cmp.Or(cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Name, b.Name))
}

// withMessages leaves their messages to so many of the first tests.
func withMessages(tests []rules.Test, count int) []rules.Test {
	tests = slices.Clone(tests)
	for i := count; i < len(tests); i++ {
		tests[i].Message = ""
	}
	return tests
}

func compareAlerts(a, b rules.Alert) int {
	if a.Critical != b.Critical {
		if a.Critical {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
}
