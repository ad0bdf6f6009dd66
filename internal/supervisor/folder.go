package supervisor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/notify"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// AmendFolder changes an amygdala that has no repository. Given an address, it posts the notices of a suspension
// or a pause, and those that earlier calls could not. It returns why any did not arrive.
func AmendFolder(ctx context.Context, store ledger.Store, policy health.Policy, amend state.Amendment, address string) (warnings []string, err error) {
	var calls []state.Call
	err = store.Update(ctx, func(book *ledger.Book) error {
		changes, err := amend(book, policy)
		if err == nil && address != "" {
			calls, err = claimNotices(state.Open(ctx, book), policy, changes, time.Now().UTC())
		}
		return err
	})
	if err != nil || len(calls) == 0 {
		return nil, err
	}
	ends := map[string]error{}
	for _, call := range calls {
		body := notify.Body{Text: render.Chat("", call.Notice.Lines, "", ""), Event: string(call.Notice.Event)}
		if ends[call.Key] = notify.Post(ctx, address, body); ends[call.Key] != nil {
			warnings = append(warnings, postponed(call, ends[call.Key]).Error())
		}
	}
	return warnings, recordEnds(ctx, store, ends)
}

func claimNotices(files *state.Files, policy health.Policy, changes []health.Transition, now time.Time) (claimed []state.Call, err error) {
	index, err := files.Index()
	if err != nil {
		return nil, err
	}
	index.Calls = slices.DeleteFunc(index.Calls, func(c state.Call) bool { return c.Notice == nil || c.Expired(now) })
	for i, change := range changes {
		notice, err := files.NoticeOf(change)
		if err != nil {
			return nil, err
		}
		if notice.Event != "" && state.IsNews(policy, change) {
			index.Calls = append(index.Calls, state.Call{Key: state.Digest(fmt.Sprint(now, i)), Time: now, Notice: &notice})
		}
	}
	for i, call := range index.Calls {
		if call.IsDue(now) {
			claimed = append(claimed, index.Calls[i].Claim(now))
		}
	}
	if len(claimed) == 0 {
		return nil, nil
	}
	return claimed, files.WriteIndex(index)
}
