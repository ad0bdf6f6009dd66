package setup

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// checkNames sorts a repository's jobs by what a policy can safely ask of them.
type checkNames struct {
	Required  []string // they run on every pull request
	Sometimes []string // a condition or a filter may leave them out
	Gate      []string // of the required ones, those with a plain name that also run on the default branch
}

func namesOf(workflows []workflow, branch string) checkNames {
	var names checkNames
	for _, w := range workflows {
		for _, id := range slices.Sorted(maps.Keys(w.Jobs)) {
			name := w.Jobs[id].checkName(id)
			if !w.onEveryPull(branch) || !w.alwaysRuns(id, 0) || !strings.ContainsFunc(name, unicode.IsLetter) {
				names.Sometimes = appendNew(names.Sometimes, name)
				continue
			}
			names.Required = appendNew(names.Required, name)
			if w.onEveryPush(branch) && !strings.ContainsAny(name, `*\`) {
				names.Gate = appendNew(names.Gate, name)
			}
		}
	}
	// A name is only as sure as the least sure job that has it.
	unsure := func(name string) bool { return slices.Contains(names.Sometimes, name) }
	names.Required, names.Gate = slices.DeleteFunc(names.Required, unsure), slices.DeleteFunc(names.Gate, unsure)
	return names
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// alwaysRuns reports whether a job runs, and must pass, whenever its workflow starts.
func (w workflow) alwaysRuns(id string, depth int) bool {
	const longestChain = 8 // Past this the answer is no, which also ends a circle.
	j, known := w.Jobs[id]
	// The jobs of a called workflow have conditions that cannot be seen from here.
	if !known || depth > longestChain || (depth == 0 && (j.Uses != "" || cmp.Or(j.MayFail, "false") != "false")) {
		return false
	}
	switch strings.Trim(j.If, "${} \n") {
	case "always()", "!cancelled()":
		return true
	case "":
		return !slices.ContainsFunc(j.Needs, func(need string) bool { return !w.alwaysRuns(need, depth+1) })
	}
	return false
}

// checkName returns the name that GitHub gives the job's checks, as a glob where it varies.
func (j job) checkName(id string) string {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
	parts := regexp.MustCompile(`(?s)\$\{\{.*?\}\}`).Split(strings.TrimSpace(cmp.Or(j.Name, id)), -1)
	for i, part := range parts {
		parts[i] = escape.Replace(part)
	}
	name := strings.Join(parts, "*")
	if !j.Strategy.Matrix.IsZero() && len(parts) == 1 {
		name += " (*)"
	}
	if j.Uses != "" {
		name += " / *"
	}
	return name
}
