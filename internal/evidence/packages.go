package evidence

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/rules"
)

// CI in a repository of many packages often tests only those that changed. The others' tests are
// then absent, but have not vanished. Reports do not say what a package is, so this file infers it.

var (
	dottedName   = pattern(`^\w+(\.[\w$+]+)+`)
	pythonModule = pattern(`(^|\.)(test_\w*|\w+_test)$`)
	nameWord     = pattern(`[a-z][a-z0-9]+`)
	// commonWord matches what names no package, in a path to a test or to its report.
	commonWord = pattern(`^(_*tests?_*|specs?|src|lib|main|java|kotlin|target|build|out|output|junit|surefire|xml|json|` +
		`(test)?(results?|reports?)|shard|part|try|retry|attempt|artifacts?)$`)
)

// packageOf returns the Go package, folder or namespace of a test, if its report tells.
func (r *report) packageOf(c testCase) string {
	place := c.suite
	switch {
	case r.Format == formatGoTest:
	case len(c.file) > 0:
		place = c.file
	case len(place) == 0 && (r.Format == formatTRX || r.Format == formatNUnit):
		full := string(dottedName().Find(c.name))
		return parentName(parentName(full))
	}
	if string(place) != r.lastPlace { // Neighbours share theirs.
		r.lastPlace = string(place)
		r.lastPackage = r.lastPlace
		if r.Format != formatGoTest {
			r.lastPackage = packageAt(r.lastPlace)
		}
	}
	return r.lastPackage
}

func packageAt(place string) string {
	place = strings.ReplaceAll(place, `\`, "/")
	switch {
	case strings.Contains(place, " "):
		return ""
	case strings.Contains(place, "/") && path.Ext(place) != "":
		return path.Dir(place)
	case strings.Contains(place, "/"):
		return place
	case !strings.Contains(place, ".") || !dottedName().MatchString(place):
		return ""
	}
	if place = parentName(place); pythonModule().MatchString(place) { // A class was dropped, and its module is left.
		return parentName(place)
	}
	return place
}

func parentName(name string) string { return name[:max(0, strings.LastIndex(name, "."))] }

// tellingWords returns the words of a path or a name that could name a package.
func tellingWords(name string) []string {
	return slices.DeleteFunc(nameWord().FindAllString(strings.ToLower(name), -1), commonWord().MatchString)
}

// changedPackages says whether a diff touches a package, by the words that their paths share.
type changedPackages struct {
	runs    map[string]bool // each word of a changed path, and each two that follow each other
	folders map[string]bool // the words of each changed file's folder
	goRoot  bool            // a Go file at the root changed
}

func newChangedPackages(files []rules.File) changedPackages {
	c := changedPackages{runs: map[string]bool{}, folders: map[string]bool{}}
	for _, file := range files {
		for _, name := range []string{file.Path, file.OldPath} {
			words := tellingWords(strings.TrimSuffix(name, path.Ext(name)))
			for i, word := range words {
				c.runs[word], c.runs[strings.Join(words[i:min(i+2, len(words))], " ")] = true, true
			}
			c.folders[strings.Join(tellingWords(path.Dir(name)), " ")] = true
			c.goRoot = c.goRoot || path.Dir(name) == "." && path.Ext(name) == ".go"
		}
	}
	return c
}

// touch reports whether a changed path holds a package's last two words, or a changed folder is its ending.
func (c changedPackages) touch(words []string) bool {
	for i := range words {
		if c.folders[strings.Join(words[i:], " ")] {
			return true
		}
	}
	return c.runs[strings.Join(words[max(0, len(words)-2):], " ")]
}

// packageState is what became of a package of the base.
type packageState uint8

const (
	packageRan     packageState = iota // or nothing tells it from those that did
	packageChanged                     // it did not run, though the diff touches it
	packageUnrun
)

func (h *headTests) stateOf(pkg string) packageState {
	state, known := h.states[pkg]
	if known || h.packages[pkg] || len(h.packages) >= maxPackages || len(h.states) >= maxPackages {
		return state
	}
	isRoot := func() bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(h.packages)), func(ran string) bool { return strings.HasPrefix(ran, pkg+"/") })
	}
	switch words := tellingWords(pkg); {
	case len(words) == 0:
	case h.changed().touch(words), h.changed().goRoot && isRoot():
		state = packageChanged
	default:
		state = packageUnrun
	}
	h.states[pkg] = state
	return state
}

const maxPackages = 50_000

// absentReport is a report of the base of which no test is in the head's.
type absentReport struct {
	name    string
	missing missingTests
}

// unrunPackage names the package whose report this is, if the diff leaves it alone. That is the last
// word of its path that the paths of the reports that did run lack.
func (h *headTests) unrunPackage(report absentReport, wordsOfThoseRun map[string]bool) string {
	words := slices.DeleteFunc(reportWords(report.name), func(word string) bool { return wordsOfThoseRun[word] })
	if len(wordsOfThoseRun) == 0 || len(words) == 0 || h.changed().touch(words[len(words)-1:]) {
		return ""
	}
	return words[len(words)-1]
}

func reportWords(name string) []string {
	return tellingWords(strings.TrimSuffix(name, path.Ext(name)))
}

// isOfOneSuite reports whether a report is named for the class that it holds, as Surefire's and Gradle's are.
func isOfOneSuite(name string, tests names) bool {
	for _, test := range tests {
		if test.Suite == "" || !strings.Contains(path.Base(name), test.Suite) {
			return false
		}
	}
	return true
}
