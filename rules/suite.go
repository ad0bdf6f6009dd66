package rules

import (
	"iter"
	"slices"
	"strings"
)

// testCase is a test as the source declares it.
type testCase struct {
	path string
	name string
	line int
}

// addedTests returns the tests that the diff newly declares. One that only moved is not new.
func addedTests(p *pull) []testCase {
	_, gained := testBalance(readTestFiles(p))
	var tests []testCase
	for _, t := range gained {
		tests = append(tests, testCase{t.file.Path, t.name, t.line().New})
	}
	return tests
}

// reach is how surely a test runner picks a file up.
type reach uint8

const (
	outOfReach   reach = iota
	ifConfigured       // it lies among tests, under a name of its own
	byDefault
)

var fixturePath = pattern(`(^|/)(testdata|_*fixtures?_*|__snapshots__|node_modules|vendor)/`)

func reachOf(paths Paths, file string) reach {
	lang := languageOf(file)
	switch {
	case lang == nil || fixturePath().MatchString(file):
		return outOfReach
	case lang.runnerFinds.MatchString(file):
		return byDefault
	case paths.IsTest(file) && !lang.onlyThere:
		return ifConfigured
	}
	return outOfReach
}

// testFile is a changed file that holds tests, or helps them, before or after the change.
type testFile struct {
	File
	lang       *language
	base, head fileSide
}

// fileSide is as much of a file as is known on one side of the change.
type fileSide struct {
	reach        reach
	excerpts     []*excerpt
	declarations []declaration
}

// byExcerpt yields each excerpt with what it declares.
func (s fileSide) byExcerpt() iter.Seq2[*excerpt, []declaration] {
	return func(yield func(*excerpt, []declaration) bool) {
		rest := s.declarations
		for _, e := range s.excerpts {
			n := 0
			for n < len(rest) && rest[n].in == e {
				n++
			}
			if !yield(e, rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

func readTestFiles(p *pull) []testFile {
	var files []testFile
	for _, file := range p.Files.Value {
		if f, ok := readTestFile(p, file); ok {
			files = append(files, f)
		}
	}
	return files
}

// readTestFile reads the whole file if its text was collected, and otherwise its hunks.
func readTestFile(p *pull, file File) (testFile, bool) {
	f := testFile{File: file}
	before, after := reachOf(p.options.Paths, file.basePath()), reachOf(p.options.Paths, file.Path)
	switch {
	case before != outOfReach:
		f.lang = languageOf(file.basePath())
	case p.options.Paths.IsTest(file.Path) || after != outOfReach:
		f.lang = languageOf(file.Path)
	}
	if f.lang == nil || fixturePath().MatchString(file.basePath()) && fixturePath().MatchString(file.Path) {
		return f, false
	}
	if after < before {
		after = outOfReach
	} else if after != outOfReach {
		f.lang = languageOf(file.Path)
	}
	hunks := file.Hunks
	if text := p.Texts[Source{Path: file.Path}]; text.Sight == Seen && file.Change != Removed {
		hunks = []Hunk{file.withContext(text.Value)}
	}
	f.base = readSide(f.lang, before, hunks, func(l Line) bool { return l.Old == 0 })
	f.head = readSide(f.lang, after, hunks, func(l Line) bool { return l.New == 0 })
	return f, true
}

func readSide(lang *language, reach reach, hunks []Hunk, otherSide func(Line) bool) fileSide {
	side := fileSide{reach: reach}
	for _, hunk := range hunks {
		e := newExcerpt(lang, slices.DeleteFunc(slices.Clone(hunk), otherSide))
		side.excerpts = append(side.excerpts, e)
		declared := e.declarations()
		for i, d := range declared {
			declared[i].test = d.test && reach != outOfReach && e.collects(d)
		}
		side.declarations = append(side.declarations, declared...)
	}
	return side
}

var (
	neverBuilt  = pattern(`(?m)^//\s*(go:build|\+build) (ignore|never|skip|disabled?|false|flaky|quarantined?|broken)\b`)
	pythonClass = pattern(`^class\s+(\w+)\s*(\(\s*(object)?\s*\))?\s*:`)
)

// collects reports whether a runner that reads the file would find a test where it stands.
func (e *excerpt) collects(test declaration) bool {
	switch e.lang {
	case golang():
		return !strings.Contains(clipped(e.raw, 0), "build ") || !neverBuilt().MatchString(clipped(e.raw, 0))
	case java(): // JUnit 5 passes over a private method without a word.
		return !strings.Contains(e.maskedLine(test.index), "private ")
	case python():
		if test.index > 0 && strings.Contains(e.maskedLine(test.index-1), "fixture") {
			return false
		}
		s := e.statementAt(test.offset)
		if s == nil || s.parent == nil {
			return true
		}
		outer := e.flat(s.parent.start, s.parent.end)
		if class := pythonClass().FindStringSubmatch(outer); class != nil {
			// Any other plain class matters only as the base of one that is collected.
			return strings.HasPrefix(class[1], "Test") || strings.Contains(class[1], "Mixin") || e.mentions(class[1]) > 1
		}
		return !strings.HasPrefix(strings.TrimPrefix(outer, "async "), "def ")
	}
	return true
}

// fileDeclaration is a declaration with the file that it is in.
type fileDeclaration struct {
	declaration
	file *testFile
}

// departures returns what the file no longer declares, and what it newly does.
func (f *testFile) departures() (left, came []fileDeclaration) {
	wrap := func(side fileSide) (all []fileDeclaration) {
		for _, d := range side.declarations {
			all = append(all, fileDeclaration{d, f})
		}
		// Among namesakes, those on unchanged lines are the ones that stayed.
		slices.SortStableFunc(all, func(a, b fileDeclaration) int {
			return min(1, b.line().Old*b.line().New) - min(1, a.line().Old*a.line().New)
		})
		return all
	}
	return cancelNamesakes(wrap(f.base), wrap(f.head))
}

// testBalance returns the tests that the change loses and gains, leaving out those that only moved.
func testBalance(files []testFile) (lost, gained []fileDeclaration) {
	for i := range files {
		left, came := files[i].departures()
		lost, gained = append(lost, left...), append(gained, came...)
	}
	noTest := func(d fileDeclaration) bool { return !d.test }
	return cancelNamesakes(slices.DeleteFunc(lost, noTest), slices.DeleteFunc(gained, noTest))
}

func cancelNamesakes(before, after []fileDeclaration) (left, came []fileDeclaration) {
	type identity struct {
		name string
		test bool
	}
	key := func(d fileDeclaration) identity { return identity{d.name, d.test} }
	return unmatched(before, after, key), unmatched(after, before, key)
}

// unmatched returns the items that are left when each of the others has cancelled one with its key.
func unmatched[T any, K comparable](items, others []T, key func(T) K) []T {
	counts := map[K]int{}
	for _, other := range others {
		counts[key(other)]++
	}
	var left []T
	for _, item := range items {
		if k := key(item); counts[k] > 0 {
			counts[k]--
		} else {
			left = append(left, item)
		}
	}
	return left
}
