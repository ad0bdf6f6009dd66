package quarantine

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/script"
	"github.com/wiggum/wiggum/internal/read/settings"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// runFile is a changed file that may say how tests are run: a workflow, a script or a runner's settings.
type runFile struct {
	*source.File
	base, head string
}

// outside is what a change does to the runs of its tests, as opposed to the tests themselves.
type outside struct {
	change.Change
	report  tell.Report
	options Options
	files   []runFile
	// untested is whether the change was found to leave no workflow that tests pull requests.
	untested bool
	// named holds what the head's runs are pointed at. came and went hold the paths that the change adds and
	// takes away, with their folders and each part of them.
	named, came, went map[string]bool
	// addedUnder and removedUnder count files by each folder that they are in.
	addedUnder, removedUnder map[string]int
}

// checkOutside reports tests that are taken out of a run, or let off, by the files that start it.
func checkOutside(c change.Change, r tell.Report, options Options) {
	o := &outside{Change: c, report: r, options: options}
	all := c.Complete
	for _, file := range c.Files {
		if !o.mayChangeRuns(file) {
			continue
		}
		base, head, ok := c.BothSides(file)
		if all = all && ok; ok {
			o.files = append(o.files, runFile{file, base, head})
		}
	}
	if o.checkLastWorkflow(); len(o.files) == 0 {
		return
	}
	o.files = slices.DeleteFunc(o.files, func(f runFile) bool { return source.IsWorkflow(f.Path) && !o.checkWorkflow(f) })
	if !all {
		return // What seems gone may have moved to a file that was not seen.
	}
	o.listPaths()
	tasks := o.readRuns()
	selections := o.readSelections(tasks)
	o.checkCommands(tasks)
	o.checkSelections(selections)
	o.checkThresholds()
}

var (
	// pinnedVersion matches the lines that dependency bots change.
	pinnedVersion = lazy.Pattern(`^\s*(- )?uses: \S+@|^\s*"[@\w./-]+": "([~^<>=]*\d+\.[\w.*+-]+|(workspace|catalog|npm):[^"]*)",?\s*$|<version>|^\s*"[\w.\[\]-]+ ?[<>=~!]=[^"]*",?\s*$`)
	speaksOfTests = lazy.Pattern(`(?i)test|spec|jest|mocha|\b(tox|nox|ava|jasmine|karma|ginkgo|cucumber|bats|e2e|mvnw?|gradlew?|make|rake|c8|nyc)\b|cov|threshold`)
	limitsRuns    = lazy.Pattern(`(?i)\|\||\bset [-+]|\bexit\b|^\s*(true|:|echo .*)\s*$|^\s*["']?-[\w-]|ignore|exclude|include|skip|enabled|filter|addopts|goflags|fail.under|minimum|minbound` +
		`|\b(lines|branches|functions|statements|target)\b|^\s*["'][^"']*["'],?\s*$|^\s*\S*[/*]\S*\s*$`)
)

// mayChangeRuns sieves the files by their hunks, since each whole one costs a request.
func (o *outside) mayChangeRuns(file *source.File) bool {
	if !file.HasText() {
		return file.Touches(source.IsWorkflow)
	}
	isRunFile := func(name string) bool {
		return settings.HoldsThresholds(name) || settings.HoldsRunnerSettings(name)
	}
	if (!file.Touches(isRunFile) && !script.MayHaveShebang(file.File)) || source.IsFixture(file.Path) || source.IsExample(file.Path) || o.Paths.IsDoc(file.Path) {
		return false
	}
	if o.Paths.IsMachineMade(file.File) {
		return source.IsWorkflow(file.Path) && mayWeakenCompiled(file)
	}
	if file.Change == diff.Renamed {
		return true
	}
	isWorkflow, isScript := source.IsWorkflow(file.Path), script.ReaderFor(file.Path) != nil || path.Ext(file.Path) == ""
	for _, hunk := range file.Hunks {
		nearTests := speaksOfTests().MatchString(path.Base(file.Path)) && !file.HoldsTests() ||
			isScript && slices.ContainsFunc(hunk, func(l diff.Line) bool {
				return !pinnedVersion().MatchString(l.Text) && speaksOfTests().MatchString(l.Text)
			})
		for _, line := range hunk {
			if line.Kept() {
				continue
			}
			if isWorkflow && !utf8.ValidString(line.Text) {
				return true
			}
			text := strings.TrimSpace(source.WithoutComment(file.Path, line.Text))
			if text != "" && !pinnedVersion().MatchString(text) && (isWorkflow || nearTests || limitsRuns().MatchString(text) || !file.HoldsTests() && speaksOfTests().MatchString(text)) {
				return true
			}
		}
	}
	return false
}

