package ledger

import (
	"bytes"
	"context"
	"fmt"
	"sync"
)

// Book is the state files at one revision, with the writes made since.
// It reads each file once, when first asked, and is safe for concurrent use.
type Book struct {
	base *snapshot
	// inFolder means that reads are free, and that other people's files may stand beside ours.
	inFolder bool

	mu       sync.Mutex // guards the four fields below
	revision string
	subject  string
	original map[string][]byte // what was read
	written  map[string][]byte // nil for a file that is removed

	breakers breakers
}

func newBook(base *snapshot, revision string) *Book {
	return &Book{base: base, revision: revision, original: map[string][]byte{}, written: map[string][]byte{}}
}

// Revision is the commit that the book was read at, or that Update made of it.
// It is empty before the branch exists, and in a folder.
func (b *Book) Revision() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.revision
}

// Read returns a file's bytes, which the caller must not change, or nil if it is absent.
func (b *Book) Read(ctx context.Context, path string) ([]byte, error) {
	b.mu.Lock()
	data, written := b.written[path]
	b.mu.Unlock()
	if written {
		return data, nil
	}
	data, err := b.base.read(ctx, path)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.original[path] = data
	return data, nil
}

// Write replaces a file. Writing what Read first gave is no change.
func (b *Book) Write(path string, data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if original, read := b.original[path]; read && bytes.Equal(original, data) {
		delete(b.written, path)
		return
	}
	b.written[path] = append([]byte{}, data...)
}

// Remove deletes a file from a branch, if it is there.
func (b *Book) Remove(ctx context.Context, path string) error {
	original, err := b.base.read(ctx, path)
	if err != nil {
		return err
	}
	if b.inFolder && original != nil {
		return fmt.Errorf("a bug in wiggum: %s cannot be removed from a folder", path)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.written[path] = nil; original == nil {
		delete(b.written, path)
	}
	return nil
}

// Changed reports whether there is anything to commit.
func (b *Book) Changed() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.written) > 0
}

// Describe sets the subject of the commit message.
func (b *Book) Describe(subject string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.subject = subject
}

// fill runs an Update's change and then draws the status page. After it, only the store uses the book.
func (b *Book) fill(ctx context.Context, change func(*Book) error) error {
	if err := change(b); err != nil || !b.Changed() {
		return err
	}
	return b.drawPage(ctx)
}
