package app

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/queue"
	"github.com/wiggum/wiggum/internal/supervisor/event"
)

const (
	maxWebhook = 25 << 20
	// largeWebhook is the size from which webhooks take turns: anyone can send one, and it is held
	// in memory until its signature can be checked.
	largeWebhook = 256 << 10
)

// answer is how a webhook ends.
type answer struct {
	status int
	result string // the label in the metrics
	words  string
}

var (
	stored   = answer{http.StatusAccepted, "stored", "stored"}
	ignored  = answer{http.StatusOK, "ignored", "nothing to do"}
	unsigned = answer{http.StatusUnauthorized, "unsigned", "X-Hub-Signature-256 is missing or wrong; the App and the server need the same webhook secret"}
	tooLarge = answer{http.StatusRequestEntityTooLarge, "too_large", "a webhook has at most 25 MB"}
	unstored = answer{http.StatusServiceUnavailable, "failed", "the event could not be stored; redeliver it, or leave it to the next sweep"}
)

func malformed(err error) answer { return answer{http.StatusBadRequest, "malformed", err.Error()} }

func (s *Server) webhook(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	r.Body = http.MaxBytesReader(w, r.Body, maxWebhook)
	a := s.receive(r)
	s.metrics.webhooks.WithLabelValues(a.result).Inc()
	s.metrics.acknowledging.Observe(time.Since(began).Seconds())
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(a.status)
	fmt.Fprintln(w, a.words)
}

func (s *Server) receive(r *http.Request) answer {
	if r.ContentLength > maxWebhook {
		return tooLarge
	}
	digits, isSHA256 := strings.CutPrefix(r.Header.Get("X-Hub-Signature-256"), "sha256=")
	signature, err := hex.DecodeString(digits)
	if !isSHA256 || err != nil || len(signature) != sha256.Size {
		return unsigned
	}
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), largeWebhook)+bytes.MinRead))
	_, err = body.ReadFrom(io.LimitReader(r.Body, largeWebhook))
	if err == nil && body.Len() == largeWebhook {
		room := r.ContentLength
		if room < 0 {
			room = maxWebhook
		}
		ctx, cancel := context.WithTimeout(r.Context(), 10*time.Second)
		defer cancel()
		if s.bodies.Acquire(ctx, room) != nil {
			return unstored
		}
		defer s.bodies.Release(room)
		body.Grow(int(room) - largeWebhook + bytes.MinRead)
		_, err = body.ReadFrom(r.Body)
	}
	if errors.As(err, new(*http.MaxBytesError)) {
		return tooLarge
	} else if err != nil {
		return malformed(errors.New("the body was cut short"))
	}
	mac := hmac.New(sha256.New, []byte(s.config.WebhookSecret))
	mac.Write(body.Bytes())
	if !hmac.Equal(mac.Sum(nil), signature) {
		return unsigned
	}
	return s.store(r, body.Bytes())
}

func (s *Server) store(r *http.Request, payload []byte) answer {
	name, delivery := r.Header.Get("X-Github-Event"), r.Header.Get("X-Github-Delivery")
	work, err := s.workFor(name, payload)
	if err != nil {
		s.log.Warn("a signed webhook cannot be read", "event", name, "delivery", delivery, "error", err)
		return malformed(err)
	}
	if len(work.Targets) == 0 {
		return ignored
	}
	if err := s.queue.Add(r.Context(), work); err != nil {
		s.log.Error("a webhook was not stored", "event", name, "delivery", delivery, "error", err)
		return unstored
	}
	return stored
}

func (s *Server) workFor(name string, payload []byte) (queue.Work, error) {
	switch name {
	case "":
		return queue.Work{}, errors.New("the header X-GitHub-Event is missing")
	case "installation", "installation_repositories":
		return installationWork(payload)
	}
	read, err := event.Read(name, payload, s.config.AppID)
	if err == nil && len(read.Targets) > 0 && (read.Installation == 0 || read.RepoID == 0 || read.Repo == "") {
		err = errors.New("the event names no installation or no repository; it must come from the App's own webhook")
	}
	subject := queue.Subject{Installation: read.Installation, RepoID: read.RepoID, Repo: read.Repo}
	return queue.Work{Subject: subject, Targets: read.Targets}, err
}

// installationWork sweeps an installation that has gained something. What it has lost fails, and is dropped then.
func installationWork(payload []byte) (queue.Work, error) {
	var event struct {
		Action       string `json:"action"`
		Installation struct {
			ID int64 `json:"id"`
		} `json:"installation"`
	}
	if err := json.Unmarshal(payload, &event); err != nil || event.Installation.ID == 0 {
		return queue.Work{}, errors.New("the event is not GitHub's JSON, or names no installation")
	}
	switch event.Action {
	case "deleted", "suspend", "removed":
		return queue.Work{}, nil
	}
	return sweepOf(queue.Subject{Installation: event.Installation.ID}), nil
}
