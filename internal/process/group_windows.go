package process

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Shell returns the command that has the system's shell run a script. The script is passed as it is
// written, since cmd.exe does not undo Go's quoting of arguments.
func Shell(script string) *exec.Cmd {
	cmd := exec.Command("cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + script + `"`}
	return cmd
}

// isolate has nothing to do: Windows finds a program's children by their parent.
func isolate(*exec.Cmd) {}

func endGroup(leader int) {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader)).Run() == nil {
		return
	}
	if process, err := os.FindProcess(leader); err == nil {
		_ = process.Kill() // It fails only if the program has just ended.
	}
}

// endLeftovers cannot tell whose children they are once the parent is gone.
func endLeftovers(int) {}
