package action

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/offer"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/rules"
)

const sweepCommand = "sweep"

// offered asks the CLI which of its commands a step may run.
func offered(ctx context.Context, cli CLI) (commands map[string]offer.Command, err error) {
	var list bytes.Buffer
	if _, err = cli(ctx, []string{"action", "--" + offer.Flag}, &list, io.Discard); err == nil {
		err = json.Unmarshal(list.Bytes(), &commands)
	}
	if err != nil {
		return nil, fmt.Errorf("asking wiggum for its commands: %w", err)
	}
	return commands, nil
}

func (s step) runCommand(ctx context.Context, cli CLI, name string, args []string) (exit.Status, error) {
	commands, err := offered(ctx, cli)
	if err != nil {
		return 0, err
	}
	c, ok := commands[name]
	if !ok {
		known := append(slices.Collect(maps.Keys(commands)), sweepCommand)
		slices.Sort(known)
		return 0, fmt.Errorf("the command input is %s; use one of %s, or use install and call wiggum from a step of your own",
			rules.Code(name), strings.Join(known, ", "))
	}
	aim, err := s.aim(c, args)
	if err != nil {
		return 0, err
	}
	err = errors.Join(os.Setenv("GITHUB_TOKEN", s.token),
		os.Setenv(supervisor.NotifyURLVariable, s.secrets.NotifyURL), os.Setenv(supervisor.WakeTokenVariable, s.secrets.WakeToken))
	if err != nil {
		return 0, err
	}

	var result bytes.Buffer
	var status int
	s.withCommandsStopped(func(log io.Writer) {
		status, err = cli(ctx, slices.Concat([]string{name, "--json"}, aim, args), io.MultiWriter(log, &result), log)
	})
	if err != nil {
		return 0, err
	}
	if err := s.setOutputs(outputsOf(result.Bytes()), bytes.TrimSpace(result.Bytes())); err != nil {
		return 0, err
	}
	if c.Asks && !s.fail && exit.Status(status) != exit.CouldNotRun {
		return exit.Proceed, nil
	}
	return exit.Status(status), nil
}

// aim returns the arguments that point a command at this repository or at the event's pull request.
func (s step) aim(c offer.Command, args []string) ([]string, error) {
	if c.Flag == "" || slices.ContainsFunc(args, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return flag == c.Flag || slices.Contains(c.Instead, flag)
	}) {
		return nil, nil
	}
	if c.Flag == "--repo" {
		return []string{c.Flag, s.repo}, nil
	}
	t, err := readTrigger()
	if err != nil {
		return nil, err
	}
	for _, target := range t.Targets {
		if target.Number != 0 {
			return []string{c.Flag, fmt.Sprintf("%s#%d", s.repo, target.Number)}, nil
		}
	}
	return nil, fmt.Errorf("this %s event names no pull request; set the args input to `--pr %s#NUMBER`", t.name, s.repo)
}

// outputsOf finds the outputs in a command's result. One of another shape, such as --help's, has none.
func outputsOf(result []byte) outputs {
	var found struct {
		outputs
		System health.Status `json:"system"`
	}
	if json.Unmarshal(result, &found) != nil {
		return outputs{}
	}
	// ACTIVE must always mean that the component's output may be used.
	if found.Status == health.Active && found.System == health.SystemPaused {
		found.Status = health.SystemPaused
	}
	return found.outputs
}
