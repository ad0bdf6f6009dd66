// Package probe runs the gate's probes: URLs to fetch and shell commands to run.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/version"
	"github.com/wiggum/wiggum/rules"
)

// How long one attempt may take, unless Options says otherwise.
const (
	URLTimeout     = 10 * time.Second
	CommandTimeout = time.Minute
)

const atOnce = 16

// Options says how to run probes.
type Options struct {
	Dir     string        // where commands run
	Timeout time.Duration // for one attempt of either sort
	Pause   time.Duration // before the one retry
}

// Run runs a gate's probes side by side, and returns their states in the gate's order.
func Run(ctx context.Context, gate health.Gate, options Options) []rules.GateCheck {
	control := sync.OnceValue(func() error {
		if gate.Control == "" {
			return nil
		}
		_, last := options.twice(ctx, health.Probe{URL: gate.Control})
		return last
	})
	items := make([]rules.GateCheck, len(gate.Probes))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, probe := range gate.Probes {
		group.Go(func() error {
			state, detail := options.judge(ctx, probe, control)
			items[i] = rules.GateCheck{Name: probe.Name, State: state, Detail: detail}
			return nil
		})
	}
	_ = group.Wait() // A failure is an item, never an error.
	return items
}

// Overall is red if any item is, and green only if there are items and all of them are.
func Overall(items []rules.GateCheck) rules.GateState {
	switch {
	case slices.ContainsFunc(items, func(item rules.GateCheck) bool { return item.State == rules.GateRed }):
		return rules.GateRed
	case len(items) == 0, slices.ContainsFunc(items, func(item rules.GateCheck) bool { return item.State != rules.GateGreen }):
		return rules.GateUnknown
	}
	return rules.GateGreen
}

func (o Options) judge(ctx context.Context, probe health.Probe, control func() error) (rules.GateState, string) {
	first, last := o.twice(ctx, probe)
	switch {
	case first == nil:
		return rules.GateGreen, ""
	case last == nil:
		return rules.GateGreen, fmt.Sprintf("passed on the retry, after: %v", first)
	case ctx.Err() != nil:
		return rules.GateUnknown, "interrupted"
	case errors.Is(last, errNotStarted):
		return rules.GateUnknown, last.Error()
	case probe.URL != "" && control() != nil:
		return rules.GateUnknown, fmt.Sprintf("%v, but the control failed too (%v), so the fault may be on this side", last, control())
	}
	return rules.GateRed, fmt.Sprintf("failed twice: %v", last)
}

// twice tries a probe, and once more if that fails.
func (o Options) twice(ctx context.Context, probe health.Probe) (first, last error) {
	if first = o.attempt(ctx, probe); first == nil {
		return nil, nil
	}
	select {
	case <-ctx.Done():
		return first, first
	case <-time.After(o.Pause):
		return first, o.attempt(ctx, probe)
	}
}

func (o Options) attempt(ctx context.Context, probe health.Probe) error {
	timeout, try := URLTimeout, func(ctx context.Context) error { return fetch(ctx, probe.URL) }
	if probe.URL == "" {
		timeout, try = CommandTimeout, func(ctx context.Context) error { return run(ctx, probe.Run, o.Dir) }
	}
	timeout = cmp.Or(o.Timeout, timeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := try(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("timed out after %s", timeout)
	}
	return err
}

func fetch(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", "wiggum/"+version.String())
	request.Close = true // On a connection that is used again, net/http adds retries of its own.
	response, err := http.DefaultClient.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err // Without the address, which may hold a secret.
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
