package probe

import (
	"context"
	"os/exec"
	"syscall"
)

// shell passes the command as it is written, since cmd.exe does not undo Go's quoting of arguments.
func shell(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + command + `"`}
	return cmd
}
