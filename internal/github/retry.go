package github

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"
)

const (
	maxRetries  = 3
	longestWait = 2 * time.Minute // a longer one is the caller's to schedule
	never       = longestWait + 1
)

// retry is the one loop by which anything is tried again. try gets the number of retries so far, and
// returns how long to wait before the next, or never. The last attempt's error is returned.
func retry(ctx context.Context, try func(retries int) (wait time.Duration, err error)) error {
	for retries := 0; ; retries++ {
		wait, err := try(retries)
		if retries == maxRetries || wait > longestWait {
			return err
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// create posts something that must not be doubled. After a fault it asks whether the write
// happened all the same, and posts again only if not.
func create[T any](ctx context.Context, c *Client, post func(context.Context) (T, error), happened func() (T, bool, error)) (value T, err error) {
	err = retry(ctx, func(retries int) (wait time.Duration, err error) {
		if retries > 0 {
			var found bool
			if value, found, err = happened(); found || err != nil {
				return never, err
			}
		}
		if value, err = post(Once(ctx)); err == nil || !mayHaveHappened(err) {
			return never, err
		}
		wait = 2 * c.transport.config.Backoff << retries
		if fault, ok := errors.AsType[*Error](err); ok {
			wait = retryAfter(fault.header, wait)
		}
		return wait, err
	})
	return value, err
}

func retryAfter(header http.Header, otherwise time.Duration) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if moment, err := http.ParseTime(value); err == nil {
		return time.Until(moment)
	}
	return otherwise
}

// Pause waits before a caller's own nth retry, as long as before one of the client's.
func (c *Client) Pause(ctx context.Context, nth int) error {
	return sleep(ctx, c.transport.config.Backoff<<nth)
}

func sleep(ctx context.Context, duration time.Duration) error {
	if duration <= 0 {
		return nil
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
