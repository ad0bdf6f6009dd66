package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/rules"
)

// artifactTests adds up the test reports of one artifact, of which a later one may retry an earlier one's failures.
type artifactTests struct {
	sum      Summary
	failing  map[testID]*failingTest // the first maxNamed
	overflow caseLog                 // the failures of the rest
}

// failingTest counts the reports in which a test failed: those that stand, and those that a retry made good.
type failingTest struct {
	rules.Test
	record
	standing, retried int
}

func (a *artifactTests) add(rep *report) {
	if a.isRetry(rep) {
		a.retry(rep)
		return
	}
	a.sum.Passed += rep.Passed
	a.sum.Failed += rep.Failed
	a.sum.Skipped += rep.Skipped
	a.sum.Retried += rep.Retried
	if a.failing == nil {
		a.failing = map[testID]*failingTest{}
	}
	for rec := range rep.failures.all() {
		if test, named := rep.names[rec.id()]; named && a.failing[rec.id()] == nil && len(a.failing) < maxNamed {
			a.failing[rec.id()] = &failingTest{Test: test, record: rec}
		}
		if test := a.failing[rec.id()]; test != nil {
			test.standing++
		} else {
			a.overflow.add(rec)
		}
	}
}

// isRetry reports whether a report holds only tests that had failed.
func (a *artifactTests) isRetry(rep *report) bool {
	if rep.nameless || rep.unnamed > 0 || len(a.failing) == 0 {
		return false
	}
	for rec := range rep.cases.all() {
		if a.failing[rec.id()] == nil {
			return false
		}
	}
	return true
}

func (a *artifactTests) retry(rep *report) {
	for rec := range rep.cases.all() {
		switch test := a.failing[rec.id()]; {
		case rec.outcome() == skipped:
		case !rep.failures.has(rec.id()):
			test.standing, test.retried = 0, test.retried+test.standing
		case test.standing == 0:
			test.standing, test.retried = 1, test.retried-1
		}
	}
}

// drain moves the artifact's tests into a sum and a log of failures.
func (a *artifactTests) drain(sum *rules.Evidence, failures *caseLog) {
	retried := 0
	for _, test := range a.failing {
		for range test.standing {
			failures.add(test.record)
		}
		if retried += test.retried; test.standing > 0 {
			sum.FailedTests = append(sum.FailedTests, test.Test)
		} else {
			sum.RetriedTests = append(sum.RetriedTests, test.Test)
		}
	}
	failures.absorb(a.overflow)
	sum.FailedTests, sum.RetriedTests = firstTests(sum.FailedTests), firstTests(sum.RetriedTests)
	sum.Passed += a.sum.Passed + retried
	sum.Failed += a.sum.Failed - retried
	sum.Skipped += a.sum.Skipped
	sum.Retried += a.sum.Retried + retried
	*a = artifactTests{}
}

// inReadingOrder sorts files by name, so that a retry comes after the first try. It leaves out the
// copy of its JUnit reports that Surefire has TestNG write.
func inReadingOrder[T any](files []T, nameOf func(T) string) []T {
	type entry struct {
		file      T
		name, key string
	}
	entries, surefire := make([]entry, len(files)), map[string]bool{}
	for i, file := range files {
		name := strings.ReplaceAll(nameOf(file), `\`, "/")
		entries[i] = entry{file, name, sortKey(name)}
		if folder, base := path.Split(name); strings.HasPrefix(base, "TEST-") && strings.HasSuffix(base, ".xml") {
			surefire[folder] = true
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.name, b.name)) })
	var ordered []T
	for _, e := range entries {
		if folder, base := path.Split(e.name); base != "testng-results.xml" || !surefire[folder] {
			ordered = append(ordered, e.file)
		}
	}
	return ordered
}

var digits = pattern(`\d+`)

// sortKey puts try-9 before try-10, junit.xml before junit-retry.xml, and a/ before a-retry/.
func sortKey(name string) string {
	name = strings.ReplaceAll(strings.TrimSuffix(name, path.Ext(name)), "/", "\x00")
	return digits().ReplaceAllStringFunc(name, func(number string) string { return strings.Repeat("0", max(0, 20-len(number))) + number })
}
