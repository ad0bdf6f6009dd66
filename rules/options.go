package rules

import (
	"regexp"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/read/source"
)

// Options is the part of the policy that the rules read. Start from DefaultOptions.
type Options struct {
	// Strict makes parked work, retried tests and the broad reflex patterns block.
	Strict bool
	// Levels holds Note or Off by rule; a rule that is not listed blocks.
	Levels map[string]Level
	// Require holds the rules that insist on a declaration: file-list, triage-ratio, linked-issue
	// and positive-control.
	Require map[string]bool
	// Surface holds the globs that the pull request's component should keep to.
	Surface []string

	Paths          Paths
	RequiredChecks []RequiredCheck
	FileList       FileListOptions
	Reflex         ReflexOptions
	Boundaries     BoundariesOptions
	Checks         ChecksOptions
	Pairs          []Pair
	Fresh          Freshness
}

// Paths holds globs that add to the built-in classifier.
type Paths struct {
	Tests     []string
	Docs      []string
	Generated []string
}

// RequiredCheck names, perhaps by a glob, a check that must succeed on the head.
type RequiredCheck struct {
	Name  string
	Paths []string // when given, only for changes that touch one of these globs
}

// FileListOptions tunes the file-list rule.
type FileListOptions struct {
	MinLines int
	Ignore   []string
}

// ReflexOptions tunes the reflex rule.
type ReflexOptions struct {
	Patterns []*regexp.Regexp
	Ignore   []string
	// Packs names the packs that the hook applies to an agent's commands. The rule itself uses none.
	Packs []string
}

// ChecksOptions tunes the checks rule.
type ChecksOptions struct {
	Ignore    []string
	AllowNone bool
	Settle    time.Duration
}

// Pair ties check files to the allowlist that excuses them from running.
type Pair struct {
	Check     string // a glob
	Allowlist string // a path
}

// DefaultOptions returns the standard preset.
func DefaultOptions() Options {
	return Options{
		FileList: FileListOptions{MinLines: 50},
		Checks:   ChecksOptions{Settle: 30 * time.Second},
		Fresh:    FreshOverlap,
	}
}

// IsTest reports whether the file is a test, or a fixture of one.
func (p Paths) IsTest(file string) bool { return source.Paths(p).IsTest(file) }

// DocsOnly reports whether a change touches documentation and nothing else.
func (p Paths) DocsOnly(files []File) bool {
	isDoc := source.Paths(p).IsDoc
	return len(files) > 0 && !slices.ContainsFunc(files, func(f File) bool { return !isDoc(f.Path) || !isDoc(f.basePath()) })
}