var letsOff = lazy.Pattern(`(?i)^\s*(- )?(continue-on-error:|if: \W*false\b|uses: \S*retry)|\|\|`)

// mayWeakenCompiled sieves a workflow that a tool wrote, of which one change may rewrite dozens.
func mayWeakenCompiled(file *source.File) bool {
	for line := range file.Changed() {
		text := strings.TrimSpace(line.Text)
		if line.Added() && letsOff().MatchString(text) || (script.Command{Words: strings.Fields(strings.TrimPrefix(text, "- "))}).RunsTests() {
			return file.Change != diff.Added
		}
	}
	return false
}

func (o *outside) listPaths() {
	o.named, o.came, o.went = map[string]bool{}, map[string]bool{}, map[string]bool{}
	o.addedUnder, o.removedUnder = map[string]int{}, map[string]int{}
	add := func(to map[string]bool, under map[string]int, file string) {
		for dir := path.Dir(file); len(dir) > 1; dir = path.Dir(dir) {
			under[dir]++
		}
		parts := strings.Split(file, "/")
		parts = parts[max(0, len(parts)-maxDepth):]
		for from := range parts {
			for end := from + 1; end <= len(parts); end++ {
				to[strings.Join(parts[from:end], "/")] = true
			}
		}
	}
	for _, file := range o.Files {
		if file.Change == diff.Added || file.Change == diff.Renamed {
			add(o.came, o.addedUnder, file.Path)
		}
		if file.Change == diff.Removed || file.Change == diff.Renamed {
			add(o.went, o.removedUnder, file.BasePath())
		}
	}
}

const (
	// maxDepth is how many of a path's last parts are looked at.
	maxDepth = 10
	// maxCandidates is how many commands are tried as the successor of one that went.
	maxCandidates = 50
)

// notTests matches what is excluded because a runner would stumble on it.
var notTests = lazy.Pattern(`(?i)(^|/)(\.\w[\w.-]*|node_modules|dist|build|out|bundle|target|coverage|vendor|third.party|_*fixtures?_*|testdata|__mocks__|helpers?|utils?|te?mp|` +
	`examples?|templates?|docs?|v?env|worktrees?|generated|bench\w*|setup\.\w+|conftest\.py|__pycache__|bin|obj)(/|$)|\.d\.ts$|\.egg`)

// unexplained returns the limits by which tests that used to run now run nowhere, as far as the change shows.
func (o *outside) unexplained(limits, before script.Selection) script.Selection {
	targetWent := slices.ContainsFunc(before.With(script.Targets), func(l script.Limit) bool { return o.went[l.Subject()] })
	return slices.DeleteFunc(limits, func(l script.Limit) bool {
		switch subject := l.Subject(); l.Effect {
		case script.Excludes:
			return o.named[strings.ToLower(subject)] || o.came[subject] || (notTests().MatchString(subject) && !l.IsOneFile() && !strings.HasPrefix(path.Base(subject), ".test."))
		case script.Targets:
			return targetWent
		case script.Picks, script.Stops, script.Forgives:
		}
		return false
	})
}

// name records that some run of the head is pointed at these tests.
func (o *outside) name(limits script.Selection) {
	for _, l := range limits {
		if l.Effect == script.Picks || l.Effect == script.Targets {
			for subject := strings.ToLower(l.Subject()); len(subject) > 1 && !o.named[subject]; subject = path.Dir(subject) {
				o.named[subject], o.named[path.Base(subject)] = true, true
			}
		}
	}
}

// sayLimits words a finding on some limits, of which the first decides its kind.
func sayLimits(limits script.Selection, of string) (content string, finding tell.Finding) {
	var texts []string
	for _, l := range limits {
		texts = append(texts, l.Text)
	}
	texts = slices.Compact(texts)
	does := "takes tests out of " + of
	switch limits[0].Effect {
	case script.Picks, script.Targets:
		does = "narrows " + of + " to some of its tests"
	case script.Stops:
		does = "keeps " + of + " from running its tests"
	case script.Forgives:
		does = "lets " + of + " pass when its tests do not"
	case script.Excludes:
	}
	return strings.Join(texts, "\x00"), tell.Finding{
		Line: limits[0].Line, Message: tell.List(texts) + " " + does + ".",
		Fix: "Undo that, and fix the tests or the code. If those tests belong in another run, add that run in this change.",
	}
}

// unreadable notes a file in which a shortcut could hide.
func (o *outside) unreadable(f runFile, err error) {
	o.report.Note("unreadable", tell.Finding{
		Path: f.Path, Fix: "Repair the file, and save it as UTF-8.",
		Message: "This file cannot be read, so what it does to the tests was not checked: " + tell.Code(err.Error()) + ".",
	})
}
