package health

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/rules"
)

// Owner returns the name of the first component that a pull request matches, or "".
func (p Policy) Owner(facts rules.Facts) string {
	for _, component := range p.Components {
		if component.Match.matches(facts) {
			return component.Name
		}
	}
	return ""
}

// IsMaintainer reports whether an account may override wiggum. A bot or a component's own login
// may only if the policy lists it.
func (p Policy) IsMaintainer(login string, isBot, canWrite bool) bool {
	if len(p.Maintainers) > 0 {
		return hasLogin(p.Maintainers, login)
	}
	return canWrite && !p.IsAgent(login, isBot)
}

// IsAgent reports whether an account is a bot, or a component's own login.
func (p Policy) IsAgent(login string, isBot bool) bool {
	return isBot || slices.ContainsFunc(p.Components, func(c Component) bool { return hasLogin(c.Match.Authors, login) })
}

func (m Match) matches(facts rules.Facts) bool {
	if slices.Contains(m.Authors, "*") || hasLogin(m.Authors, facts.Author) {
		return true
	}
	// Whoever pushes chooses the rest, so a stranger's fork must not reach a lane through it.
	if facts.Fork {
		return false
	}
	onBranch := func(pattern string) bool { return facts.Branch != "" && glob.Match(pattern, facts.Branch) }
	labelled := func(label string) bool { return hasLabel(facts.Labels, label) }
	signed := func(trailer string) bool {
		return slices.ContainsFunc(facts.Commits.Value, func(c rules.Commit) bool { return hasTrailer(c.Message, trailer) })
	}
	return slices.ContainsFunc(m.Branches, onBranch) || slices.ContainsFunc(m.Labels, labelled) || slices.ContainsFunc(m.Trailers, signed)
}

func hasLabel(labels []string, label string) bool {
	return slices.ContainsFunc(labels, func(l string) bool { return strings.EqualFold(l, label) })
}

func hasLogin(logins []string, login string) bool {
	return login != "" && slices.ContainsFunc(logins, func(l string) bool { return canonicalLogin(l) == canonicalLogin(login) })
}

// canonicalLogin folds letter case, and Copilot's several logins into one.
func canonicalLogin(login string) string {
	login = strings.ToLower(strings.TrimPrefix(login, "@"))
	if login == "copilot-swe-agent[bot]" || login == "copilot-swe-agent" || login == "copilot[bot]" {
		return "copilot"
	}
	return login
}

// hasTrailer looks for the text, as whole words, at the start of a line or in a "Key: value" line.
func hasTrailer(message, trailer string) bool {
	trailer = strings.ToLower(trailer)
	for line := range strings.Lines(strings.ToLower(message)) {
		before, after, found := strings.Cut(line, trailer)
		if !found {
			continue
		}
		key, _, isPair := strings.Cut(line, ":")
		next, _ := utf8.DecodeRuneInString(after)
		last, _ := utf8.DecodeLastRuneInString(trailer)
		cutShort := unicode.IsLetter(last) && unicode.IsLetter(next)
		if !cutShort && (!strings.ContainsFunc(before, unicode.IsLetter) || (isPair && !strings.Contains(key, " "))) {
			return true
		}
	}
	return false
}
