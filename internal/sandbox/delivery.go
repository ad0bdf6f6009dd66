package sandbox

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
)

// Event is a webhook, or what a workflow finds at GITHUB_EVENT_PATH. It holds the state at the
// time that it was made. The sandbox sends none by itself, so a story can drop, repeat and reorder them.
type Event struct {
	Name    string
	ID      string // of the delivery
	Payload []byte
}

// Deliver posts the event to url, signed with secret, and returns the answer's status.
func (e Event) Deliver(ctx context.Context, url, secret string) (int, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(e.Payload))
	if err != nil {
		return 0, err
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(e.Payload)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Event", e.Name)
	request.Header.Set("X-GitHub-Delivery", e.ID)
	request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}
