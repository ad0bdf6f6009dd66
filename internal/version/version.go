// Package version tells which build of wiggum this is.
package version

import "runtime/debug"

// Set by the release build with -ldflags -X.
var (
	release string
	action  string
)

// String returns the release's tag, the module's version after `go install`, or "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// Action returns the OWNER/REPO@REF of the Action that belongs to this build, if it was given one.
func Action() string { return action }
