package settings

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/script"
	"github.com/wiggum/wiggum/internal/read/source"
)

// runnerSetting is a setting by which a runner can be made to try fewer tests.
type runnerSetting struct {
	files fileNames
	key   func() *regexp.Regexp
	// group is shared by the settings that replace one another, as when they move to another file.
	group string
	read  func([]entry) script.Selection
}

const (
	pytestFiles  = "{,.}pytest.{ini,toml} tox.ini setup.cfg pyproject.toml"
	pytestKey    = `(^|[.:])pytest\.(ini_options\.)?`
	jestFiles    = "jest*.{config*,json}"
	vitestFiles  = "vite*.{config,workspace}*"
	browserFiles = "{playwright,cypress,wdio,karma,ava}*.conf{,ig}.* cypress.json jasmine.json"
	gradleFiles  = "*.gradle{,.kts}"
	gradleTest   = `(^|\.)\w*test\.(\w+\.)?`
	dotnetFiles  = "*.{csproj,props,runsettings}"
	surefireKey  = `(surefire|failsafe)-plugin\.(executions\.execution\.)?configuration\.`
)

// fileNames holds globs for the end of a path, parted by spaces. Each changed file is tried, and a glob need not be compiled.
type fileNames string

func (n fileNames) match(file string) bool {
	for pattern := range strings.FieldsSeq(string(n)) {
		name := path.Base(file)
		if strings.Contains(pattern, "/") {
			pattern, name = "**/"+pattern, file
		}
		if doublestar.MatchUnvalidated(pattern, name) {
			return true
		}
	}
	return false
}

var runnerSettings = sync.OnceValue(func() []runnerSetting {
	var all []runnerSetting
	in := func(group, file, key string, read func([]entry) script.Selection) {
		all = append(all, runnerSetting{fileNames(file), lazy.Pattern(`(` + key + `)$`), group, read})
	}
	excludes, targets, picks := each(script.Excludes), each(script.Targets), each(script.Picks)
	stops, stopsIfFalse, forgives := when("true", script.Stops), when("false", script.Stops), when("true", script.Forgives)

	in("pytest", pytestFiles, pytestKey+`addopts`, arguments("pytest"))
	in("pytest", pytestFiles, pytestKey+`norecursedirs`, eachWord(script.Excludes))
	in("testpaths", pytestFiles, pytestKey+`testpaths`, eachWord(script.Targets))
	in("python_files", pytestFiles, pytestKey+`python_files`, eachWord(script.Targets))
	in("pytest", "conftest.py", `^collect_ignore(_glob)?(\.(append|extend|list|str))*`, excludes)
	in("tox", "tox.{ini,toml} setup.cfg pyproject.toml", `(^testenv|env_run_base)\.ignore_outcome`, forgives)

	in("node", jestFiles+" package.json", `(^|\.)(test|module)pathignorepatterns`, excludes)
	in("node files", jestFiles+" package.json", `(^|\.)test(match|regex)`, targets)
	in("node roots", jestFiles+" package.json", `(^|\.)roots`, targets)
	in("node", jestFiles+" "+vitestFiles+" package.json", `(^|\.)testnamepattern`, picks)
	in("node", vitestFiles, `(^|\.)test\.exclude`, excludes)
	in("node files", vitestFiles, `(^|\.)test\.include`, targets)
	in("node", ".mocharc{,.*}", `(^|\.)(ignore|exclude)`, excludes)
	in("node files", ".mocharc{,.*}", `(^|\.)spec`, targets)
	in("node", ".mocharc{,.*}", `(^|\.)f?grep`, picks)
	in("node", "package.json", `^mocha\.(ignore|exclude)`, excludes)
	in("node files", "package.json", `^(mocha\.spec|ava\.files)`, targets)
	in("node", "mocha.opts", `^`, arguments("jest"))
	in("node", browserFiles, `(^|\.)(testignore|grepinvert|excludespecpattern)`, excludes)
	in("node files", browserFiles, `(^|\.)(testmatch|specpattern|spec_files)`, targets)
	in("node", "deno.json{,c}", `^test\.exclude`, excludes)

	in("cargo", "Cargo.toml", `^(package\.autotests|lib\.test|test\.test)`, stopsIfFalse)
	in("cargo", "nextest.toml", `^profile\.\w+\.default-filter`, picks)

	in("maven", "pom.xml", `^project\.properties\.(skiptests|skipits|maven\.test\.skip(\.exec)?)|`+surefireKey+`skip(tests|its|exec)?`, stops)
	in("maven", "pom.xml", `^project\.properties\.maven\.test\.failure\.ignore|`+surefireKey+`testfailureignore`, forgives)
	in("maven", "pom.xml", surefireKey+`(excludes\.exclude|excludedgroups)`, excludes)
	in("maven", "pom.xml", surefireKey+`(test|groups)`, picks)
	in("maven files", "pom.xml", surefireKey+`includes\.include`, targets)
	in("maven", ".mvn/maven.config", `^`, arguments("maven"))
	in("gradle", gradleFiles, gradleTest+`((is)?enabled|onlyif)`, stopsIfFalse)
	in("gradle", gradleFiles, gradleTest+`ignorefailures`, forgives)
	in("gradle", gradleFiles, gradleTest+`exclude(testsmatching|tags|categories|groups)?`, excludes)
	in("gradle", gradleFiles, gradleTest+`include(testsmatching|tags|categories|groups)`, picks)

	in("rspec", ".rspec", `^`, arguments("rspec"))
	in("rspec", "{spec,rails}_helper.rb", `\.(filter_run_excluding(\.\w+)?|exclude_pattern)`, excludes)
	in("rake", "Rakefile *.rake", `\.(test_files\.[\w./*]*exclude|exclude_pattern)`, excludes)
	in("rake files", "Rakefile *.rake", `\.(pattern|test_files(\.filelist|\.dir)?)`, targets)

	in("dotnet", dotnetFiles, `\.istestproject`, stopsIfFalse)
	in("dotnet", dotnetFiles, `\.(vstest)?testcasefilter`, picks)
	in("dotnet", "*Test{,s}.csproj", `\.compile\.remove`, excludes)

	in("variables", ".github/workflows/*.y{,a}ml", `env\.pytest_addopts`, arguments("pytest"))
	in("variables", ".github/workflows/*.y{,a}ml", `env\.goflags`, arguments("go"))
	return all
})

