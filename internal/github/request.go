package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	gogithub "github.com/google/go-github/v60/github"
	"golang.org/x/sync/errgroup"
)

const pageSize = 100

// nothing is the type of an answer that is not read.
type nothing struct{}

// do sends a request and returns the answer's body.
func (c *Client) do(ctx context.Context, request *http.Request) ([]byte, *gogithub.Response, error) {
	response, err := c.api.BareDo(ctx, request)
	if err != nil {
		return nil, response, explain(request, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return body, response, err
}

func (c *Client) newGet(path string, query url.Values) (*http.Request, error) {
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	return c.api.NewRequest(http.MethodGet, path, nil)
}

func decode[T any](request *http.Request, body []byte) (T, error) {
	var value T
	if err := json.Unmarshal(body, &value); err != nil {
		return value, fmt.Errorf("%s %s: the answer is not GitHub's JSON (%w); check GITHUB_API_URL", request.Method, request.URL.Path, err)
	}
	return value, nil
}

// get reads one object.
func get[T any](ctx context.Context, c *Client, path string, query url.Values) (T, error) {
	value, _, err := getPage[T](ctx, c, path, query)
	return value, err
}

// links says which pages follow; zero is none.
type links struct{ next, last int }

func getPage[T any](ctx context.Context, c *Client, path string, query url.Values) (T, links, error) {
	var zero T
	request, err := c.newGet(path, query)
	if err != nil {
		return zero, links{}, err
	}
	body, response, err := c.do(ctx, request)
	if err != nil {
		return zero, links{}, err
	}
	value, err := decode[T](request, body)
	return value, links{response.NextPage, response.LastPage}, err
}

// send writes, and reads the answer as a T.
func send[T, Body any](ctx context.Context, c *Client, method, path string, payload Body) (T, error) {
	var zero T
	request, err := c.api.NewRequest(method, path, payload)
	if err != nil {
		return zero, err
	}
	body, response, err := c.do(ctx, request)
	if err != nil || response.StatusCode == http.StatusNoContent {
		return zero, err
	}
	return decode[T](request, body)
}

// create posts something that must not be doubled. After a fault it asks whether the write
// happened all the same, and posts again only if not.
func create[T, Body any](ctx context.Context, c *Client, path string, payload Body, happened func() (T, bool, error)) (T, error) {
	for retries := 0; ; retries++ {
		value, err := send[T](withOptions(ctx, options{once: true}), c, http.MethodPost, path, payload)
		if err == nil || !mayHaveHappened(err) || retries == maxRetries {
			return value, err
		}
		wait := 2 * c.transport.config.Backoff << retries
		if fault, ok := errors.AsType[*Error](err); ok {
			if wait = retryAfter(fault.header, wait); wait > longestWait {
				return value, err
			}
		}
		if err := sleep(ctx, wait); err != nil {
			return value, err
		}
		if value, found, err := happened(); found || err != nil {
			return value, err
		}
	}
}

func paged(query url.Values, page int) url.Values {
	paged := url.Values{"per_page": {strconv.Itoa(pageSize)}}
	maps.Copy(paged, query)
	if page > 1 {
		paged.Set("page", strconv.Itoa(page))
	}
	return paged
}

// list reads every page of a list that GitHub sends as an array.
func list[T any](ctx context.Context, c *Client, path string, query url.Values) ([]T, error) {
	return listIn(ctx, c, path, query, func(page []T) []T { return page })
}

// listIn reads every page of a list that GitHub wraps in an object. Once the first page has said
// how many there are, the rest are read concurrently.
func listIn[Page, T any](ctx context.Context, c *Client, path string, query url.Values, items func(Page) []T) ([]T, error) {
	var all []T
	for from, to := 1, 1; ; {
		pages := make([][]T, to-from+1)
		var after links
		group, ctx := errgroup.WithContext(ctx)
		for number := from; number <= to; number++ {
			group.Go(func() error {
				page, links, err := getPage[Page](ctx, c, path, paged(query, number))
				pages[number-from] = items(page)
				if number == to {
					after = links
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		all = append(all, slices.Concat(pages...)...)
		// A full page that came from the cache may have gained a successor since.
		if after.next == 0 && len(pages[to-from]) < pageSize {
			return all, nil
		}
		from, to = to+1, max(to+1, after.last)
	}
}

// listWhile reads a sorted list, page by page, up to the first item that is not wanted.
func listWhile[T any](ctx context.Context, c *Client, path string, query url.Values, wanted func(T) bool) ([]T, error) {
	var all []T
	for number := 1; ; number++ {
		page, err := get[[]T](ctx, c, path, paged(query, number))
		if err != nil {
			return nil, err
		}
		if end := slices.IndexFunc(page, func(item T) bool { return !wanted(item) }); end >= 0 {
			return append(all, page[:end]...), nil
		}
		if all = append(all, page...); len(page) < pageSize {
			return all, nil
		}
	}
}

func itoa[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }
