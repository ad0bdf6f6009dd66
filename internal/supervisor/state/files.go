package state

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/textfile"
)

const indexFile = "index.json"

// Files is the state at one revision, with the changes made to it so far. A file is fetched when it
// is first used; since a revision never changes, when that happens alters no answer. Changes stay
// in memory until the ledger commits them.
type Files struct {
	ctx  context.Context // of the one attempt at a commit that it serves
	book *ledger.Book
}

// Open wraps a book for as long as the context lasts.
func Open(ctx context.Context, book *ledger.Book) *Files { return &Files{ctx: ctx, book: book} }

// View opens the latest state, and reads the amygdala and the index.
func View(ctx context.Context, store ledger.Store) (health.State, *Index, error) {
	book, err := store.View(ctx)
	if err != nil {
		return health.State{}, nil, err
	}
	return Open(ctx, book).Load()
}

// Load reads the amygdala and the index side by side. With an error, it returns what it could read.
func (f *Files) Load() (breakers health.State, index *Index, err error) {
	err = parallel.Together(
		func() (err error) { breakers, err = f.Breakers(); return err },
		func() (err error) { index, err = f.Index(); return err },
	)
	return breakers, index, err
}

// Revision is the commit that the files were read at, or that was made of them.
func (f *Files) Revision() string { return f.book.Revision() }

// Changed reports whether there is anything to commit.
func (f *Files) Changed() bool { return f.book.Changed() }

// Describe sets the subject of the commit.
func (f *Files) Describe(subject string) { f.book.Describe(subject) }

// Breakers returns the amygdala, or why it cannot be read, with no pull request's memory.
func (f *Files) Breakers() (health.State, error) {
	amygdala, err := f.book.Amygdala(f.ctx)
	if IsCorrupt(err) {
		return health.State{Unreadable: err.Error()}, nil
	}
	return health.State{Amygdala: amygdala}, err
}

// SetThreat sets a component's threat level.
func (f *Files) SetThreat(policy health.Policy, component string, level health.Threat) error {
	return f.book.SetThreat(f.ctx, policy, component, level)
}

// Log logs an outcome, unless it is unchanged.
func (f *Files) Log(outcome health.Outcome) error {
	_, err := f.book.Record(f.ctx, outcome)
	return err
}

// Tick runs the circuit breakers, and returns the changes that it logged.
func (f *Files) Tick(policy health.Policy, now time.Time) ([]health.Transition, error) {
	return f.book.Tick(f.ctx, policy, now)
}

// Override obeys a maintainer, and returns the changes that it logged.
func (f *Files) Override(policy health.Policy, order health.Override, now time.Time) ([]health.Transition, error) {
	return f.book.Override(f.ctx, policy, order, now)
}

// Amendment changes the amygdala, and returns the transitions that it logged.
type Amendment = func(*ledger.Book, health.Policy) ([]health.Transition, error)

// Amend applies an amendment.
func (f *Files) Amend(amend Amendment, policy health.Policy) ([]health.Transition, error) {
	return amend(f.book, policy)
}

// Index reads index.json.
func (f *Files) Index() (*Index, error) {
	ix := &Index{Pulls: map[int]Entry{}, Gate: map[string]GateMemory{}, Answered: map[int64]time.Time{}, Counted: map[string]int{}}
	if err := readJSON(f, indexFile, ix, &ix.Version); err != nil {
		return nil, err
	}
	if ix.Pulls == nil || ix.Gate == nil || ix.Answered == nil || ix.Counted == nil {
		return nil, Unreadable(indexFile, errors.New("a key is null"))
	}
	return ix, nil
}

// WriteIndex replaces index.json.
func (f *Files) WriteIndex(ix *Index) error { return writeJSON(f, indexFile, ix) }

// RecordFile is the path of a pull request's record.
func RecordFile(number int) string { return fmt.Sprintf("pulls/%d.json", number) }

// EndedRecordFile is where it is once the pull request has ended, a thousand to a folder.
func EndedRecordFile(number int) string {
	return fmt.Sprintf("archive/pulls/%d/%d.json", number/1000*1000, number)
}

// mayHaveEnded is false of a pull request that cannot have a record in the archive.
func (ix *Index) mayHaveEnded(number int) bool {
	e, known := ix.Pulls[number]
	return (!known || !e.IsOpen()) && (ix.Highest == 0 || number <= ix.HighestEnded)
}

// MayHaveRecord is false of a pull request that is newer than any with a record, which spares asking for it.
func (ix *Index) MayHaveRecord(number int) bool { return ix.Highest == 0 || number <= ix.Highest }

// Record reads what is remembered of a pull request.
func (f *Files) Record(ix *Index, number int) (*Record, error) {
	record := &Record{Version: formatVersion}
	if !ix.MayHaveRecord(number) {
		return record, nil
	}
	path := RecordFile(number)
	if ix.mayHaveEnded(number) {
		data, err := f.book.Read(f.ctx, path)
		if err != nil {
			return nil, err
		}
		if data == nil {
			path = EndedRecordFile(number)
		}
	}
	return record, readJSON(f, path, record, &record.Version)
}

// WriteRecord replaces a pull request's record.
func (f *Files) WriteRecord(ix *Index, number int, record *Record) error {
	path, other, moved := RecordFile(number), EndedRecordFile(number), ix.mayHaveEnded(number)
	if record.Settled != "" {
		path, other, moved = other, path, ix.MayHaveRecord(number)
		ix.HighestEnded = max(ix.HighestEnded, number)
	}
	if ix.Highest = max(ix.Highest, number); moved {
		if err := f.book.Remove(f.ctx, other); err != nil {
			return err
		}
	}
	return writeJSON(f, path, record)
}

// readJSON leaves the value as it is if the file is absent, but for its version.
func readJSON[T any](f *Files, path string, value *T, version *int) error {
	data, err := f.book.Read(f.ctx, path)
	if err != nil {
		return err
	}
	if data != nil {
		if err := json.Unmarshal(textfile.Decode(data), value); err != nil {
			return Unreadable(path, err)
		}
	}
	if *version > formatVersion {
		return fmt.Errorf("%s on the branch %s has format version %d; upgrade wiggum", path, ledger.BranchName, *version)
	}
	*version = formatVersion
	return nil
}

// Unreadable is the error for one of these files that makes no sense.
func Unreadable(path string, err error) error {
	return fmt.Errorf("%s on the branch %s cannot be read (%w); restore it from that branch's history", path, ledger.BranchName, err)
}

func writeJSON[T any](f *Files, path string, value *T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		f.book.Write(path, append(data, '\n'))
	}
	return err
}

// IsCorrupt reports whether an error is that of a ledger file that makes no sense.
func IsCorrupt(err error) bool {
	_, corrupt := errors.AsType[*ledger.Corrupt](err)
	return corrupt
}
