package revert

import (
	"fmt"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/github"
)

func TestMergeLines(t *testing.T) {
	const base, conflict = "a\nb\nc\nd\ne", "conflict"
	for name, c := range map[string]struct{ ours, theirs, want string }{
		"apart":              {"A\nb\nc\nd\ne", "a\nb\nc\nd\ne\nf\n", "A\nb\nc\nd\ne\nf\n"},
		"partly the same":    {"A\nb\nc\ne", "A\nb\nc\nd\ne", "A\nb\nc\ne"},
		"one line":           {"a\nB\nc\nd\ne", "a\nb2\nc\nd\ne", conflict},
		"neighbours":         {"a\nB\nc\nd\ne", "a\nb\nC\nd\ne", conflict},
		"added at one place": {"a\nx\nb\nc\nd\ne", "a\ny\nb\nc\nd\ne", conflict},
		"inside a removal":   {"a\ne", "a\nb\nc\nx\nd\ne", conflict},
		"binary":             {"\x00\nb\nc\nd\ne", "a\nb\nc\nd\nE", conflict},
	} {
		got, clean := mergeLines(base, c.ours, c.theirs)
		if !clean {
			got = conflict
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestARebaseIsToldByItsMessages(t *testing.T) {
	// commits are newest first, and each is named for its place.
	commits := func(prefix string, apart time.Duration, messages ...string) (list []github.Commit) {
		for i, message := range messages {
			commit := github.Commit{SHA: fmt.Sprint(prefix, i), Parents: []github.Object{{SHA: fmt.Sprint(prefix, i+1)}}}
			commit.Git.Message, commit.Git.Committer.Date = message, time.Unix(0, 0).Add(-time.Duration(i)*apart)
			list = append(list, commit)
		}
		return list
	}
	own := commits("own", 0, "first", "empty", "last")
	for name, c := range map[string]struct {
		history []github.Commit
		want    string
	}{
		"a squash":                     {commits("", 0, "All of it (#7)", "last", "first"), "1"},
		"a rebase":                     {commits("", time.Second, "last", "empty", "first", "first"), "3"},
		"one that dropped a commit":    {commits("", time.Second, "last", "first", "other"), "2"},
		"an old commit of those words": {commits("", time.Hour, "last", "first"), "1"},
	} {
		if got := beneathRebased(c.history, own); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