func (e entry) name() string { return e.key[strings.LastIndex(e.key, ".")+1:] }

// each reads every entry as a pattern or an expression.
func each(effect script.Effect) func([]entry) script.Selection {
	return func(entries []entry) (limits script.Selection) {
		for _, e := range entries {
			if e.value == "true" { // as in `slow: true`
				e.value = e.name()
			}
			terms := script.Filter(effect, e.value, e.value)
			if effect == script.Targets && !strings.HasPrefix(e.value, "!") {
				terms = script.Selection{{Effect: effect, Value: e.value, Text: e.value}}
			}
			for _, term := range terms {
				term.Line = e.line
				limits = append(limits, term)
			}
		}
		return limits
	}
}

func words(entries []entry) (split []entry) {
	for _, e := range entries {
		for _, word := range script.Split(e.value) {
			split = append(split, entry{e.key, word, e.line})
		}
	}
	return split
}

func eachWord(effect script.Effect) func([]entry) script.Selection {
	return func(entries []entry) script.Selection { return each(effect)(words(entries)) }
}

// when reads a switch.
func when(value string, effect script.Effect) func([]entry) script.Selection {
	return func(entries []entry) (limits script.Selection) {
		for _, e := range entries {
			if strings.EqualFold(e.value, value) {
				limits = append(limits, script.Limit{Effect: effect, Value: e.name(), Text: e.name() + " = " + e.value, Line: e.line})
			}
		}
		return limits
	}
}

// arguments reads entries as a runner's command line.
func arguments(runner string) func([]entry) script.Selection {
	return func(entries []entry) script.Selection {
		var all []string
		lines := map[string]int{}
		for _, e := range entries {
			split := []string{e.value} // In a list, an item may be one argument with spaces in it.
			if strings.HasPrefix(e.value, "-") || len(all) == 0 || strings.Contains(e.value, " -") {
				split = script.Split(e.value)
			}
			for _, word := range split {
				all, lines[word] = append(all, word), e.line
			}
		}
		limits := script.Arguments(runner, slices.DeleteFunc(all, func(word string) bool { return strings.TrimSpace(word) == "" }))
		for i, limit := range limits {
			for _, word := range script.Split(limit.Text) {
				limits[i].Line = lines[word]
			}
		}
		return limits
	}
}

// HoldsRunnerSettings reports whether a file of this name can limit a run of tests.
func HoldsRunnerSettings(file string) bool {
	return slices.ContainsFunc(runnerSettings(), func(s runnerSetting) bool { return s.files.match(file) })
}

var variantName = lazy.Pattern(`(^|/)((jest|vite|vitest|playwright|cypress)[.-][\w-]+\.config|\w+\.config\.[\w-]+)\.\w+$|\.ya?ml$|\.runsettings$|\.csproj$|\.rake$`)

// IsFoundByDefault reports whether a runner reads a new file of settings without being told to.
func IsFoundByDefault(file string) bool {
	return !variantName().MatchString(file) || strings.Contains(file, ".mocharc")
}

// conditional matches the key of a value that holds only sometimes.
var conditional = lazy.Pattern(`(^|\.)(if|else|unless|when|profiles)\.`)

// Selections returns what a file's settings limit every run of tests to, by groups of settings.
func Selections(file, text string) (map[string]script.Selection, error) {
	if source.IsWorkflow(file) && !strings.Contains(text, "PYTEST_ADDOPTS") && !strings.Contains(text, "GOFLAGS") {
		return nil, nil // A workflow may be long, and is costly to parse.
	}
	entries, err := entriesOf(file, text)
	entries = slices.DeleteFunc(entries, func(e entry) bool { return conditional().MatchString(e.key) })
	groups := map[string]script.Selection{}
	for _, s := range runnerSettings() {
		if s.files.match(file) {
			own := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !s.key().MatchString(e.key) })
			groups[s.group] = append(groups[s.group], s.read(own)...)
		}
	}
	return groups, err
}

var toxCommands = lazy.Pattern(`^(testenv[^.]*)\.commands$`)

// IsTox reports whether the file holds tox's commands.
func IsTox(file string) bool { return strings.HasSuffix("/"+file, "/tox.ini") }

// ToxTasks lists the environments of a tox.ini with their commands.
func ToxTasks(text string) []script.Task {
	var scripts []script.Script
	for _, e := range sectionEntries(strings.ReplaceAll(text, "\r\n", "\n"), false) {
		if found := toxCommands().FindStringSubmatch(e.key); found != nil {
			scripts = append(scripts, script.RecipeLine(e.value, e.line, found[1]))
		}
	}
	return script.Tasks(scripts)
}
