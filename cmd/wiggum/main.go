// Command wiggum holds pull requests to the merge standards, so that they can be merged unread.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/wiggum/wiggum/internal/exit"
)

func main() { os.Exit(int(run())) }

func run() exit.Status {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks the command to finish; a second one ends the process.
	context.AfterFunc(ctx, stop)

	err := withBuiltins(rootCommand()).ExecuteContext(ctx)
	if err == nil {
		return exit.Proceed
	}
	if status, ok := errors.AsType[exit.Status](err); ok {
		return status
	}
	fmt.Fprintln(os.Stderr, "wiggum:", err)
	return exit.CouldNotRun
}
