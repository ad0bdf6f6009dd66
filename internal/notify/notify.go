// Package notify posts a notice to the owner's address. That address is a secret, so no error holds any part of it.
package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"syscall"
	"time"
)

const timeout = 10 * time.Second

// Body is the JSON of a notice. Slack reads its text, and ignores the rest.
type Body struct {
	Text  string `json:"text"`
	Event string `json:"event"`
	Repo  string `json:"repo"`
	URL   string `json:"url"`
}

// ErrAddress is the error of an address that could never be posted to.
var ErrAddress = errors.New("the address for notices must be a URL that starts with https:// or http://")

// Check returns ErrAddress or nil.
func Check(address string) error {
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") {
		return ErrAddress
	}
	return nil
}

// unreachable says why there was no answer. It wraps nothing, since Go's errors quote the address or its host.
type unreachable string

func (u unreachable) Error() string { return "the address for notices " + string(u) }

// IsUnreachable reports whether an error of Post is the lack of any answer.
func IsUnreachable(err error) bool {
	_, is := errors.AsType[unreachable](err)
	return is
}

// Post sends a notice, in one attempt.
func Post(ctx context.Context, address string, body Body) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(data))
	if err != nil || Check(address) != nil {
		return ErrAddress
	}
	request.Header.Set("Content-Type", "application/json")
	// A redirect would turn the POST into a GET, whose 200 would pass for delivery.
	client := http.Client{Timeout: timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return cause(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 { // The answer's own words may repeat the address.
		return fmt.Errorf("the address for notices answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

func cause(err error) unreachable {
	_, unnamed := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case unnamed:
		return "has a host name that could not be resolved"
	case untrusted:
		return "has a certificate that is not trusted"
	case os.IsTimeout(err):
		return "did not answer in time"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "refused the connection"
	}
	return "gave no answer"
}
