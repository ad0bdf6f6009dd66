// Package github makes every REST call, through go-github's services, and hands out small whole values.
// It pages through every list, retries what may pass, and never sends the token to another host.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v88/github"

	"github.com/wiggum/wiggum/internal/version"
)

// DefaultURL is the API of github.com.
const DefaultURL = "https://api.github.com"

// Config says where GitHub is and how to speak to it.
type Config struct {
	BaseURL string // used as given; DefaultURL when empty
	// GraphQLURL is derived from BaseURL when empty.
	GraphQLURL string
	Token      string
	// Transport authenticates requests in place of Token.
	Transport http.RoundTripper
	// Cache makes repeated reads conditional. With none, the client has a small one of its own.
	Cache *Cache
	// Unpaced sends writes at once, for a server that has no secondary limits.
	Unpaced bool
	// Observe sees the answer to each attempt. It must not read the body.
	Observe func(*http.Response)
	// Timeout bounds one attempt, and Backoff is the wait before the first retry. Both have defaults.
	Timeout, Backoff time.Duration
}

// Client is a connection to GitHub under one token. It is safe for concurrent use.
type Client struct {
	base, graphQL, userAgent string
	http                     *http.Client
	transport                *transport
}

// New returns a client. It makes no request.
func New(config Config) (*Client, error) {
	address := cmp.Or(config.BaseURL, DefaultURL)
	base, err := url.Parse(strings.TrimRight(address, "/") + "/")
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, fmt.Errorf("%q is no API address; set GITHUB_API_URL to one like %s", address, DefaultURL)
	}
	// Enterprise Server has REST under /api/v3, and GraphQL beside it.
	graphQL := cmp.Or(config.GraphQLURL, strings.TrimSuffix(strings.TrimRight(address, "/"), "/v3")+"/graphql")
	if parsed, err := url.Parse(graphQL); err != nil || parsed.Host == "" {
		return nil, fmt.Errorf("%q is no API address; set GITHUB_GRAPHQL_URL to one like %s/graphql", graphQL, DefaultURL)
	}
	t := newTransport(config)
	return &Client{
		base: base.String(), graphQL: graphQL, userAgent: "wiggum/" + version.String(),
		http: &http.Client{Transport: t, CheckRedirect: followWithinAPI}, transport: t,
	}, nil
}

// api returns go-github's client, which is cheap to make. As a field it would be open to reflection,
// and the linker would keep every one of its services: some megabytes.
func (c *Client) api() *gh.Client {
	// Only a bad address is refused, and New has parsed it.
	api, _ := gh.NewClient(gh.WithHTTPClient(c.http), gh.WithURLs(&c.base, nil), gh.WithUserAgent(c.userAgent), gh.WithRateLimitRedirectionalEndpoints())
	return api
}

// followWithinAPI follows the redirect of a renamed repository, but none that would take the token
// elsewhere or turn a write into a read.
func followWithinAPI(next *http.Request, via []*http.Request) error {
	first := via[0]
	switch {
	case next.URL.Host != first.URL.Host, next.URL.Scheme != first.URL.Scheme, next.Method != first.Method:
		return http.ErrUseLastResponse
	case len(via) > 5:
		return errors.New("too many redirects")
	}
	return nil
}

// Quota returns how many requests are left until the reset, and false before GitHub has said.
func (c *Client) Quota() (remaining int, reset time.Time, known bool) {
	return c.transport.quotas.get(restResource)
}

// AskQuota brings Quota up to date, with a request that costs none of it.
func (c *Client) AskQuota(ctx context.Context) error { return done(c.api().RateLimit.Get(ctx)) }

// Points is Quota for GraphQL, which has a budget of its own.
func (c *Client) Points() (remaining int, reset time.Time, known bool) {
	return c.transport.quotas.get(graphQLResource)
}

// HTTP returns the client under every call, for GraphQL to share its token, retries, pacing and quotas.
// It sends the token to whatever address it is given.
func (c *Client) HTTP() *http.Client { return c.http }

// GraphQLURL returns the address of GraphQL.
func (c *Client) GraphQLURL() string { return c.graphQL }

// Repo is one repository, as the client's token sees it.
type Repo struct {
	*Client
	owner, name   string
	quickComments CommentReader // nil for none
}

// Repo returns the repository OWNER/REPO. It makes no request.
func (c *Client) Repo(fullName string) (*Repo, error) {
	owner, name, _ := strings.Cut(fullName, "/")
	if !isName(owner) || !isName(name) {
		return nil, fmt.Errorf("%q is no repository; write OWNER/REPO", fullName)
	}
	return &Repo{Client: c, owner: owner, name: name}, nil
}

func isName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	return name != "" && name != "." && name != ".." && strings.Trim(name, allowed) == ""
}

// As returns the repository as another token sees it, with a cache, a pace and a quota of its own.
func (r *Repo) As(token string) *Repo {
	old, client := r.transport.config, *r.Client
	client.transport = newTransport(Config{Token: token, Unpaced: old.Unpaced, Observe: old.Observe, Timeout: old.Timeout, Backoff: old.Backoff})
	client.http = &http.Client{Transport: client.transport, CheckRedirect: followWithinAPI}
	return &Repo{Client: &client, owner: r.owner, name: r.name}
}

// WebURL asks for the address of the repository's page.
func (r *Repo) WebURL(ctx context.Context) (string, error) {
	found, err := answer(r.api().Repositories.Get(ctx, r.owner, r.name))
	return found.GetHTMLURL(), err
}

// FullName returns OWNER/REPO.
func (r *Repo) FullName() string { return r.owner + "/" + r.name }

// read fetches a path of the repository, for the few reads of which go-github's services lose too much.
func (r *Repo) read(ctx context.Context, path string, into any, options ...gh.RequestOption) error {
	request, err := r.api().NewRequest(ctx, http.MethodGet, "repos/"+r.FullName()+"/"+path, nil, options...)
	if err != nil {
		return err
	}
	return explain(r.api().Do(request, into))
}

// escape makes a name with slashes fit for an address.
func escape(path string) string {
	return strings.Join(each(strings.Split(path, "/"), url.PathEscape), "/")
}
