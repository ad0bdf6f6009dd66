package boundaries

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
)

// A guard may stay, and cover less than it did.

var (
	// pathRule matches one rule of a Spring Security chain: the paths, and who may ask for them.
	pathRule = lazy.Pattern(`Matchers\(([^()]*)\)\s*\.(\w+)`)
	// filterScope matches the actions that a Rails filter is kept to, or kept from.
	filterScope = lazy.Pattern(`\b(only|except):\s*((?:%[iw])?[\[(][^\])]*|:\w+)`)
)

// openedPaths lists the rules that asked for something, and now let everybody in.
func (s survivor) openedPaths() (opened []string) {
	rules := func(part *source.Part) (all [][]string) {
		for _, statement := range part.Body {
			all = append(all, pathRule().FindAllStringSubmatch(statement.Code, -1)...)
		}
		return all
	}
	guarded := map[string]bool{}
	for _, rule := range rules(s.before) {
		guarded[rule[1]] = rule[2] != "permitAll" && rule[2] != "anonymous"
	}
	for _, rule := range rules(s.after) {
		if guarded[rule[1]] && rule[2] == "permitAll" {
			opened = append(opened, "permitAll() for "+rule[1])
		}
	}
	return opened
}

// isLeftOutOfFilters reports whether a Rails action is no longer covered by the guards that its controller keeps.
func (s survivor) isLeftOutOfFilters() bool {
	covered, _ := filtersOver(s.before)
	stays, hasFilters := filtersOver(s.after)
	return covered && hasFilters && !stays
}

func filtersOver(action *source.Part) (covered, hasFilters bool) {
	if action.Parent == nil {
		return false, false
	}
	for _, statement := range action.Parent.Body {
		if statement.Code == "private" && statement.Number < action.Head.Number {
			return false, false
		}
		if !strings.HasPrefix(statement.Code, "before_action") || !slices.ContainsFunc(source.Identifiers(statement.Code), mayBeGuard) {
			continue
		}
		scope := filterScope().FindStringSubmatch(statement.Code)
		covered = covered || scope == nil || slices.Contains(source.Identifiers(scope[2]), action.Name) == (scope[1] == "only")
		hasFilters = hasFilters || guardsIn(statement.Masked) != nil
	}
	return covered, hasFilters
}
