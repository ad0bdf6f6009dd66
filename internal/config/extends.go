package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

const maxExtends = 5

// loader lays policy files over the defaults, the extended ones first. Reading a mapping sets only
// the keys that it has, so maps merge and other values replace.
type loader struct {
	remote Remote
	policy health.Policy
	notes  []string
	cause  error
}

// apply reads one repository's policy. chain holds the repositories that were extended to get here.
func (l *loader) apply(files []file, chain []string) []rules.Problem {
	r := &report{path: files[0].path}
	if files[0].misnamed {
		r.add(0, fmt.Sprintf("wiggum takes no policy from a file of this name; rename it to %s.", rules.Code(properPath(r.path))))
	}
	for _, other := range files[1:] {
		r.add(0, fmt.Sprintf("There is also %s; keep one of the two.", rules.Code(other.path)))
	}
	if root, ok := parse(files[0].data, r); ok {
		for _, entry := range root.entries() {
			var repo string
			if entry.name == extendsKey && !entry.value.isNull() && repository().read(entry.value, &repo) {
				l.extend(entry.value, repo, chain)
			}
		}
		policyFile().read(root, &l.policy)
	}
	return r.sorted()
}

// extend applies another repository's policy. Its faults are reported at the line that names it,
// which is the one that the reader has at hand.
func (l *loader) extend(at node, repo string, chain []string) {
	seen := slices.ContainsFunc(chain, func(earlier string) bool { return strings.EqualFold(earlier, repo) })
	chain = append(chain, repo)
	var read Reader
	if l.remote != nil {
		read = l.remote(repo)
	}
	switch {
	case read == nil:
		l.notes = append(l.notes, fmt.Sprintf("%s was skipped, since there is no token to read it with; set GITHUB_TOKEN.",
			rules.Code(extendsKey+": "+repo)))
		return
	case seen:
		at.fail("goes round in a circle (%s); remove it from one of them.", strings.Join(chain, " → "))
		return
	case len(chain) > maxExtends:
		at.fail("goes through more than %d repositories; shorten the chain.", maxExtends)
		return
	}
	files, err := find(read)
	switch {
	case err != nil:
		l.cause = err
		at.fail("names %s, which could not be read: %s.", rules.Code(repo), rules.Code(err.Error()))
	case len(files) == 0:
		at.fail("names %s, where no amygdala.yml was found; check the name, and that the token may read that repository.", rules.Code(repo))
	default:
		for _, problem := range l.apply(files, chain) {
			at.report.add(at.Line, fmt.Sprintf("In %s, %s", rules.Code(repo), Describe(problem)))
		}
	}
}
