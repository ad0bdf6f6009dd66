// Package settings reads the files that configure tools: test runners, git, package managers.
package settings

import (
	"regexp"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
)

// retrySetting is how a test runner is told to retry, and in which files.
type retrySetting struct {
	file, setting func() *regexp.Regexp
}

var retrySettings = sync.OnceValue(func() []retrySetting {
	in := func(file, setting string) retrySetting {
		return retrySetting{lazy.Pattern(`(^|/)(` + file + `)$`), lazy.Pattern(setting)}
	}
	const commands = `[^/]*\.(ya?ml|sh|bash|ps1|mk|toml|ini|cfg)|(GNUm|M|m)akefile|[Jj]ustfile|Jenkinsfile|Dockerfile|Rakefile|package\.json|(nox|fab)file\.py|\.bazelrc|\.rspec`
	return []retrySetting{
		in(commands, `--(reruns|force-flaky|rerun-fails|(ginkgo\.)?flake-attempts|flaky_test_attempts)([= "',]|$)|\b(NEXTEST_RETRIES|RSPEC_RETRY_RETRY_COUNT)\b|\brerunFailingTestsCount=`),
		in(commands, `\b(playwright test|vitest|mocha|nextest run|cucumber(-js)?|bun test|(npm|pnpm|yarn)( run)? test\S*) [^|&;]*--retr(y|ies)\b`),
		in(commands, `(addopts\s*=|(^|[:=&;]|-m|run)\s*pytest )[^|&;]*--retries\b`),
		in(`mocha\.opts`, `--retries\b`),
		in(`(playwright|vitest|cypress|wdio|jest)[^/]*\.(conf|config|workspace)[^/]*|cypress\.json|\.mocharc[^/]*|cucumber\.\w+|bunfig\.toml`,
			`\b(retry|retries|specFileRetries|runMode)["']?\s*[:=]\s*([^{\s=]|\{\s*\S)|\bretryTimes\b`),
		in(`package\.json`, `"retries"\s*:\s*\d`),
		in(`vite\.config\.[^/]*`, `(^|\btest:.*)\s*\bretry\s*:`),
		in(`[^/]*(jest|[sS]etup)[^/]*\.[cm]?[jt]sx?`, `\bjest\.retryTimes\b`),
		in(`\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml`, `^\s*reruns\s*=`),
		in(`nextest\.toml`, `^\s*retries\s*=`),
		in(`pom\.xml`, `<(\w+\.)?rerunFailingTestsCount>`),
		in(`[^/]*\.gradle(\.kts)?`, `^\s*(retry\s*[{.]\s*)?maxRetries\b`),
	}
})

// retriesIn returns how many retries a line of a file sets up for a test runner.
func retriesIn(file, line string, settings []*regexp.Regexp) int {
	if lower := strings.ToLower(line); !strings.Contains(lower, "retr") && !strings.Contains(lower, "rerun") &&
		!strings.Contains(lower, "runmode") && !strings.Contains(lower, "flak") {
		return 0
	}
	line = source.OtherCount().ReplaceAllString(source.WithoutComment(file, line), "")
	for _, setting := range settings {
		if at := setting.FindStringIndex(line); at != nil {
			value, _, _ := strings.Cut(line[at[1]-1:], " -")
			return source.RetryCount(strings.TrimLeft(value, `"', `))
		}
	}
	return 0
}

// Retries returns what counts the retries that a line of the file sets up, or nil if no line of it could.
func Retries(file string) func(line string) int {
	var settings []*regexp.Regexp
	for _, s := range retrySettings() {
		if s.file().MatchString(file) {
			settings = append(settings, s.setting())
		}
	}
	if settings == nil {
		return nil
	}
	return func(line string) int { return retriesIn(file, line, settings) }
}
