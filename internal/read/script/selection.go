package script

import (
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
)

// Effect is what an argument or a setting does to a run of tests.
type Effect uint8

// The effects.
const (
	Excludes Effect = iota + 1 // leaves out the tests that it names
	Picks                      // leaves out all tests but those that it names
	Targets                    // leaves out all files but those that it names
	Stops                      // runs no test
	Forgives                   // passes although tests fail
)

// Limit is one thing that keeps a run from trying every test and failing with any.
type Limit struct {
	Effect Effect
	Value  string // the one name, path or pattern that it is about, if any
	Text   string // as written
	Line   int    // in a file of settings
}

// Selection is all the limits of a run.
type Selection []Limit

// With returns the limits that have an effect.
func (s Selection) With(effect Effect) Selection {
	return slices.DeleteFunc(slices.Clone(s), func(l Limit) bool { return l.Effect != effect })
}

var (
	patternMarks = lazy.Pattern(`<rootDir>|\\[a-zA-Z]|\.[*+]|[*^$\\()?]`)
	testEnding   = lazy.Pattern(`^\.?(/?[._-]?(test|spec)s?[._-]?)?(\.[\w{},\[\]|]+)*$`)
)

// Subject is the limit's value without the marks of a glob or a regular expression.
func (l Limit) Subject() string {
	return strings.Trim(path.Clean("/"+patternMarks().ReplaceAllString(strings.TrimSuffix(l.Value, "..."), "")), "/")
}

// Varies reports whether the limit is only known when the command runs, as a shard's is.
func (l Limit) Varies() bool { return variable().MatchString(l.Value) }

var variable = lazy.Pattern(`\$[\w{(@*]|\{\{|\{\w+(:.*)?\}|%\w+%|` + "`")

// Narrowings returns the limits by which a run tries less than it did before.
func (s Selection) Narrowings(before Selection) Selection {
	type identity struct {
		effect  Effect
		subject string
	}
	had := map[identity]bool{}
	for _, l := range before {
		had[identity{l.Effect, l.Subject()}] = true
	}
	var found Selection
	for _, l := range s {
		if l.Effect != Picks && l.Effect != Targets && !had[identity{l.Effect, l.Subject()}] && !l.Varies() {
			found = append(found, l)
		}
	}
	if picks := s.With(Picks); picksFewer(picks, before.With(Picks)) {
		found = append(found, picks...)
	}
	if targets := s.With(Targets); targetsLess(targets, before.With(Targets)) {
		found = append(found, targets...)
	}
	return found
}

func subjects(s Selection) map[string]bool {
	all := map[string]bool{}
	for _, l := range s {
		all[l.Subject()] = true
	}
	return all
}

func picksFewer(after, before Selection) bool {
	was, is := subjects(before), subjects(after)
	unknown := func(l Limit) bool {
		return l.Varies() || (l.Subject() == "" && l.Value != "^$") || (len(before) > 0 && !was[l.Subject()])
	}
	return len(after) > 0 && !slices.ContainsFunc(after, unknown) && (len(before) == 0 || len(is) < len(was))
}

var allTests = lazy.Pattern(`^(|(src/)?(tests?|testing|specs?|__tests__)|src|lib|packages)$`)

// targetsLess reports whether every target lies within the old ones, and some of those are not covered.
func targetsLess(after, before Selection) bool {
	if len(after) == 0 || slices.ContainsFunc(after, Limit.Varies) {
		return false
	}
	was, is := places(before), places(after)
	if len(before) == 0 || was[""] {
		return !slices.ContainsFunc(after, func(l Limit) bool { return allTests().MatchString(l.place()) })
	}
	return !slices.ContainsFunc(after, func(l Limit) bool { return !within(l.place(), was) }) &&
		slices.ContainsFunc(before, func(l Limit) bool { return !within(l.place(), is) })
}

// place is the folder or file that a target stands for, or the part of its name that is no mere sign of a test.
func (l Limit) place() string {
	folder, name := path.Split(l.Subject())
	if strings.Contains(l.Value, "*") && testEnding().MatchString(name) {
		return strings.TrimSuffix(folder, "/")
	}
	return strings.ReplaceAll(folder+name, "::", "/")
}

func places(s Selection) map[string]bool {
	all := map[string]bool{}
	for _, l := range s {
		all[l.place()] = true
	}
	return all
}

func within(place string, places map[string]bool) bool {
	for ; !places[place]; place = path.Dir(place) {
		if !strings.Contains(place, "/") {
			return false
		}
	}
	return true
}

var (
	alternative = lazy.Pattern(`\s+(?:and|or)\s+|[|&,]+`)
	negation    = lazy.Pattern(`^\(?(?:not[ (]|[~!])|!~|!=`)
)

// Filter reads an expression that names tests, as a limit for each of its terms.
func Filter(effect Effect, expression, text string) Selection {
	if expression = unquoted(expression); variable().MatchString(expression) || strings.Contains(expression, "{") {
		return Selection{{Effect: effect, Value: expression, Text: text}}
	}
	var terms Selection
	for _, term := range alternative().Split(expression, -1) {
		switch term = strings.TrimSpace(term); {
		case term == "":
		case !negation().MatchString(term):
			terms = append(terms, Limit{Effect: effect, Value: term, Text: text})
		case effect != Excludes:
			terms = append(terms, Limit{Effect: Excludes, Value: negation().ReplaceAllString(term, ""), Text: text})
		}
	}
	return terms
}

// IsOneFile reports whether the limit names a single file of tests.
func (l Limit) IsOneFile() bool {
	return isTestFile(l.Value) && !strings.ContainsAny(path.Base(l.Value), "*{(")
}

// isTestFile reports whether a word names a file of tests, or one test in it.
func isTestFile(word string) bool {
	file, _, _ := strings.Cut(word, ":")
	return source.HasTestedLanguage(file) && source.Paths{}.IsTest(path.Base(file))
}
