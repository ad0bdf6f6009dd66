package script

import (
	"slices"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

var (
	testCommand = lazy.Pattern(`(?:^|[ /])(?:` +
		`(?:pytest|py\.test|tox|nox|jest|vitest|mocha|ava|jasmine|karma|rspec|cucumber|phpunit|gotestsum|ginkgo|ctest|bats)(?: |$)` +
		`|(?:go|cargo(?: \+\S+)?|dotnet|deno|bun|mix|swift|bazel|bazelisk|playwright|flutter|rails|manage\.py|hatch|sbt) test(?: |$)` +
		`|cargo (?:nextest run|llvm-cov|tarpaulin)|cypress run|node (?:\S+ )*--test\b|-m unittest\b` +
		`|(?:npm|pnpm|yarn|bun|make|just|task|rake|turbo|nx|mvnw?|gradlew?) (?:\S+ )*?(?:\S*[:_-])?(?:tests?|spec|e2e|\w+Test)(?:[:_-]\S*)?(?: |$)` +
		`|(?:mvnw?|gradlew?|make) (?:\S+ )*(?:verify|check)(?: |$)|gradlew? (?:-\S+ |clean )*build$|npm t(?: |$))` +
		`|^(?:\S*/)?(?:run[_-]?)?tests?(?:[_-]\w+)?\.(?:sh|ps1|bat)(?: |$)`)
	choreCommand   = lazy.Pattern(`^(?:sudo )?(?:echo|printf|cat|grep|rm|mkdir|cp|mv|ls|cd|which|command|kill|pkill|killall|chmod|git|find|tar)\b| (?:install|uninstall|add)(?: |$)|^npm ci\b`)
	inquiry        = lazy.Pattern(` --(?:version|help)(?: |$)`)
	alwaysSucceeds = lazy.Pattern(`^((/usr)?(/bin/)?true|:|exit 0|(echo|printf)( .*)?)$`)
	launcher       = lazy.Pattern(`^(sudo|env|exec|time|timeout|nice|nohup|command|xargs|xvfb-run|npx|retry|&|(go|docker|podman|nix) (run|tool)|mise (exec|x))( |$)`)
	wiggumProgram  = lazy.Pattern(`(?i)(^|[/\\])wiggum(\.exe)?/?([@:][^/]*)?$`)
)

// RunsTests reports whether the command starts a test runner, or a task or script that is named for tests.
func (c Command) RunsTests() bool {
	// What follows the runner's name, as in `pytest -k install`, only picks tests.
	runner := testCommand().FindStringIndex(c.String())
	return runner != nil && !choreCommand().MatchString(c.String()[:runner[1]]) && !inquiry().MatchString(c.String())
}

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
