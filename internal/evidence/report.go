package evidence

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/wiggum/wiggum/rules"
)

const (
	maxListed = 200    // entries of a list in rules.Evidence
	maxNamed  = 10_000 // names kept while reading, from which those lists are chosen
	maxText   = 500    // bytes kept of a name or a message
)

// purpose says what a report is read for, beyond counting.
type purpose struct {
	diff addedLines // when set, findings count only on these lines
	head *headTests // when set, this is a report of the base, to be compared with the head
	keep bool       // this is a report of the head
}

// report is one report as it is being read. A reader sets Format as soon as it is sure of it.
type report struct {
	Summary
	purpose

	cases    caseLog
	failures caseLog // the tests that failed in the end
	names    names   // of tests that failed at least once
	failed   []rules.Test
	retried  []rules.Test

	shapes    map[shape]int // of a head: how many tests ran under each shape of name
	unstarted []string      // of a head: suites that broke before all of their tests had run
	nameless  bool          // of a head: some tests are counted but not named
	missing   missingTests  // of a base

	findings map[finding]int // how often each occurs on an added line
	scratch  []byte
}

type outcome uint8

const (
	passed outcome = iota
	failed
	skipped
	retried // passed after failing
)

// testCase is one result. Its bytes belong to the reader, and change with the next result.
type testCase struct {
	suite, name []byte
	scope       uint64 // tells apart tests of one name that are not attempts of each other
	outcome     outcome
	message     []byte // of a failure
}

func (c testCase) test() rules.Test {
	return rules.Test{Suite: readable(c.suite), Name: readable(c.name)}
}

func (r *report) recordOf(c testCase) record {
	r.scratch = append(append(append(r.scratch[:0], c.suite...), 0), c.name...)
	return newRecord(xxhash.Sum64(r.scratch), c.scope, c.outcome)
}

// addCase returns the test's id, for a message that follows its result.
func (r *report) addCase(c testCase) testID {
	rec := r.recordOf(c)
	r.cases.add(rec)
	if c.outcome == failed || c.outcome == retried {
		r.names.remember(rec.id(), c)
		r.explain(rec.id(), c.message)
	}
	switch {
	case c.outcome == skipped:
	case r.head != nil:
		r.head.look(rec, c, r.shapeOf(c), &r.missing)
	case r.keep:
		if s := r.shapeOf(c); s != fixedName {
			if r.shapes == nil {
				r.shapes = map[shape]int{}
			}
			r.shapes[s]++
		}
	}
	return rec.id()
}

// repeats says what it means when a name occurs more than once in a report.
type repeats uint8

const (
	separateTests repeats = iota
	attemptsIfFailed
	attemptsAlways
)

// countCases turns the cases that were read into counts.
func (r *report) countCases(mode repeats) {
	r.cases.sort()
	var run attempts
	for rec := range r.cases.all() {
		if run.total > 0 && (mode == separateTests || rec.key() != run.last.key()) {
			r.countAttempts(run, mode)
			run = attempts{}
		}
		run.add(rec)
	}
	if run.total > 0 {
		r.countAttempts(run, mode)
	}
}

// attempts sums up the results of one name, in order.
type attempts struct {
	last           record
	total, skipped int
	everFailed     bool
	endsFailed     bool
}

func (a *attempts) add(rec record) {
	a.last = rec
	a.total++
	if rec.outcome() == skipped {
		a.skipped++
		return
	}
	a.endsFailed = rec.outcome() == failed
	a.everFailed = a.everFailed || rec.outcome() != passed
}

func (r *report) countAttempts(a attempts, mode repeats) {
	switch {
	case a.endsFailed:
		r.Failed++
		r.failures.add(a.last)
		r.failed = r.names.appendTo(r.failed, a.last.id())
	case a.everFailed:
		r.Passed++
		r.Retried++
		r.retried = r.names.appendTo(r.retried, a.last.id())
	case mode != attemptsAlways:
		r.Passed += a.total - a.skipped
		r.Skipped += a.skipped
	case a.skipped == a.total:
		r.Skipped++
	default:
		r.Passed++
	}
}

// names holds the names of the first maxNamed tests that it is given.
type names map[testID]rules.Test

func (n *names) remember(id testID, c testCase) {
	if *n == nil {
		*n = names{}
	}
	if _, known := (*n)[id]; !known && len(*n) < maxNamed {
		(*n)[id] = c.test()
	}
}

func (n names) appendTo(list []rules.Test, id testID) []rules.Test {
	if test, known := n[id]; known && len(list) < maxNamed {
		return append(list, test)
	}
	return list
}

// readable makes bounded, valid UTF-8 of text from a report.
func readable(text []byte) string {
	return strings.ToValidUTF8(string(text[:min(len(text), maxText)]), "\uFFFD")
}
