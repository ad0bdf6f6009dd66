package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	enterprisePrefix = "/api/v3"
	maxRequestBody   = 100 << 20
)

// handler wraps answer in what all requests share: hooks, latency, faults and the log.
func (g *GitHub) handler(answer func(*call) reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBody))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		g.mu.Lock()
		hooks, latency, mode := g.hooks, g.latency, g.graphQL.mode
		entry := Request{
			Method: r.Method, Path: strings.TrimPrefix(r.URL.Path, enterprisePrefix), Query: r.URL.RawQuery,
			Time: g.now(), Write: r.Method != http.MethodGet, Storage: "http://"+r.Host == g.storageURL,
		}
		g.mu.Unlock()
		graphQL := readGraphQL(&entry, body)
		if graphQL != nil && mode == GraphQLAbsent {
			send(w, notFound(), false)
			return
		}
		for _, hook := range hooks {
			hook(entry)
		}
		time.Sleep(latency)

		c := &call{hub: g, request: r, query: r.URL.Query(), body: body, header: w.Header(), graphQL: graphQL}
		result, fault := g.handle(c, entry, answer)
		if fault != nil && fault.Hang {
			select {
			case <-r.Context().Done():
			case <-g.closed:
			}
		}
		send(w, result, fault != nil && fault.CutOff)
	}
}

func (g *GitHub) handle(c *call, entry Request, answer func(*call) reply) (result reply, fault *Fault) {
	defer g.lock()()
	c.header.Set("Date", g.now().Format(http.TimeFormat))
	fault = g.faultFor(entry)
	if fault == nil || fault.Applied || fault.CutOff {
		result = answer(c)
	}
	if fault != nil {
		result = fault.spoil(result)
		if !fault.CutOff {
			c.header.Del("ETag")
			c.header.Del("Link")
		}
		for name, values := range fault.Header {
			c.header[http.CanonicalHeaderKey(name)] = values
		}
	}
	entry.Status, entry.Faulted = result.status, fault != nil
	if c.graphQL != nil {
		entry.Points = c.graphQL.points
	}
	g.requests = append(g.requests, entry)
	return result, fault
}

func send(w http.ResponseWriter, result reply, cutOff bool) {
	if result.status == 0 || cutOff && len(result.body) == 0 {
		panic(http.ErrAbortHandler)
	}
	if len(result.body) > 0 {
		w.Header().Set("Content-Type", cmp.Or(result.mediaType, "application/json; charset=utf-8"))
		w.Header().Set("Content-Length", strconv.Itoa(len(result.body)))
	}
	if result.location != "" {
		w.Header().Set("Location", result.location)
	}
	w.WriteHeader(result.status)
	if cutOff {
		// Falling short of Content-Length makes the server close the connection.
		result.body = result.body[:len(result.body)/2]
	}
	_, _ = w.Write(result.body) // a client that has gone needs no answer
}

func (g *GitHub) answerAPI(c *call) reply {
	if c.graphQL != nil {
		return g.answerGraphQL(c)
	}
	r := c.request
	path := strings.TrimPrefix(r.URL.EscapedPath(), enterprisePrefix)
	route, params := findRoute(g.routes, r.Method, path)
	if route == nil {
		g.complain("unknown route %s %s", r.Method, path)
		return notFound()
	}
	c.params = params
	for name := range maps.Keys(c.query) {
		if !route.takes(name) {
			return c.unexpected("query parameter " + name)
		}
	}
	who, known := g.authenticate(r.Header.Get("Authorization"))
	if !known {
		return refuse(http.StatusUnauthorized, "Bad credentials")
	}
	c.credential = who

	quota := g.quotaOf(who)
	defer quota.describe(c.header)
	if path == "/rate_limit" {
		return route.serve(c)
	}
	if quota.remaining <= 0 && !g.unlimited {
		return refuse(http.StatusForbidden, "API rate limit exceeded for "+who.quota)
	}
	result := c.conditional(route.serve(c))
	if result.status != http.StatusNotModified && !g.unlimited {
		quota.remaining--
	}
	return result
}

// conditional tags a successful read, and answers 304 to a client that has it already.
func (c *call) conditional(result reply) reply {
	if c.request.Method != http.MethodGet || result.status != http.StatusOK {
		return result
	}
	// The tag covers the body alone, so a full page stays "unchanged" when a next page appears.
	tagged := result.body
	if c.hub.tagByToken {
		tagged = append([]byte(c.request.Header.Get("Authorization")), tagged...)
	}
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256(tagged))
	c.header.Set("ETag", "W/"+tag)
	c.header.Set("Cache-Control", "private, max-age=60, s-maxage=60")
	c.header.Set("Vary", "Accept, Authorization")
	if strings.Contains(c.request.Header.Get("If-None-Match"), tag) {
		return reply{status: http.StatusNotModified}
	}
	return result
}

// download redirects to content in storage, by a link that lasts a minute.
func (c *call) download(path string, content []byte) reply {
	c.hub.downloads[path] = content
	expires := url.Values{"expires": {c.hub.now().Add(time.Minute).Format(time.RFC3339)}}
	return reply{status: http.StatusFound, location: c.hub.storageURL + path + "?" + expires.Encode()}
}

func (g *GitHub) answerStorage(c *call) reply {
	if c.request.Header.Get("Authorization") != "" {
		g.complain("a token was sent to storage, for %s", c.request.URL.Path)
		return refuse(http.StatusUnauthorized, "Storage takes no token")
	}
	content, found := g.downloads[c.request.URL.Path]
	if !found {
		return refuse(http.StatusNotFound, "The specified blob does not exist.")
	}
	if expires, err := time.Parse(time.RFC3339, c.query.Get("expires")); err != nil || g.now().After(expires) {
		return refuse(http.StatusForbidden, "The link has expired")
	}
	return reply{status: http.StatusOK, body: content, mediaType: "application/octet-stream"}
}
