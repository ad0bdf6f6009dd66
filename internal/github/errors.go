package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v88/github"
)

// ErrTooLarge is an answer that is longer than its reader accepts.
var ErrTooLarge = errors.New("the answer is too large")

var errUnknownCommit = errors.New(`GitHub answered 404 "No commit found for the ref"; check the ref, or try again later`)

// Error is a request that GitHub answered with a refusal or a fault.
type Error struct {
	Method  string
	Path    string
	Status  int
	Message string // GitHub's own words
	header  http.Header
}

func (e *Error) Error() string {
	said := fmt.Sprintf("%s %s: GitHub answered %d %q", e.Method, e.Path, e.Status, e.Message)
	switch {
	case e.Status == http.StatusUnauthorized:
		return said + "; set GITHUB_TOKEN to a valid token"
	case NeedsPaidPlan(e):
		return said + "; a private repository on the free plan has no branch rules"
	case e.Status == http.StatusForbidden:
		return said + "; check the token's permissions"
	case e.Status == http.StatusNotFound:
		return said + "; check the name, and that the token may see it"
	case e.Status >= http.StatusInternalServerError:
		return said + "; try again later"
	}
	return said
}

// RateLimited is a spent rate limit.
type RateLimited struct {
	Reset time.Time
}

func (e *RateLimited) Error() string {
	return "GitHub's rate limit is spent; try again after " + e.Reset.UTC().Format(time.RFC3339)
}

// HasStatus reports whether GitHub answered with one of some statuses.
func HasStatus(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(statuses, refusal.Status)
}

// IsNotFound reports whether GitHub answered 404.
func IsNotFound(err error) bool { return HasStatus(err, http.StatusNotFound) }

// NeedsPaidPlan reports whether GitHub refused because the owner's plan lacks the feature.
func NeedsPaidPlan(err error) bool {
	return HasStatus(err, http.StatusForbidden) && says(err, "upgrade to github")
}

// mayHaveHappened reports whether a write that failed might have been applied all the same.
func mayHaveHappened(err error) bool {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status >= http.StatusInternalServerError
	}
	_, limited := errors.AsType[*RateLimited](err)
	return !limited
}

// explain turns go-github's errors into ours.
func explain(response *gh.Response, err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		if address, unparsed := url.Parse(failed.URL); unparsed == nil {
			return fmt.Errorf("%s %s: %w", strings.ToUpper(failed.Op), address.Path, failed.Err)
		}
	}
	if err == nil || response == nil {
		return err
	}
	request := response.Request
	if response.StatusCode < http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: the answer is not GitHub's JSON (%w); check GITHUB_API_URL", request.Method, request.URL.Path, err)
	}
	words := []string{http.StatusText(response.StatusCode)}
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		words[0] = cmp.Or(refusal.Message, words[0])
		for _, detail := range refusal.Errors {
			words = append(words, cmp.Or(detail.Message, detail.Field+" "+detail.Code))
		}
	}
	return &Error{Method: request.Method, Path: request.URL.Path, Status: response.StatusCode, Message: strings.Join(words, ": "), header: response.Header}
}

// withoutURL drops the address from a transport's error, since a download's address is a secret.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
