//go:build unix

package prove

import (
	"os/exec"
	"syscall"
)

// isolate gives the command a process group, and returns a function that ends what is left of it.
func isolate(cmd *exec.Cmd) func() {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // Most often nothing is left.
}
