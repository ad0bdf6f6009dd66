package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/wiggum/wiggum/internal/read/policyfile"
)

// Reader returns a file of a repository, or fs.ErrNotExist.
type Reader func(path string) ([]byte, error)

// Lister returns the paths of what a folder of a repository holds, and none if it is absent. The top is "".
type Lister func(folder string) ([]string, error)

type file struct {
	path     string
	data     []byte
	misnamed bool
}

// find returns each of the policy's places that holds a file.
func find(read Reader) ([]file, error) {
	var files []file
	for _, path := range policyfile.Paths() {
		data, err := read(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", path, err)
		}
		files = append(files, file{path: path, data: data})
	}
	return files, nil
}

// findMisnamed returns a policy under a near name, if there is one.
func findMisnamed(read Reader, list Lister) ([]file, error) {
	paths, err := list("")
	if i := slices.IndexFunc(paths, func(path string) bool { return strings.EqualFold(path, ".github") }); i >= 0 {
		var tucked []string
		tucked, err = list(paths[i])
		paths = slices.Concat(paths, tucked)
	}
	if err != nil {
		return nil, fmt.Errorf("looking for a policy under another name: %w", err)
	}
	i := slices.IndexFunc(paths, policyfile.IsNear)
	if i < 0 {
		return nil, nil
	}
	data, err := read(paths[i])
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading %s: %w", paths[i], err)
	}
	return []file{{paths[i], data, true}}, nil
}

// properPath is where a misnamed policy belongs.
func properPath(misnamed string) string {
	return path.Join(strings.ToLower(path.Dir(misnamed)), policyfile.Name)
}

// folder is a repository on disk.
type folder string

// read takes only the exact name, as GitHub does, also on a disk that ignores letter case.
func (f folder) read(name string) ([]byte, error) {
	paths, err := f.list(path.Dir(name))
	if err != nil {
		return nil, err
	}
	if !slices.Contains(paths, name) {
		return nil, fs.ErrNotExist
	}
	return readFile(filepath.Join(string(f), filepath.FromSlash(name)))
}

func (f folder) list(inner string) (paths []string, err error) {
	entries, err := os.ReadDir(filepath.Clean(filepath.Join(string(f), inner)))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	for _, entry := range entries {
		paths = append(paths, path.Join(inner, entry.Name()))
	}
	return paths, err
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
