package script

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// runner is a program that runs tests, with the flags that limit it. Each list is parted by spaces.
type runner struct {
	name string
	// command matches a command up to its arguments.
	command         func() *regexp.Regexp
	excludes, picks string // take a value
	stops, forgives string
	// operand is what a word that is no flag does: Targets, Picks or nothing.
	operand Effect
	// verbs are the words that are no operands.
	verbs string
}

const (
	nodeExcludes = "--testPathIgnorePatterns --modulePathIgnorePatterns --ignoreProjects --exclude --ignore --grep-invert --test-skip-pattern --path-ignore-patterns"
	nodePicks    = "-t --testNamePattern --testPathPattern --testPathPatterns --grep -g --fgrep --test-name-pattern --spec"
	nodeStops    = "--listTests --list --dry-run --showConfig list"
	pyExcludes   = "--ignore --ignore-glob --deselect"
	pyStops      = "--collect-only --collectonly --co --setup-only --setup-plan --fixtures"
	// switches are flags that take no value, in whichever runner has them.
	switches = " -- -v -vv -vvv -q -qq -x -s -ra -rA -race -short -cover -json -failfast --verbose --quiet --all --workspace --locked --frozen --offline" +
		" --release --all-features --all-targets --lib --tests --coverage --ci --run --runInBand --silent --passWithNoTests --bail --exit --recursive --nocapture "
)

var runners = sync.OnceValue(func() []runner {
	starts := func(expr string) func() *regexp.Regexp { return lazy.Pattern(`(?:^|[ /])(?:` + expr + `)(?: |$)`) }
	return []runner{
		{name: "pytest", command: starts(`pytest|py\.test`), excludes: pyExcludes, picks: "-k -m", stops: pyStops, forgives: "--suppress-tests-failed-exit-code", operand: Targets},
		{name: "unittest", command: starts(`-m unittest|manage\.py test`), excludes: "--exclude-tag", picks: "-k --tag", operand: Targets, verbs: "discover"},
		{name: "tox", command: starts(`[tn]ox|hatch test`), excludes: pyExcludes, picks: "-k", stops: pyStops + " --notest --install-only"},
		{name: "go", command: starts(`go test|gotest|gotestsum|ginkgo`), excludes: "-skip --skip -test.skip --skip-package --skip-file", picks: "-run --run -test.run --focus --label-filter",
			stops: "-list -c -n --dry-run", operand: Targets, verbs: "run"},
		{name: "cargo", command: starts(`cargo(?: \+\S+)? (?:test|nextest run|llvm-cov|tarpaulin)`), excludes: "--skip --exclude", picks: "-E --filterset --filter-expr --test",
			stops: "--no-run --list", forgives: "--ignore-run-fail", operand: Picks, verbs: "nextest test report clean"},
		{name: "jest", command: starts(`jest|vitest|mocha|ava|jasmine|(?:playwright|bun|deno) test|cypress run|node (?:\S+ )*--test`), excludes: nodeExcludes, picks: nodePicks,
			stops: nodeStops, forgives: "--pass-on-failing-test-suite --testFailureExitCode=0", operand: Targets, verbs: "run watch"},
		{name: "maven", command: starts(`mvnw?`), excludes: "-DexcludedGroups -Dsurefire.excludes", picks: "-Dtest -Dit.test -Dgroups",
			stops: "-DskipTests -Dmaven.test.skip -DskipITs", forgives: "-Dmaven.test.failure.ignore -DtestFailureIgnore -fn --fail-never"},
		{name: "gradle", command: starts(`gradlew?`), excludes: "-x --exclude-task", picks: "--tests", stops: "--dry-run -m --test-dry-run"},
		{name: "rspec", command: starts(`rspec|cucumber`), excludes: "--exclude-pattern", picks: "--tag -t --tags --example -e --pattern -P", stops: "--dry-run",
			forgives: "--failure-exit-code=0", operand: Targets},
		{name: "rake", command: starts(`rake|rails test`), excludes: "--exclude", picks: "TEST SPEC TESTOPTS N --name -n", stops: "--dry-run"},
		{name: "dotnet", command: starts(`dotnet test`), picks: "--filter", stops: "--list-tests -t"},
		{name: "make", command: starts(`make`), stops: "-n --dry-run --just-print", forgives: "-i --ignore-errors"},
		{name: "npm", command: starts(`npm|pnpm|yarn|bun`), excludes: nodeExcludes, picks: nodePicks, stops: nodeStops},
	}
})

// Runner names the family of the program that a test command starts, or is empty.
func (c Command) Runner() string {
	r, _ := c.runner()
	return r.name
}

func (c Command) runner() (_ runner, arguments []string) {
	text := c.spelledOut()
	for _, r := range runners() {
		if at := r.command().FindStringIndex(text); at != nil {
			length := 0
			for i, word := range c.Words {
				if i == 0 {
					word = programOf(word)
				}
				if length += len(word) + 1; length >= at[1] {
					return r, c.Words[i+1:]
				}
			}
		}
	}
	return runner{}, c.Words[1:]
}

// Selection returns what limits a test command.
func (c Command) Selection() Selection {
	r, arguments := c.runner()
	return r.read(slices.Concat(arguments, c.implied))
}

// Arguments returns what limits a runner, by its name, that is given these words.
func Arguments(name string, words []string) Selection {
	i := slices.IndexFunc(runners(), func(r runner) bool { return r.name == name })
	return runners()[i].read(words)
}

func among(list, word string) bool { return word != "" && strings.Contains(" "+list+" ", " "+word+" ") }

func (r runner) read(words []string) Selection {
	var limits Selection
	for i := 0; i < len(words); i++ {
		word, text := words[i], words[i]
		flag, value, joined := strings.Cut(word, "=")
		takesValue := among(r.excludes, flag) || among(r.picks, flag)
		if takesValue && !joined && i+1 < len(words) {
			i++
			value, text = words[i], word+" "+quotedIfNeeded(words[i])
		}
		switch {
		case r.name == "gradle" && among(r.excludes, flag) && !strings.Contains(strings.ToLower(value), "test") && value != "check":
		case among(r.excludes, flag):
			limits = append(limits, Filter(Excludes, value, text)...)
		case among(r.picks, flag):
			limits = append(limits, Filter(Picks, value, text)...)
		case among(r.stops, flag) && value != "false":
			limits = append(limits, Limit{Effect: Stops, Text: text})
		case among(r.forgives, word), among(r.forgives, flag) && value != "false":
			limits = append(limits, Limit{Effect: Forgives, Text: text})
		case strings.HasPrefix(word, "-"), joined, among(r.verbs, word):
		case isTestFile(word):
			limits = append(limits, Limit{Effect: Targets, Value: word, Text: word})
		case r.operand != 0 && (i == 0 || !mayTakeValue(words[i-1]) || strings.HasSuffix(word, "/...")):
			limits = append(limits, Limit{Effect: r.operand, Value: word, Text: word})
		}
	}
	return limits
}

func mayTakeValue(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && !strings.HasPrefix(word, "--no-") && !among(switches, word)
}

func quotedIfNeeded(word string) string {
	if strings.ContainsAny(word, " |&") {
		return "'" + word + "'"
	}
	return word
}
