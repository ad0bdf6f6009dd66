//go:build !unix

package prove

import "os/exec"

// isolate does nothing where there are no process groups. The console passes Ctrl+C to every child.
func isolate(*exec.Cmd) func() { return func() {} }
