package sandbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// call is one request, with the things that its path names. Handlers run under the sandbox's lock.
type call struct {
	credential
	hub     *GitHub
	request *http.Request
	query   url.Values
	params  map[string]string
	body    []byte
	header  http.Header     // of the answer
	graphQL *graphQLRequest // nil for REST

	repo    *Repo
	issue   *Issue
	comment *Comment
	run     *Run
	check   *CheckRun
}

type reply struct {
	status    int
	body      []byte
	mediaType string
	location  string
}

func ok(body any) reply      { return reply{status: http.StatusOK, body: encode(body)} }
func created(body any) reply { return reply{status: http.StatusCreated, body: encode(body)} }
func notFound() reply        { return refuse(http.StatusNotFound, "Not Found") }

func invalid(format string, args ...any) reply {
	return refuse(http.StatusUnprocessableEntity, fmt.Sprintf(format, args...))
}

func refuse(status int, message string) reply {
	documentation := "https://docs.github.com/rest"
	if strings.Contains(message, "secondary rate limit") {
		// Clients tell a secondary limit by this address.
		documentation += "/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits"
	}
	return reply{status: status, body: encode(struct {
		Message       string `json:"message"`
		Documentation string `json:"documentation_url"`
		Status        string `json:"status"`
	}{message, documentation, strconv.Itoa(status)})}
}

// unexpected refuses what the sandbox does not know, and keeps it for Check.
func (c *call) unexpected(what string) reply {
	c.hub.complain("%s %s: unexpected %s", c.request.Method, c.request.URL.Path, what)
	return invalid("Unexpected %s", what)
}

// withBody decodes a request's JSON strictly before it calls handle.
func withBody[T any](handle func(*call, T) reply) func(*call) reply {
	return func(c *call) reply {
		var body T
		if len(c.body) > 0 {
			decoder := json.NewDecoder(bytes.NewReader(c.body))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(&body); err != nil {
				return c.unexpected("body: " + err.Error())
			}
		}
		return handle(c, body)
	}
}

// id is a numeric path parameter, or zero.
func (c *call) id(name string) int64 {
	id, _ := strconv.ParseInt(c.params[name], 10, 64)
	return id
}

// wants reports whether a filter is absent or names one of values.
func (c *call) wants(filter string, values ...string) bool {
	wanted := c.query.Get(filter)
	return wanted == "" || containsFold(values, wanted)
}

// within reports whether t passes the since and until filters, which the route has validated.
func (c *call) within(t time.Time) bool {
	since, _ := time.Parse(time.RFC3339, c.query.Get("since"))
	until, _ := time.Parse(time.RFC3339, c.query.Get("until"))
	return !t.Before(since) && (until.IsZero() || !t.After(until))
}

func (c *call) wantsRaw() bool { return strings.Contains(c.request.Header.Get("Accept"), "raw") }

func (c *call) positive(name string, fallback int) int {
	if n, err := strconv.ParseInt(c.query.Get(name), 10, 32); err == nil && n > 0 {
		return int(n)
	}
	return fallback
}

// page renders the page of items that the request asks for, and links to the others.
func page[T, J any](c *call, items []T, render func(T) J) []J {
	return pageOf(c, min(c.positive("per_page", 30), 100), items, render)
}

func pageOf[T, J any](c *call, size int, items []T, render func(T) J) []J {
	number, last := c.positive("page", 1), max(1, (len(items)+size-1)/size)
	var links []string
	link := func(relation string, to int) {
		query := c.request.URL.Query()
		query.Set("page", strconv.Itoa(to))
		links = append(links, fmt.Sprintf(`<%s%s?%s>; rel=%q`, c.hub.URL, c.request.URL.EscapedPath(), query.Encode(), relation))
	}
	if number < last {
		link("next", number+1)
		link("last", last)
	}
	if number > 1 {
		link("prev", number-1)
		link("first", 1)
	}
	if links != nil {
		c.header.Set("Link", strings.Join(links, ", "))
	}
	return each(first(items[min((number-1)*size, len(items)):], size), render)
}

func longer(text string, characters int) bool { return utf8.RuneCountInString(text) > characters }
