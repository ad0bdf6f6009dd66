package action

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/rules"
)

const sweepCommand = "sweep"

// command says how a command of the CLI is pointed at this repository.
type command struct {
	// flag is given this repository, or the event's pull request, unless the arguments hold it or one of instead.
	flag    string
	instead []string
	// asks marks a question, whose answer fails the step only if the fail input says so.
	asks bool
}

// commands leaves out what sets wiggum up or serves, and prove, which runs a pull request's code.
func commands() map[string]command {
	dir := []string{"--dir"}
	return map[string]command{
		"tick":   {flag: "--repo", instead: dir},
		"record": {flag: "--repo", instead: dir},
		"status": {flag: "--repo", instead: dir, asks: true},
		"brief":  {flag: "--repo", instead: dir},
		"gate":   {flag: "--repo"},
		"doctor": {flag: "--repo"},
		"check":  {flag: "--pr", instead: []string{"-C", "--base", "--head"}},
		"merge":  {flag: "--pr"},

		"validate": {}, "verdict": {}, "evidence": {}, "reflex": {}, "replay": {},
	}
}

func (s step) runCommand(ctx context.Context, cli CLI, name string, args []string) (exit.Status, error) {
	c, ok := commands()[name]
	if !ok {
		known := append(slices.Collect(maps.Keys(commands())), sweepCommand)
		slices.Sort(known)
		return 0, fmt.Errorf("the command input is %s; use one of %s, or use install and call wiggum from a step of your own",
			rules.Code(name), strings.Join(known, ", "))
	}
	aim, err := s.aim(c, args)
	if err != nil {
		return 0, err
	}
	if err := os.Setenv("GITHUB_TOKEN", s.token); err != nil {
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
	if c.asks && !s.fail && exit.Status(status) != exit.CouldNotRun {
		return exit.Proceed, nil
	}
	return exit.Status(status), nil
}

// aim returns the arguments that point a command at this repository or at the event's pull request.
func (s step) aim(c command, args []string) ([]string, error) {
	if c.flag == "" || slices.ContainsFunc(args, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return flag == c.flag || slices.Contains(c.instead, flag)
	}) {
		return nil, nil
	}
	if c.flag == "--repo" {
		return []string{c.flag, s.repo}, nil
	}
	t, err := readTrigger()
	if err != nil {
		return nil, err
	}
	for _, target := range t.Targets {
		if target.Number != 0 {
			return []string{c.flag, fmt.Sprintf("%s#%d", s.repo, target.Number)}, nil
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
