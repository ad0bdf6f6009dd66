package github

import (
	"context"
	"io"
	"net/http"
	"slices"

	gh "github.com/google/go-github/v88/github"
	"golang.org/x/sync/errgroup"
)

const pageSize = 100

var firstPage = gh.ListOptions{PerPage: pageSize}

// answer takes what a service of go-github returns, and explains its error.
func answer[W any](wire W, response *gh.Response, err error) (W, error) {
	// go-github would take an empty body for an empty list.
	if err == nil && response.StatusCode == http.StatusOK && response.ContentLength == 0 {
		err = io.ErrUnexpectedEOF
	}
	return wire, explain(response, err)
}

// done is answer for a write whose result is not needed.
func done[W any](_ W, response *gh.Response, err error) error { return explain(response, err) }

func each[W, T any](wire []W, convert func(W) T) (values []T) {
	values = slices.Grow(values, len(wire))
	for _, item := range wire {
		values = append(values, convert(item))
	}
	return values
}

// list reads every page. Once the first has said how many there are, the rest are read concurrently.
func list[W, T any](ctx context.Context, convert func(W) T, read func(context.Context, gh.ListOptions) ([]W, *gh.Response, error)) ([]T, error) {
	var all []T
	for from, to := 1, 1; ; {
		pages, responses := make([][]T, to-from+1), make([]*gh.Response, to-from+1)
		group, ctx := errgroup.WithContext(ctx)
		for i := range pages {
			group.Go(func() error {
				wire, response, err := read(ctx, pageNumber(from+i))
				wire, err = answer(wire, response, err)
				pages[i], responses[i] = each(wire, convert), response
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		all = append(all, slices.Concat(pages...)...)
		// A full page that came from the cache may have gained a successor since.
		last := responses[to-from]
		if last.NextPage == 0 && len(pages[to-from]) < pageSize {
			return all, nil
		}
		from, to = to+1, max(to+1, last.LastPage)
	}
}

func pageNumber(number int) gh.ListOptions {
	if number == 1 {
		return firstPage
	}
	return gh.ListOptions{PerPage: pageSize, Page: number}
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
