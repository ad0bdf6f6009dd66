package github

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxAnswer      = 64 << 20
	defaultTimeout = 20 * time.Second
	defaultBackoff = 500 * time.Millisecond
)

// pooled keeps a connection for each concurrent read; the default keeps two.
var pooled = sync.OnceValue(func() http.RoundTripper {
	base, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultTransport
	}
	base = base.Clone()
	base.MaxIdleConnsPerHost = maxInFlight
	return base
})

// BaseTransport returns the transport that an authenticating one should wrap.
func BaseTransport() http.RoundTripper { return pooled() }

// options is what a call tells the transport about its request.
type options struct {
	limit int64 // the longest answer accepted
	once  bool  // a repeat could double the write
}

type optionsKey struct{}

func withOptions(ctx context.Context, o options) context.Context {
	return context.WithValue(ctx, optionsKey{}, o)
}

// Once marks a request that makes new content. It is paced as such, and not sent again after a fault, which could double it.
func Once(ctx context.Context) context.Context { return withOptions(ctx, options{once: true}) }

func optionsOf(ctx context.Context) options {
	o, _ := ctx.Value(optionsKey{}).(options) // None given is the zero value.
	return o
}

type countKey struct{}

// Counting returns a context, and the number of requests that have been made under it.
func Counting(ctx context.Context) (context.Context, *atomic.Int64) {
	count := &atomic.Int64{}
	return context.WithValue(ctx, countKey{}, count), count
}

// transport paces, retries and caches. It reads each answer whole, so that one which is cut off is
// retried like any other fault.
type transport struct {
	config   Config
	inFlight *slots
	pacer    *pacer
	quotas   quotas
}

func newTransport(config Config) *transport {
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	config.Backoff = cmp.Or(config.Backoff, defaultBackoff)
	if config.Transport == nil {
		config.Transport = pooled()
	}
	if config.Cache == nil {
		config.Cache = NewCache(8 << 20)
	}
	return &transport{config: config, inFlight: newSlots(), pacer: newPacer(), quotas: quotas{left: map[string]quota{}}}
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if err := t.quotas.spent(request); err != nil {
		return nil, err
	}
	if !t.config.Unpaced && isWrite(request) {
		if err := sleep(ctx, t.pacer.delay(request.URL.Path, optionsOf(ctx).once, time.Now())); err != nil {
			return nil, err
		}
	}
	var response *http.Response
	err := retry(ctx, func(retries int) (wait time.Duration, err error) {
		var body []byte
		response, body, err = t.attempt(request) //nolint:bodyclose // It is in memory.
		switch backoff := t.config.Backoff << retries; {
		case ctx.Err() != nil, errors.Is(err, ErrTooLarge):
			return never, cmp.Or(err, ctx.Err())
		case err == nil && isPrimaryLimit(response):
			return never, &RateLimited{Reset: resetOf(response.Header)}
		case err == nil && isSecondaryLimit(response, body):
			wait = retryAfter(response.Header, time.Minute<<retries)
			return wait, &RateLimited{Reset: time.Now().Add(wait)}
		case err == nil && isUnknownCommit(response, body):
			return backoff, errUnknownCommit
		case err == nil && response.StatusCode < http.StatusInternalServerError, optionsOf(ctx).once:
			return never, err
		case err == nil:
			return retryAfter(response.Header, backoff), nil
		default:
			return backoff, err
		}
	})
	if err != nil {
		return nil, err
	}
	return response, nil
}

// attempt sends the request once, and returns the answer with its body in memory.
func (t *transport) attempt(original *http.Request) (*http.Response, []byte, error) {
	if count, ok := original.Context().Value(countKey{}).(*atomic.Int64); ok {
		count.Add(1)
	}
	defer t.inFlight.take(original.URL.Path)()
	ctx, cancel := context.WithTimeout(original.Context(), t.config.Timeout)
	defer cancel()

	request := original.Clone(ctx)
	if original.GetBody != nil {
		var err error
		if request.Body, err = original.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	if t.config.Token != "" {
		request.Header.Set("Authorization", "Bearer "+t.config.Token)
	}
	cached := t.config.Cache.offer(request)
	response, err := t.config.Transport.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	t.quotas.note(request, response)
	if t.config.Observe != nil {
		t.config.Observe(response)
	}
	limit := int64(maxAnswer)
	if response.StatusCode == http.StatusOK { // A refusal may be longer than the file that was asked for.
		limit = cmp.Or(optionsOf(ctx).limit, limit)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	if err != nil {
		return nil, nil, err
	}
	if int64(len(body)) > limit {
		return nil, nil, ErrTooLarge
	}
	body = t.config.Cache.settle(request, response, body, cached)
	answer := *response
	answer.Body, answer.ContentLength, answer.Request = io.NopCloser(bytes.NewReader(body)), int64(len(body)), original
	return &answer, body, nil
}

func isLimitStatus(response *http.Response) bool {
	return response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusTooManyRequests
}

func isPrimaryLimit(response *http.Response) bool {
	return isLimitStatus(response) && response.Header.Get("X-Ratelimit-Remaining") == "0"
}

func isSecondaryLimit(response *http.Response, body []byte) bool {
	return isLimitStatus(response) && (response.StatusCode == http.StatusTooManyRequests ||
		response.Header.Get("Retry-After") != "" || bytes.Contains(body, []byte("secondary rate limit")))
}

// isUnknownCommit tells the 404 of a replica that lags behind a write from that of an absent file.
func isUnknownCommit(response *http.Response, body []byte) bool {
	return response.StatusCode == http.StatusNotFound && bytes.Contains(body, []byte("No commit found for the ref"))
}
