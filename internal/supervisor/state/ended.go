package state

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/worth"
)

// endedBatch is how many accounts the index holds before they move to a file of their own.
const endedBatch = 100

// Ended is the accounts of pull requests that have ended, oldest first. The latest are in the index
// and the rest in a chain of files that are written once, so keeping an account costs no request.
type Ended struct {
	Pulls []worth.Pull `json:"pulls,omitempty"`
	// Earlier is the file that holds those before, and Saved when it was written.
	Earlier string    `json:"earlier,omitempty"`
	Saved   time.Time `json:"saved,omitzero"`
}

type endedFile struct {
	Version int `json:"version"`
	Ended
}

// Account says what has come of a pull request so far.
func (r *Record) Account(pull github.Pull) worth.Pull {
	account := worth.Pull{
		Number: pull.Number, Component: r.Component, Opened: pull.CreatedAt, Merged: pull.IsMerged(),
		Reverted: r.RevertedBy != "", Proceeded: r.Verdict == health.Proceed || len(r.Published) == 0, Read: len(r.Waivers)+len(r.Approvals) > 0 || r.Reviewed,
	}
	if !pull.IsOpen() {
		account.Ended = pull.ClosedAt
	}
	for _, rule := range r.Blocked {
		if account.Rules == nil {
			account.Rules = map[string]worth.Fate{}
		}
		waived := hasFindingOf(rule, r.Waivers)
		account.Rules[rule] = worth.Fate{
			Waived: waived, Disputed: hasFindingOf(rule, r.Disputes), Cured: !waived && (account.Proceeded || !hasFindingOf(rule, r.Published)),
		}
	}
	return account
}

// hasFindingOf reports whether one of the ids is that of a rule's finding: the rule, a dash and a digest.
func hasFindingOf[T any](rule string, byID map[string]T) bool {
	for id := range byID {
		if digest, ok := strings.CutPrefix(id, rule+"-"); ok && !strings.Contains(digest, "-") {
			return true
		}
	}
	return false
}

// KeepAccount adds an ended pull request's account, unless it is the one that was kept last.
func (f *Files) KeepAccount(ix *Index, record *Record, account worth.Pull, now time.Time) error {
	digest := Digest(fmt.Sprint(account.Ended.Unix(), account.Merged, account.Reverted))
	if record.Accounted == digest {
		return nil
	}
	record.Accounted = digest
	if ix.Ended.Pulls = append(ix.Ended.Pulls, account); len(ix.Ended.Pulls) < endedBatch {
		return nil
	}
	file := fmt.Sprintf("archive/ended/%s-%d.json", now.UTC().Format("2006-01/02T150405"), account.Number)
	full := endedFile{formatVersion, ix.Ended}
	ix.Ended = Ended{Earlier: file, Saved: now}
	return writeJSON(f, file, &full)
}

// Accounts returns those that were kept since a moment, and perhaps some more, oldest first.
func (f *Files) Accounts(ix *Index, since time.Time) ([]worth.Pull, error) {
	batches, read := [][]worth.Pull{ix.Ended.Pulls}, map[string]bool{}
	for ended := ix.Ended; ended.Earlier != "" && !ended.Saved.Before(since) && !read[ended.Earlier]; {
		var file endedFile
		if err := readJSON(f, ended.Earlier, &file, &file.Version); err != nil {
			return nil, err
		}
		if len(file.Pulls) == 0 {
			return nil, Unreadable(ended.Earlier, errors.New("it is absent or empty"))
		}
		read[ended.Earlier], ended, batches = true, file.Ended, append(batches, file.Pulls)
	}
	slices.Reverse(batches)
	return slices.Concat(batches...), nil
}
