//go:build unix

package process

import (
	"os/exec"
	"syscall"
	"time"
)

// Shell returns the command that has the system's shell run a script.
func Shell(script string) *exec.Cmd { return exec.Command("sh", "-c", script) }

// isolate starts a session, not just a group: a group in the background that touches the terminal is stopped,
// and would hang, where one with no terminal gets an error.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// endGroup asks first, so that git and its like can remove their lock files.
func endGroup(leader int) {
	deadline := time.Now().Add(grace)
	for signal := syscall.SIGTERM; syscall.Kill(-leader, signal) == nil; signal = 0 {
		if time.Now().After(deadline) {
			_ = syscall.Kill(-leader, syscall.SIGKILL) // It fails only if the group has just ended.
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func endLeftovers(leader int) { endGroup(leader) }
