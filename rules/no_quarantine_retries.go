package rules

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const retryFix = "Remove the retry, and fix what makes the test fail."

// retrySetting is how a test runner is told to retry, and in which files.
type retrySetting struct {
	file, setting *regexp.Regexp
}

var retrySettings = sync.OnceValue(func() []retrySetting {
	in := func(file, setting string) retrySetting {
		return retrySetting{regexp.MustCompile(`(^|/)(` + file + `)$`), regexp.MustCompile(setting)}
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

var commentedSetting = pattern(`^\s*(#|//|/?\*|;|<!--).*|\s(#|//) .*`)

// retriesIn returns how many retries a line of a file sets up for a test runner.
func retriesIn(line string, settings []*regexp.Regexp) int {
	if lower := strings.ToLower(line); !strings.Contains(lower, "retr") && !strings.Contains(lower, "rerun") &&
		!strings.Contains(lower, "runmode") && !strings.Contains(lower, "flak") {
		return 0
	}
	line = otherCount().ReplaceAllString(commentedSetting().ReplaceAllString(line, ""), "")
	for _, setting := range settings {
		if at := setting.FindStringIndex(line); at != nil {
			value, _, _ := strings.Cut(line[at[1]-1:], " -")
			return retryCount(strings.TrimLeft(value, `"', `))
		}
	}
	return 0
}

// checkRetrySettings reports retries added to a runner's configuration or command line.
// Those in the tests themselves are silencers.
func checkRetrySettings(p *pull, r *report) {
	type setting struct {
		path    string
		line    Line
		retries int
	}
	var added []setting
	var removed []int
	for _, file := range p.Files.Value {
		if fixturePath().MatchString(file.Path) || p.options.Paths.isDoc(file.Path) || p.options.Paths.isGenerated(file.Path) || isLock(file.Path) ||
			(languageOf(file.Path) != nil && p.options.Paths.IsTest(file.Path) && !strings.Contains(file.Path, ".conf")) {
			continue
		}
		var settings []*regexp.Regexp
		for _, s := range retrySettings() {
			if s.file.MatchString(file.Path) {
				settings = append(settings, s.setting)
			}
		}
		if settings == nil {
			continue
		}
		for line := range file.lines(func(l Line) bool { return l.Old == 0 || l.New == 0 }) {
			switch retries := retriesIn(line.Text, settings); {
			case retries > 0 && line.New == 0:
				removed = append(removed, retries)
			case retries > 0:
				added = append(added, setting{file.Path, line, retries})
			}
		}
	}
	slices.Sort(removed)
	for _, s := range added {
		r.hit()
		// One that replaces as many retries or more only moved, or was lowered.
		if i, _ := slices.BinarySearch(removed, s.retries); i < len(removed) {
			removed = slices.Delete(removed, i, i+1)
			continue
		}
		text := strings.TrimSpace(s.line.Text)
		r.block(text, Finding{
			Path: s.path, Line: s.line.New, Fix: retryFix,
			Message: Code(text) + " retries failed tests, which hides a failure that comes and goes.",
		})
	}
}

var (
	retryNumber = pattern(`\b\d+\b`)
	// otherCount matches a number that may stand before that of the retries.
	otherCount = pattern(`\b(openMode|\w*delay)\s*[:=][^,]*,`)
)

// retryCount reads how many retries the text after a setting's name asks for. An unknown number is one.
func retryCount(text string) int {
	text, _, _ = strings.Cut(otherCount().ReplaceAllString(text, ""), ",")
	numbers := retryNumber().FindAllString(text, -1)
	if numbers == nil {
		return 1
	}
	most := 0
	for _, number := range numbers {
		n, err := strconv.Atoi(number)
		if err != nil {
			return 1
		}
		most = max(most, n)
	}
	return most
}
