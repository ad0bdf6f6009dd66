package ledger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/wiggum/wiggum/internal/safefile"
)

const (
	lockFile = ".wiggum.lock"
	// fileLimit is far above any file that wiggum writes.
	fileLimit = 64 << 20
)

// Folder returns the store whose files are in a folder, which must exist.
func Folder(dir string) Store { return folder(dir) }

type folder string

func (f folder) View(context.Context) (*Book, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	unfinished, err := f.readJournal()
	if err != nil {
		return nil, err
	}
	book := newBook(&snapshot{fetched: &sync.Map{}, fetch: func(_ context.Context, path string) ([]byte, error) {
		data, err := f.read(path)
		if entry, ok := unfinished[path]; ok {
			data = entry.applyTo(data)
		}
		return data, err
	}}, "")
	book.inFolder = true
	return book, nil
}

func (f folder) Update(ctx context.Context, change func(*Book) error) error {
	if err := f.check(); err != nil {
		return err
	}
	return safefile.Locked(ctx, f.path(lockFile), func() error {
		unfinished, err := f.readJournal()
		if err == nil && unfinished != nil {
			err = f.finish(unfinished)
		}
		if err != nil {
			return err
		}
		book, err := f.View(ctx)
		if err != nil {
			return err
		}
		if err := book.fill(ctx, change); err != nil || !book.Changed() {
			return err
		}
		writes, err := f.begin(ctx, book)
		if err != nil {
			return err
		}
		if err := f.finish(writes); err != nil {
			return fmt.Errorf("%w; the change is kept in %s, and the next write completes it", err, f.path(journalFile))
		}
		return nil
	})
}

// check refuses a mistyped folder, in which every component would look active.
func (f folder) check() error {
	info, err := os.Stat(string(f))
	if err != nil {
		return fmt.Errorf("opening the state folder: %w", err)
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is a file; name the folder that holds the state", string(f))
	}
	return nil
}

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) read(name string) ([]byte, error) {
	info, err := os.Stat(f.path(name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Size() > fileLimit:
		return nil, fmt.Errorf("%s is larger than the limit of %d MB; make it smaller", f.path(name), fileLimit>>20)
	}
	return os.ReadFile(f.path(name))
}

func (f folder) replace(name string, data []byte) error {
	path := f.path(name)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return safefile.Replace(path, data)
}
