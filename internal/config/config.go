// Package config reads amygdala.yml. Each key is declared once, in keys.go; the decoder, its
// messages, the JSON Schema and the reference in docs/policy.md all follow from there.
package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// Reader returns a file of a repository, or fs.ErrNotExist.
type Reader func(path string) ([]byte, error)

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

// Paths lists the places in a repository where the policy may be.
func Paths() []string { return []string{"amygdala.yml", ".github/amygdala.yml"} }

// IsPolicyPath reports whether path is one of Paths.
func IsPolicyPath(path string) bool { return slices.Contains(Paths(), path) }

// Load finds and reads a repository's policy.
func Load(read Reader, remote Remote) (Loaded, error) {
	files, err := find(read)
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
	return load([]file{{path, data}}, remote)
}

// LoadDir finds and reads the policy of a folder.
func LoadDir(dir string, remote Remote) (Loaded, error) {
	return Load(func(path string) ([]byte, error) {
		data, err := readFile(filepath.Join(dir, filepath.FromSlash(path)))
		if errors.Is(err, syscall.ENOTDIR) {
			return nil, fs.ErrNotExist
		}
		return data, err
	}, remote)
}

// LoadFile reads the policy in a file of any name, which must exist.
func LoadFile(path string, remote Remote) (Loaded, error) {
	data, err := readFile(path)
	if err != nil {
		return Loaded{}, fmt.Errorf("reading the policy: %w", err)
	}
	return Parse(path, data, remote)
}

// readFile stops just past the limit, which is enough for the parser to refuse the file.
func readFile(path string) ([]byte, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return io.ReadAll(io.LimitReader(opened, maxBytes+1))
}

type file struct {
	path string
	data []byte
}

// find returns each of Paths that exists.
func find(read Reader) ([]file, error) {
	var files []file
	for _, path := range Paths() {
		data, err := read(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", path, err)
		}
		files = append(files, file{path, data})
	}
	return files, nil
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
