package state

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/github"
)

// Message is an item of the outbox: some writes, and the comment or reaction that tells of them. It
// is committed with the change that called for it and delivered afterwards, and stays in the index
// until a later run has seen it on GitHub.
type Message struct {
	Key   string    `json:"key"`
	Time  time.Time `json:"time"`
	Issue int       `json:"issue,omitempty"` // zero for the tracking issue
	Body  string    `json:"body,omitempty"`  // with none, it comments only if a write has something to say
	React int64     `json:"react,omitempty"` // the comment whose command was accepted
	// Writes are stored beside the other keys, each under the name of its kind. Package publish reads them.
	Writes map[string]json.RawMessage `json:"-"`
}

// Marker is the first line of the message's comment.
func (m Message) Marker() string { return "<!-- wiggum-reply " + m.Key + " -->" }

// Expired reports whether it is too late to deliver the message.
func (m Message) Expired(now time.Time) bool { return now.Sub(m.Time) > CommandLife }

// IsAmong reports whether the message's comment is one of these.
func (m Message) IsAmong(comments []github.Comment) bool {
	return slices.ContainsFunc(comments, func(c github.Comment) bool { return strings.HasPrefix(c.Body, m.Marker()) })
}

type plainMessage Message

// MarshalJSON writes the message as index.json has it.
func (m Message) MarshalJSON() ([]byte, error) {
	own, err := json.Marshal(plainMessage(m))
	if err != nil || len(m.Writes) == 0 {
		return own, err
	}
	writes, err := json.Marshal(m.Writes)
	return slices.Concat(bytes.TrimSuffix(own, []byte("}")), []byte(","), bytes.TrimPrefix(writes, []byte("{"))), err
}

// UnmarshalJSON reads a message of index.json.
func (m *Message) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*plainMessage)(m)); err != nil {
		return err
	}
	err := json.Unmarshal(data, &m.Writes)
	for _, own := range []string{"key", "time", "issue", "body", "react"} {
		delete(m.Writes, own)
	}
	return err
}
