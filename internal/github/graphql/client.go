// Package graphql makes every GraphQL call, on the REST client's transport, and hands out the same values as
// package github. Whatever it cannot give whole it marks as such, for REST to read.
//
// The operations are in operations.graphql. After changing them, cut the schema and generate the types again:
//
//	WIGGUM_GRAPHQL_SCHEMA=…/@octokit/graphql-schema/schema.graphql go test -tags openapi ./schema -update
//	go test ./typed -update
package graphql

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	genqlient "github.com/Khan/genqlient/graphql"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/version"
)

// How long GraphQL is left alone after it has failed.
const (
	afterFault   = time.Minute
	afterRefusal = time.Hour
)

// ErrUnavailable marks the error of a call that was not sent, or not run: the server has no GraphQL,
// refuses the operation, has failed lately, or has no points left.
var ErrUnavailable = errors.New("GraphQL is unavailable")

// Error is an error that GitHub gave in an answer with the status 200.
type Error struct {
	Type       string // such as NOT_FOUND, FORBIDDEN, STALE_DATA or UNPROCESSABLE; a time-out has none
	Message    string
	Path       []json.RawMessage
	Extensions struct{ Code string }
}

func (e *Error) Error() string {
	return fmt.Sprintf("GitHub answered %s%q", strings.TrimLeft(e.Type+" ", " "), e.Message)
}

// HasType reports whether GitHub answered with an error of one of some types.
func HasType(err error, types ...string) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(types, refusal.Type)
}

// Repo is one repository. It is safe for concurrent use, and remembers that GraphQL has failed.
type Repo struct {
	rest        *github.Repo
	owner, name string

	mu      sync.Mutex
	retryAt time.Time
	failure error
}

// For returns a repository as GraphQL shows it. It makes no request.
func For(repo *github.Repo) *Repo {
	owner, name, _ := strings.Cut(repo.FullName(), "/")
	return &Repo{rest: repo, owner: owner, name: name}
}

// Failure returns why GraphQL is being left alone, or nil if it is not.
func (r *Repo) Failure() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Now().Before(r.retryAt) {
		return r.failure
	}
	if remaining, reset, known := r.rest.Points(); known && remaining == 0 {
		return &github.RateLimited{Reset: reset}
	}
	return nil
}

// caller is a function that genqlient's operations can be sent through.
type caller func(context.Context, *genqlient.Request, *genqlient.Response) error

func (c caller) MakeRequest(ctx context.Context, request *genqlient.Request, response *genqlient.Response) error {
	return c(ctx, request, response)
}

// optional sends what REST can do too, and so sends nothing for a while after a failure.
func (r *Repo) optional() caller {
	return func(ctx context.Context, request *genqlient.Request, response *genqlient.Response) error {
		if failure := r.Failure(); failure != nil {
			return fmt.Errorf("%w: %w", ErrUnavailable, failure)
		}
		err := r.send(ctx, request, response)
		if pause := pauseAfter(err); pause > 0 && ctx.Err() == nil {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.retryAt, r.failure = time.Now().Add(pause), err
		}
		return err
	}
}

func pauseAfter(err error) time.Duration {
	limit, limited := errors.AsType[*github.RateLimited](err)
	switch {
	case err == nil, HasType(err, "NOT_FOUND", "STALE_DATA", "UNPROCESSABLE"):
		return 0
	case limited:
		return min(max(time.Until(limit.Reset), afterFault), afterRefusal)
	case errors.Is(err, ErrUnavailable), HasType(err, "FORBIDDEN", "INSUFFICIENT_SCOPES"):
		return afterRefusal
	}
	return afterFault
}

func (r *Repo) send(ctx context.Context, request *genqlient.Request, response *genqlient.Response) error {
	data, err := r.post(ctx, request)
	if err == nil {
		err = json.Unmarshal(data, response.Data)
	}
	if err != nil {
		return fmt.Errorf("GraphQL %s: %w", request.OpName, err)
	}
	return nil
}

// post returns the data of an answer that has no error, but for absent files. Partial data is not believed.
func (r *Repo) post(ctx context.Context, operation *genqlient.Request) (json.RawMessage, error) {
	body, err := json.Marshal(operation)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.rest.GraphQLURL(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "wiggum/"+version.String())
	response, err := r.rest.HTTP().Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Data    json.RawMessage
		Errors  []*Error
		Message string
	}
	unreadable := json.NewDecoder(response.Body).Decode(&answer)
	if status := response.StatusCode; status != http.StatusOK {
		err = &github.Error{Method: request.Method, Path: request.URL.Path, Status: status, Message: cmp.Or(answer.Message, http.StatusText(status))}
		if status < http.StatusInternalServerError {
			err = fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		return nil, err
	}
	if failures := slices.DeleteFunc(answer.Errors, isAbsentFile); len(failures) > 0 {
		return nil, r.explain(failures[0], answer.Data != nil)
	}
	if unreadable != nil || !bytes.HasPrefix(answer.Data, []byte("{")) {
		return nil, errors.New("the answer is not GitHub's JSON; check GITHUB_GRAPHQL_URL")
	}
	return answer.Data, nil
}

func (r *Repo) explain(failure *Error, ran bool) error {
	switch {
	case strings.HasPrefix(failure.Type, "RATE_LIMIT"):
		remaining, reset, known := r.rest.Points()
		if !known || remaining > 0 { // It is a secondary limit.
			reset = time.Now().Add(afterFault)
		}
		return fmt.Errorf("%w: %w", ErrUnavailable, &github.RateLimited{Reset: reset})
	case !ran && (failure.Extensions.Code != "" || failure.Type != ""):
		return fmt.Errorf("%w: %w", ErrUnavailable, failure)
	}
	return failure
}

// isAbsentFile reports whether an error only says that a file is not there. Each field that asks for one has a name that ends so.
func isAbsentFile(e *Error) bool {
	return e != nil && e.Type == "NOT_FOUND" && len(e.Path) > 0 && bytes.HasSuffix(e.Path[len(e.Path)-1], []byte(`File"`))
}
