package reflex

import (
	"regexp"
	"slices"
	"strings"
)

var (
	repoPath       = lazyRegexp(`(^/?|github\.com/)repos/[^/]+/[^/]+/?$`)
	mainRefPath    = lazyRegexp(`repos/.+/git/refs/heads/(main|master)$`)
	rerunPath      = lazyRegexp(`repos/.+/(actions/(runs|jobs)/[^/]+/rerun(-failed-jobs)?|check-(runs|suites)/[^/]+/rerequest)$`)
	protectionPath = lazyRegexp(`repos/.+/(branches/.+/protection(/|$)|rulesets/)`)
	order          = lazyRegexp(`(?im)^(body=)?[ \t]*/wiggum[ \t]+(waive|suspend|resume|pause|unpause|record|park|merge|approve|reject|revert)\b`)
)

func readGH(c call) options {
	if c.name != "gh" {
		return options{}
	}
	return readOptions(c.args, "-R --repo -X --method -H --header -b --body -F --body-file -f --field --raw-field -t --subject --comment")
}

// request returns the options of `gh api` or curl, and nothing for any other command.
func request(c call) options {
	if c.name == "curl" {
		return readOptions(c.args, "-X --request -H --header -d --data")
	}
	if o := readGH(c); o.does("api") {
		return o
	}
	return options{}
}

func callsAPI(c call, path func() *regexp.Regexp) bool {
	return slices.ContainsFunc(request(c).operands, func(address string) bool {
		return strings.Contains(address, "repos/") && path().MatchString(address)
	})
}

func deletesThroughAPI(c call, path func() *regexp.Regexp) bool {
	return slices.ContainsFunc(request(c).values("-X", "--method", "--request"), func(method string) bool {
		return strings.EqualFold(method, "DELETE")
	}) && callsAPI(c, path)
}

func givesOrder(c call) bool {
	o := readGH(c)
	if !o.does("pr comment", "issue comment", "pr close", "issue close", "api") {
		return false
	}
	texts := slices.Concat(o.values("-b", "--body", "-F", "-f", "--field", "--raw-field", "--comment"), o.operands, []string{c.stdin.text})
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "/") && order().MatchString(text) })
}
