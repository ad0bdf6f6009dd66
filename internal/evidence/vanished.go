package evidence

import (
	"maps"
	"slices"

	"github.com/wiggum/wiggum/rules"
)

// headTests is what the head's reports say about which tests ran.
type headTests struct {
	cases     caseLog
	unstarted map[string]bool
	nameless  bool
	// fresh counts by shape the head's tests that no test of the base has matched so far.
	fresh map[shape]int

	packages map[string]bool         // of which it lists a test
	states   map[string]packageState // of the base's other packages
	changed  func() changedPackages
}

// missingTests holds tests that ran on the base and not on the head. A record's detail is its shape.
type missingTests struct {
	cases caseLog
	names names
}

// add copies the tests of another, as far as there is room for their names.
func (m *missingTests) add(other missingTests) {
	for rec := range other.cases.all() {
		m.cases.add(rec)
		if test, named := other.names[rec.id()]; named && len(m.names) < maxNamed {
			m.names[rec.id()] = test
		}
	}
}

// comparison is how a report of the base differs from the head's.
type comparison struct {
	missing missingTests
	unrun   caseLog // the tests of packages that did not run
	// expected is set by a test that the head lists, or whose package the diff touches.
	expected bool
}

// compare notes a test that ran on the base as missing, unless it ran somewhere on the head.
func (r *report) compare(base record, c testCase) {
	h := r.head
	listed, runs := false, 0
	for rec := range h.cases.find(base.id()) {
		if r.expected = true; *rec&marked != 0 {
			return // Another result of this name was looked up before.
		}
		*rec |= marked
		listed = true
		if rec.outcome() != skipped {
			runs++
		}
	}
	base &^= outcomeMask
	switch s := r.shapeOf(c); {
	case runs > 0:
		if s != fixedName {
			h.fresh[s] -= runs
		}
		return
	case listed:
		base = base.withDetail(uint64(fixedName)) | record(skipped)
	case h.nameless || h.unstarted[string(c.suite)]:
		return
	default:
		state := h.stateOf(r.packageOf(c))
		if state == packageUnrun {
			r.unrun.add(base)
			return
		}
		base, r.expected = base.withDetail(uint64(s)), r.expected || state == packageChanged
	}
	r.missing.cases.add(base)
	r.missing.names.remember(base.id(), c)
}

// baseTests gathers the comparisons of the base's reports.
type baseTests struct {
	missing missingTests
	unrun   caseLog
	absent  []absentReport
	// wordsOfThoseRun holds the words in the paths of the other reports.
	wordsOfThoseRun map[string]bool
}

func (b *baseTests) add(name string, rep *report) {
	b.unrun.absorb(rep.unrun)
	if !rep.expected && !isOfOneSuite(name, rep.missing.names) {
		// Enough names to list are kept, of what may be many reports.
		for _, id := range slices.Sorted(maps.Keys(rep.missing.names))[min(maxListed, len(rep.missing.names)):] {
			delete(rep.missing.names, id)
		}
		rep.missing.names = maps.Collect(maps.All(rep.missing.names))
		b.absent = append(b.absent, absentReport{name, rep.missing})
		return
	}
	b.missing.add(rep.missing)
	if rep.expected {
		for _, word := range append(reportWords(name), "") {
			b.wordsOfThoseRun[word] = true
		}
	}
}

// sumUp parts the tests that the head lacks into the vanished and those whose package did not run.
func (b *baseTests) sumUp(h *headTests, sum *rules.Evidence) {
	missing, unrun := missingTests{names: names{}}, caseLog{}
	missing.add(b.missing)
	for rec := range b.unrun.all() {
		unrun.add(rec)
	}
	var packages []string
	for pkg, state := range h.states {
		if state == packageUnrun {
			packages = append(packages, readable([]byte(pkg)))
		}
	}
	for _, report := range b.absent {
		pkg := h.unrunPackage(report, b.wordsOfThoseRun)
		if pkg == "" {
			missing.add(report.missing)
			continue
		}
		packages = append(packages, pkg)
		for rec := range report.missing.cases.all() {
			unrun.add(rec)
		}
	}
	sum.Vanished, sum.VanishedCount = h.vanished(missing)
	sum.Vanished = firstTests(sum.Vanished)
	if sum.UnrunTests = unrun.countTests(); sum.UnrunTests > 0 {
		slices.Sort(packages)
		packages = slices.Compact(packages)
		sum.UnrunPackages = slices.Clone(packages[:min(len(packages), maxListed)])
	}
}

// vanished lists and counts the missing tests, less those whose place a new name of the same shape has taken.
func (h *headTests) vanished(missing missingTests) (list []rules.Test, count int) {
	missing.cases.sort()
	previous := ^testID(0)
	for rec := range missing.cases.all() {
		if rec.id() == previous || h.fresh[shape(rec.detail())] > 0 {
			continue
		}
		previous = rec.id()
		count++
		if test, known := missing.names[rec.id()]; known {
			test.Skipped = rec.outcome() == skipped
			list = append(list, test)
		}
	}
	return list, count
}
