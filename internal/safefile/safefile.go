// Package safefile lets several processes share a file: they take a lock, and replace it atomically.
package safefile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Locked runs work while it holds the lock file at path, which the system releases if the process dies.
func Locked(ctx context.Context, path string, work func() error) error {
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", path, err)
	}
	return errors.Join(work(), lock.Unlock())
}

// Replace writes a file so that a reader, even after a crash, sees all of the old or all of the new.
// Its writers must take turns, since it removes the temporary files of earlier ones.
func Replace(path string, data []byte) error {
	mode := os.FileMode(0o644)
	if old, err := os.Stat(path); err == nil {
		mode = old.Mode().Perm()
	}
	dir, prefix := filepath.Dir(path), "."+filepath.Base(path)+"."
	if err := removeAbandoned(dir, prefix); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	temp, err := os.CreateTemp(dir, prefix)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, errors.Join(err, os.Remove(temp.Name())))
	}
	return nil
}

// removeAbandoned removes the temporary files that killed writers left: the prefix, then a number.
func removeAbandoned(dir, prefix string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if number, ours := strings.CutPrefix(entry.Name(), prefix); ours && number != "" && strings.Trim(number, "0123456789") == "" {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
