package evidence

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/read/glob"
)

// lookAlike matches the words that hold "test" or "lint" and speak of neither. No glob can leave them out.
var lookAlike = pattern(`(^|[^a-z])(ubuntu|windows|macos)?(latest|attest|contest|protest|(fas|grea|shor|sma?r|ligh)test|flint|splint)`)

// ReadsArtifact reports whether the policy's globs take an artifact for reports, in any letter case.
func ReadsArtifact(globs []string, name string) bool {
	name = strings.ToLower(name)
	if slices.Equal(globs, health.DefaultPolicy().Artifacts) {
		name = lookAlike().ReplaceAllString(name, "$1")
	}
	return slices.ContainsFunc(globs, func(wanted string) bool { return glob.MatchName(strings.ToLower(wanted), name) })
}
