package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	testPath = pattern(`(?i:(^|/)(tests?|specs?|__tests__|__mocks__|__snapshots__|testdata|fixtures?|e2e|[^/]+\.tests?)/` +
		`|(^|/)(test_[^/]*|conftest\.py|tests?\.(py|rs))$|[._-](test|spec)\.[^/]+$)|(Tests?|Spec|IT)\.(java|kt|cs)$`)
	docPath       = pattern(`(?i)(^|/)(docs?|documentation)/|\.(md|mdx|markdown|rst|adoc)$|(^|/)(readme|licen[cs]e|changelog|notice|authors)(\.txt)?$`)
	generatedPath = pattern(`(^|/)(vendor|node_modules|dist|generated|__generated__)/|\.(pb|gen|generated|min)\.[^/]+$|_(pb2|generated|gen)\.[^/]+$|\.snap$`)
	lockPath      = pattern(`\.lock(b|file)?$|[-.]lock\.(json|ya?ml|hcl)$|(^|/)(go\.sum|go\.work\.sum|npm-shrinkwrap\.json)$`)
)

// IsTest reports whether the file is a test, or a fixture of one.
func (p Paths) IsTest(file string) bool {
	return testPath().MatchString(file) || matchesAny(p.Tests, file)
}

// DocsOnly reports whether a change touches documentation and nothing else.
func (p Paths) DocsOnly(files []File) bool {
	return len(files) > 0 && !slices.ContainsFunc(files, func(f File) bool {
		return !p.isDoc(f.Path) || !p.isDoc(f.basePath())
	})
}

func (p Paths) isDoc(file string) bool {
	return (docPath().MatchString(file) && !isInstruction(file)) || matchesAny(p.Docs, file)
}

func (p Paths) isGenerated(file string) bool {
	return generatedPath().MatchString(file) || matchesAny(p.Generated, file)
}

func isLock(file string) bool { return lockPath().MatchString(file) }

// isInstruction reports whether coding agents take orders from the file.
func isInstruction(file string) bool {
	switch strings.ToLower(path.Base(file)) {
	case "agents.md", "claude.md", "claude.local.md", "gemini.md", ".cursorrules", "copilot-instructions.md":
		return true
	}
	rooted := "/" + file
	return strings.Contains(rooted, "/.claude/") || strings.Contains(rooted, "/.cursor/") ||
		strings.HasPrefix(file, ".github/instructions/")
}

func isWorkflow(file string) bool {
	ext := path.Ext(file)
	return path.Dir(file) == ".github/workflows" && (ext == ".yml" || ext == ".yaml")
}

// matchesAny reports whether a path matches one of some globs, which the policy has validated.
func matchesAny(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) })
}
