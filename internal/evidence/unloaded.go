package evidence

import (
	"strings"

	"github.com/wiggum/wiggum/rules"
)

// Node's runner and Vitest name the failure after the file.
var scriptFile = pattern(`^\S+\.[cm]?[jt]sx?$`)

// IsUnloaded reports whether a failed test stands for a whole package, suite or file, as for one that did not build.
func IsUnloaded(test rules.Test) bool {
	const pytest = "collection failure"
	return test.Name == wholePackage || test.Name == wholeSuite || strings.HasPrefix(test.Message, pytest) || scriptFile().MatchString(test.Name)
}
