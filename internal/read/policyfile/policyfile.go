// Package policyfile knows where a repository's policy may be.
package policyfile

import (
	"path"
	"slices"
	"strings"
)

// Name is the only name that a policy is read under.
const Name = "amygdala.yml"

// Paths lists the places in a repository where the policy may be.
func Paths() []string { return []string{Name, ".github/" + Name} }

// Is reports whether a path is one of Paths.
func Is(file string) bool { return slices.Contains(Paths(), file) }

// IsNear reports whether a path is not one of Paths, but was plainly meant to be.
func IsNear(file string) bool {
	folder, name := path.Split(strings.ToLower(file))
	name = strings.TrimSuffix(strings.TrimPrefix(name, "."), ".txt") // Notepad adds it unseen.
	return !Is(file) && (folder == "" || folder == ".github/") && (name == Name || name == "amygdala.yaml")
}
