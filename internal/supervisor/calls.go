package supervisor

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// Secrets are how the owner and the agents are reached.
type Secrets = publish.Secrets

// The variables that hold the secrets.
const (
	NotifyURLVariable = "WIGGUM_NOTIFY_URL"
	WakeTokenVariable = "WIGGUM_WAKE_TOKEN"
)

// EnvironmentSecrets reads the variables, less the space and line ending that one picks up from a file.
func EnvironmentSecrets() Secrets {
	return Secrets{NotifyURL: strings.TrimSpace(os.Getenv(NotifyURLVariable)), WakeToken: strings.TrimSpace(os.Getenv(WakeTokenVariable))}
}

// makeCalls makes the calls that the commit claimed, and commits how each ended.
func (p *pass) makeCalls(ctx context.Context) {
	if len(p.plan.Calls) == 0 {
		return
	}
	outbox, ends := event.Target{Kind: event.KindOutbox}, map[string]error{}
	for _, call := range p.plan.Calls {
		err := p.writes.Call(ctx, call, p.secrets)
		if ends[call.Key] = err; err == nil {
			continue
		}
		err = postponed(call, err)
		// A wake is a write on GitHub, which fails the run that first makes it.
		if call.Wake != nil && call.Tries == 1 {
			p.fail(err, outbox)
		} else {
			p.warnings, p.failed = append(p.warnings, err.Error()), append(p.failed, outbox)
		}
	}
	if err := recordEnds(ctx, p.store, ends); err != nil {
		p.fail(err, outbox)
	}
}

func postponed(call state.Call, why error) error {
	return fmt.Errorf("%s failed, and is tried again later: %w", call, why)
}

func recordEnds(ctx context.Context, store ledger.Store, ends map[string]error) error {
	err := store.Update(ctx, func(book *ledger.Book) error {
		files := state.Open(ctx, book)
		index, err := files.Index()
		if err != nil {
			return err
		}
		index.Calls = slices.DeleteFunc(index.Calls, func(c state.Call) bool { err, made := ends[c.Key]; return made && err == nil })
		for i, call := range index.Calls {
			if err := ends[call.Key]; err != nil {
				index.Calls[i].Failure = err.Error()
			}
		}
		files.Describe("Record notices and wakes")
		return files.WriteIndex(index)
	})
	if err != nil {
		return fmt.Errorf("recording which notices and wakes arrived, so one may be sent twice: %w", err)
	}
	return nil
}
