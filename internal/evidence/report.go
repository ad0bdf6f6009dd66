package evidence

import (
	"bytes"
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
	diff *addedLines // when set, findings count only on these lines
	head *headTests  // when set, this is a report of the base, to be compared with the head
	keep bool        // this is a report of the head
}

// report is one report as it is being read. A reader sets Format as soon as it is sure of it.
type report struct {
	Summary
	purpose

	cases    caseLog
	failures caseLog // the tests that failed in the end
	names    names   // of tests that failed at least once
	retried  []rules.Test
	unnamed  int // cases that give no name

	shapes     map[shape]int   // of a head: how many tests ran under each shape of name
	unstarted  []string        // of a head: suites that broke before all of their tests had run
	nameless   bool            // of a head: some tests are counted but not named
	packages   map[string]bool // of a head: those that it lists a test of
	comparison                 // of a base

	lastPlace, lastPackage string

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
	file        []byte // where it is, if its suite does not say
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
	if len(c.name) == 0 {
		r.unnamed++ // Each is a test of its own.
		c.name, c.scope = []byte(noName), uint64(r.unnamed)<<2|uint64(c.outcome)
	} else if name, had := withoutAddresses(c.name); had {
		c.name, c.scope = name, c.scope^xxhash.Sum64(c.name)
	}
	rec := r.recordOf(c)
	r.cases.add(rec)
	if c.outcome == failed || c.outcome == retried {
		r.names.remember(rec.id(), c)
		r.explain(rec.id(), c.message)
	}
	if r.keep && len(r.packages) < maxPackages {
		if r.packages == nil {
			r.packages = map[string]bool{}
		}
		r.packages[r.packageOf(c)] = true
	}
	switch {
	case c.outcome == skipped:
	case r.head != nil:
		r.compare(rec, c)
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

// The names that stand in for a test's own.
const (
	noName     = "(no name)"
	wholeSuite = "(suite)"
)

// addBrokenSuite counts a failure that no case carries, as of a suite that did not load.
func (r *report) addBrokenSuite(suite, message []byte) {
	if len(bytes.TrimSpace(message)) == 0 {
		message = []byte("The report tells of a failure, and lists no failed case.")
	}
	head := r.head
	r.head = nil // A suite is no test, so it cannot vanish.
	r.addCase(testCase{suite: suite, name: []byte(wholeSuite), outcome: failed, message: message})
	r.head = head
}

var objectAddress = pattern(`([\w;]@)[0-9a-f]{6,16}($|[^\w.])|((?: at |:)0x)[0-9a-fA-F]{8,16}\b`)

// withoutAddresses leaves out of a name the addresses that Java, Python and Ruby print for an object.
func withoutAddresses(name []byte) (_ []byte, had bool) {
	if bytes.IndexByte(name, '@') < 0 && !bytes.Contains(name, []byte("0x")) || !objectAddress().Match(name) {
		return name, false
	}
	return objectAddress().ReplaceAll(name, []byte("${1}${3}…${2}")), true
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
