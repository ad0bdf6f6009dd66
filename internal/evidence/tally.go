package evidence

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/rules"
)

// Tally adds up the reports of one head, and compares them with those of its base.
// Add all of the head, then the base. It is not safe for concurrent use.
type Tally struct {
	headSHA string
	diff    *addedLines
	sum     rules.Evidence
	proofs  []*Proof // of this head

	artifact     artifactTests // the one that is being read
	inArtifact   bool
	head         headTests
	comparing    bool
	base         baseTests
	failures     caseLog
	baseFailures caseLog
	findings     map[finding]int
}

// NewTally starts a tally for the commit that makes these changes.
func NewTally(headSHA string, files []rules.File) *Tally {
	return &Tally{
		headSHA: headSHA,
		diff:    newAddedLines(files),
		head: headTests{
			unstarted: map[string]bool{}, fresh: map[shape]int{}, packages: map[string]bool{}, states: map[string]packageState{},
			changed: sync.OnceValue(func() changedPackages { return newChangedPackages(files) }),
		},
		base:     baseTests{missing: missingTests{names: names{}}, wordsOfThoseRun: map[string]bool{}},
		findings: map[finding]int{},
	}
}

// BeginArtifact says that the reports which follow belong together, so that a later one may retry the
// failed tests of an earlier one. Until it is called, each report stands alone.
func (t *Tally) BeginArtifact() {
	t.endArtifact()
	t.inArtifact = true
}

func (t *Tally) endArtifact() {
	if t.comparing {
		t.artifact.drain(&rules.Evidence{}, &t.baseFailures)
	} else {
		t.artifact.drain(&t.sum, &t.failures)
	}
}

func (t *Tally) addToArtifact(rep *report) {
	if t.artifact.add(rep); !t.inArtifact {
		t.endArtifact()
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
			t.proofs = append(t.proofs, rep.Proof)
			t.sum.ProofDetail = detailOf(t.proofs)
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
	t.sum.RetriedTests = firstTests(append(t.sum.RetriedTests, rep.retried...))
	t.addToArtifact(rep)
	if len(t.head.packages) < maxPackages {
		maps.Copy(t.head.packages, rep.packages)
	}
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
		t.endArtifact()
		t.comparing = true
		t.head.cases.sort()
	}
	rep, err := read(name, r, purpose{diff: &addedLines{}, head: &t.head})
	if err != nil || !rep.HoldsTests() || t.sum.TestReports == 0 {
		return err
	}
	t.sum.Compared = true
	t.addToArtifact(rep)
	t.base.add(name, rep)
	return nil
}

// Evidence returns what the reports add up to.
func (t *Tally) Evidence() rules.Evidence {
	t.endArtifact()
	sum := t.sum
	t.baseFailures.sort()
	for rec := range t.failures.all() {
		if t.baseFailures.has(rec.id()) {
			sum.FailedOnBase++
		}
	}
	sum.FailedTests, sum.RetriedTests = withMessages(sum.FailedTests, maxMessages), withMessages(sum.RetriedTests, 0)
	t.base.sumUp(&t.head, &sum)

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
