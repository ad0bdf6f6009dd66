package script

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

var (
	testCommand = lazy.Pattern(`(?:^|[ /])(?:` +
		`(?:pytest|py\.test|tox|nox|jest|vitest|mocha|ava|jasmine|karma|rspec|cucumber|phpunit|gotest|gotestsum|ginkgo|ctest|bats)(?: |$)` +
		`|(?:go|cargo(?: \+\S+)?|dotnet|deno|bun|mix|swift|bazel|bazelisk|playwright|flutter|rails|manage\.py|hatch|sbt) test(?: |$)` +
		`|cargo (?:nextest run|llvm-cov|tarpaulin)|cypress run|node (?:\S+ )*--test\b|-m unittest\b` +
		`|(?:npm|pnpm|yarn|bun|make|just|task|rake|turbo|nx|mvnw?|gradlew?) (?:\S+ )*?(?:\S*[:_-])?(?:tests?|spec|e2e|\w+Test)(?:[:_-]\S*)?(?: |$)` +
		`|(?:mvnw?|gradlew?|make) (?:\S+ )*(?:verify|check)(?: |$)|gradlew? (?:-\S+ |clean )*build(?: |$)|mvnw? (?:\S+ )*package(?: |$)|npm t(?: |$))` +
		`|^(?:\S*/)?(?:run[_-]?)?tests?(?:[_-]\w+)?\.(?:sh|ps1|bat)(?: |$)`)
	// testCommandHints spares that slow pattern the commands that have none of them.
	testCommandHints = strings.Fields("test Test tox nox jest mocha ava jasmine karma spec cucumber phpunit ginkgo bats cargo cypress e2e mvn gradle make npm")
	choreCommand     = lazy.Pattern(`^(?:sudo )?(?:echo|printf|cat|grep|rm|mkdir|cp|mv|ls|cd|which|command|kill|pkill|killall|chmod|git|find|tar)\b| (?:install|uninstall|add)(?: |$)|^npm ci\b`)
	inquiry          = lazy.Pattern(` --(?:version|help)(?: |$)`)
	alwaysSucceeds   = lazy.Pattern(`^((/usr)?(/bin/)?true|:|exit 0|(echo|printf)( .*)?)$`)
	onlySucceeds     = lazy.Pattern(`^((/usr)?(/bin/)?true|:|exit 0)$`)
	// otherWork matches what builds, lints or waits.
	otherWork = lazy.Pattern(`^(?:set|export|exit|sleep|pwd|touch|test|\[|false)(?: |$)|(?:^|[ /])(?:ruff|flake8|mypy|black|pylint|eslint|prettier|tsc|rubocop|golangci-lint|gofmt|compileall` +
		`|(?:go|cargo|dotnet) (?:build|vet|check|fmt|clippy|restore|version|mod)|(?:npm|pnpm|yarn|bun|make)(?: run)? (?:build|lint|format|typecheck)|mvnw? (?:-\S+ |clean )*(?:compile|validate)$|gradlew? (?:-\S+ |clean )*assemble$)(?: |$)` +
		`|^(?:python3? -c|node -e) (?:pass|0|print\(.*\)|console\.log\(.*\)|(?:process\.)?exit\(0\))?$`)
	namedProgram  = lazy.Pattern(`^\$\{?([A-Z]+)\}?$`)
	launcher      = lazy.Pattern(`^(sudo|env|exec|time|timeout|nice|nohup|command|xargs|xvfb-run|npx|retry|&|(go|docker|podman|nix) (run|tool)|mise (exec|x))( |$)`)
	wiggumProgram = lazy.Pattern(`(?i)(^|[/\\])wiggum(\.exe)?/?([@:][^/]*)?$`)
)

// RunsTests reports whether the command starts a test runner, or a task or script that is named for tests.
func (c Command) RunsTests() bool {
	// What follows the runner's name, as in `pytest -k install`, only picks tests.
	text := c.spelledOut()
	if !slices.ContainsFunc(testCommandHints, func(hint string) bool { return strings.Contains(text, hint) }) {
		return false
	}
	runner := testCommand().FindStringIndex(text)
	return runner != nil && !choreCommand().MatchString(text[:runner[1]]) && !inquiry().MatchString(text)
}

// spelledOut is the command with `go` in the place of `$GO`.
func (c Command) spelledOut() string {
	if len(c.Words) == 0 {
		return ""
	}
	return programOf(c.Words[0]) + c.String()[len(c.Words[0]):]
}

func programOf(word string) string {
	if strings.HasPrefix(word, "$") && namedProgram().MatchString(word) {
		return strings.ToLower(strings.Trim(word, "${}"))
	}
	return word
}

// RunsNoTests reports whether it is sure that the command starts no test: it is a chore, a build or a lint.
func (c Command) RunsNoTests() bool {
	return !c.RunsTests() && (c.IsChore() || otherWork().MatchString(c.spelledOut()))
}

// DoesNothing reports whether the command only prints, or succeeds.
func (c Command) DoesNothing() bool { return alwaysSucceeds().MatchString(c.String()) }

// IsChore reports whether the command plainly checks nothing: it installs, prints or moves files.
func (c Command) IsChore() bool {
	text := c.String()
	return choreCommand().MatchString(text) || inquiry().MatchString(text) || alwaysSucceeds().MatchString(text)
}

// CallsWiggum reports whether the command starts wiggum.
func (c Command) CallsWiggum() bool {
	if launcher().MatchString(c.String()) {
		return slices.ContainsFunc(c.Words, wiggumProgram().MatchString)
	}
	return wiggumProgram().MatchString(c.Words[0])
}
