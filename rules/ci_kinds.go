package rules

import "strings"

// What a job does is told from its name, and from that of its failed step.
var (
	testWord   = pattern(`(?i)(^|[^a-z])tests?($|[^a-z])`)
	runnerWord = pattern(`(?i)\b(pytest|jest|vitest|mocha|rspec|phpunit|gotestsum|nextest|playwright|cypress)\b`)
	// lintWord matches the work that reads comments and white space too.
	lintWord = pattern(`(?i)(lint(s|ers?|ing)?|fmt)($|[^a-z])|(^|[^a-z])(format(s|ter|ting)?|(code)?style|(go|java|rust|js|type)?docs?|documentation|doctests?` +
		`|prettier|black|isort|ruff|flake8|rubocop|biome|clippy|vet|staticcheck|checkstyle|spotless\w*|shellcheck|pre-commit|editorconfig` +
		`|mypy|pyright|tsc|type[-_ ]?check\w*|typing|(code|c|mis)?spell\w*|typos|licen[cs]es?|sphinx|mkdocs)($|[^a-z])`)
	setUpAction = pattern(`(?i)^(pre |post )?run ([\w.-]+/)?(checkout|setup-[\w-]+|[\w-]*cache(/\w+)?)(@|$)`)
	setUpName   = pattern(`(?i)^(pre |post )?(set[ -]?up|check[ -]?out|((restore|save) (\S+ )*)?cache|initialize containers)\b`)
)

func (o Options) isTestJob(check Check) bool {
	return o.isRequired(check.Name) || testWord().MatchString(check.Name) || testWord().MatchString(check.FailedStep)
}

// isLint reports whether a check is about lint, format or docs. The step that failed tells better than the job.
func (c Check) isLint() bool {
	step, _, _ := strings.Cut(c.FailedStep, " --") // A step with no name is called by its command.
	for _, name := range []string{step, c.Name} {
		if lint, test := lintWord().MatchString(name), testWord().MatchString(name) || runnerWord().MatchString(name); lint || test {
			return lint
		}
	}
	return false
}

// failedBeforeTheWork reports whether a job lost its runner or failed in set-up.
func (c Check) failedBeforeTheWork() bool {
	step := c.FailedStep
	return c.RunID != 0 && c.Conclusion != TimedOut &&
		(step == "" || setUpAction().MatchString(step) || (setUpName().MatchString(step) && !testWord().MatchString(step)))
}
