// Package config reads amygdala.yml. Each key is declared once, in keys.go; the decoder, its
// messages, the JSON Schema and the reference in docs/policy.md all follow from there.
package config

import (
	"fmt"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// Remote opens the repository that `extends` names. With no token it is nil, or returns nil.
type Remote func(repo string) Reader

// Loaded is a policy and where it came from.
type Loaded struct {
	Policy health.Policy
	Path   string   // empty when there is no file, and the policy is the default one
	Notes  []string // what was skipped
}

// Invalid is the error for a policy with faults. The Loaded that comes with it holds as much as was readable.
type Invalid struct {
	Problems []rules.Problem
	cause    error
}

func (e *Invalid) Error() string {
	lines := make([]string, len(e.Problems))
	for i, problem := range e.Problems {
		lines[i] = Describe(problem)
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the failure of the Remote, if that is what kept an extended policy from being read.
func (e *Invalid) Unwrap() error { return e.cause }

// Describe writes a problem as compilers do: file, line and message.
func Describe(problem rules.Problem) string {
	if problem.Line == 0 {
		return problem.Path + ": " + problem.Message
	}
	return fmt.Sprintf("%s:%d: %s", problem.Path, problem.Line, problem.Message)
}

// Load finds and reads a repository's policy. It calls list only if there is none.
func Load(read Reader, list Lister, remote Remote) (Loaded, error) {
	files, err := find(read)
	if err == nil && len(files) == 0 {
		files, err = findMisnamed(read, list)
	}
	switch {
	case err != nil:
		return Loaded{}, err
	case len(files) == 0:
		return Loaded{Policy: health.DefaultPolicy()}, nil
	}
	return load(files, remote)
}

// Parse reads a policy from memory. The path is for messages.
func Parse(path string, data []byte, remote Remote) (Loaded, error) {
	return load([]file{{path: path, data: data}}, remote)
}

// LoadDir finds and reads the policy of a folder.
func LoadDir(dir string, remote Remote) (Loaded, error) {
	return Load(folder(dir).read, folder(dir).list, remote)
}

// LoadFile reads the policy in a file of any name, which must exist.
func LoadFile(path string, remote Remote) (Loaded, error) {
	data, err := readFile(path)
	if err != nil {
		return Loaded{}, fmt.Errorf("reading the policy: %w", err)
	}
	return Parse(path, data, remote)
}

func load(files []file, remote Remote) (Loaded, error) {
	l := loader{remote: remote, policy: health.DefaultPolicy()}
	problems := l.apply(files, nil)
	applyPreset(&l.policy.Rules)
	loaded := Loaded{Policy: l.policy, Path: files[0].path, Notes: l.notes}
	if len(problems) == 0 {
		return loaded, nil
	}
	loaded.Policy.Broken = Describe(problems[0])
	if len(problems) > 1 {
		loaded.Policy.Broken += " `wiggum validate` lists the other problems."
	}
	return loaded, &Invalid{Problems: problems, cause: l.cause}
}
