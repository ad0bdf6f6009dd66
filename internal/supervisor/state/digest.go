package state

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

// Digest is a short fingerprint of some texts.
func Digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write([]byte(strconv.Itoa(len(part)) + ":" + part))
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// ClaimOf identifies all that a pull request says of itself, and its head.
func ClaimOf(pull github.Pull, policy health.Policy) string {
	labels := slices.Sorted(slices.Values(OthersLabels(pull, policy)))
	return Digest(append(labels, pull.Head.SHA, pull.Base.Ref, pull.Title, pull.Body, fmt.Sprint(pull.Draft, pull.State, pull.ClosedAt.Unix()))...)
}

// OthersLabels leaves out the label that wiggum itself puts on a pull request, which is no change to it.
func OthersLabels(pull github.Pull, policy health.Policy) []string {
	return slices.DeleteFunc(pull.LabelNames(), func(label string) bool { return strings.EqualFold(label, policy.Notify.Label) })
}

// HoldDigest identifies what the gate and the amygdala hold a pull request for. It is empty for nothing.
func HoldDigest(holds []rules.Finding) string {
	if len(holds) == 0 {
		return ""
	}
	var messages []string
	for _, hold := range holds {
		messages = append(messages, hold.Message)
	}
	return Digest(messages...)
}

// CommentDigest ignores what GitHub trims.
func CommentDigest(body string) string { return Digest(strings.TrimSpace(body)) }

// HasOwnMarker reports whether a comment starts as all of wiggum's do.
func HasOwnMarker(body string) bool { return strings.HasPrefix(body, "<!-- wiggum") }
