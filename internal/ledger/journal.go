package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

const journalFile = ".wiggum.journal"

// journal makes a folder's files change together. It is saved before the first of them is replaced
// and removed after the last, so whoever finds one can finish the work of a writer that died.
type journal map[string]journalEntry

// journalEntry is a file's new content, and enough of the old to recognise it.
type journalEntry struct {
	OldSize int    `json:"old_size"`
	OldSum  []byte `json:"old_sha256"`
	New     []byte `json:"new"`
	Log     bool   `json:"log"`
}

// applyTo returns what a file should hold, given what it holds now. People and scripts take no lock,
// so lines that they added to a log meanwhile are kept, and any other edit of theirs wins.
func (e journalEntry) applyTo(current []byte) []byte {
	sum := sha256.Sum256(current[:min(e.OldSize, len(current))])
	startsOld := bytes.Equal(sum[:], e.OldSum)
	switch {
	case startsOld && len(current) == e.OldSize:
		return e.New
	case startsOld && e.Log && (len(e.New) < e.OldSize || !bytes.HasPrefix(current, e.New)):
		return joinLines(e.New, current[e.OldSize:])
	}
	return current
}

// begin saves the journal of a book's writes. From then on they count as made.
func (f folder) begin(ctx context.Context, book *Book) (journal, error) {
	writes := journal{}
	for path, data := range book.written {
		old, err := book.base.read(ctx, path)
		if err != nil {
			return nil, err
		}
		sum := sha256.Sum256(old)
		writes[path] = journalEntry{
			OldSize: len(old), OldSum: sum[:], New: data,
			Log: path == outcomeLog || path == supervisorLog || path == notificationLog,
		}
	}
	data, err := json.Marshal(writes)
	if err != nil {
		return nil, err
	}
	return writes, f.replace(journalFile, data)
}

func (f folder) finish(writes journal) error {
	for _, path := range slices.Sorted(maps.Keys(writes)) {
		current, err := f.read(path)
		if err != nil {
			return err
		}
		if data := writes[path].applyTo(current); !bytes.Equal(data, current) {
			if err := f.replace(path, data); err != nil {
				return err
			}
		}
	}
	return os.Remove(f.path(journalFile))
}

// readJournal returns nil if no write is unfinished.
func (f folder) readJournal() (journal, error) {
	data, err := os.ReadFile(f.path(journalFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var writes journal
	err = json.Unmarshal(data, &writes)
	for path, entry := range writes {
		if !filepath.IsLocal(path) || entry.OldSize < 0 {
			err = fmt.Errorf("its entry for %q is not wiggum's", path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; remove it to give up the unfinished write", f.path(journalFile), err)
	}
	return writes, nil
}
