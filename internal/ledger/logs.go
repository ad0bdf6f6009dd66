package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/textfile"
)

// logLimit keeps each file well under the 512,000 bytes at which GraphQL cuts a text.
const logLimit = 450_000

// readLog reads a log's archives and its live file as one, so that rolling over changes no meaning.
func readLog[T any](ctx context.Context, b *Book, name string, parse func([]byte) (T, error)) ([]T, error) {
	archives, err := b.archives(ctx, name)
	if err != nil {
		return nil, err
	}
	var log []T
	for _, file := range filesOf(name, archives) {
		lines, err := readLines(ctx, b, file, parse)
		if err != nil {
			return nil, err
		}
		log = append(log, lines...)
	}
	return log, nil
}

func readLines[T any](ctx context.Context, b *Book, file string, parse func([]byte) (T, error)) ([]T, error) {
	data, err := b.Read(ctx, file)
	if err != nil {
		return nil, err
	}
	return parseLines(file, data, parse)
}

// filesOf lists a log's files, oldest first.
func filesOf(name string, archives int) []string {
	var files []string
	for n := 1; n <= archives; n++ {
		files = append(files, archivePath(name, n))
	}
	return append(files, name)
}

// archives returns how many archives a log has. The state file knows, which saves asking GitHub for one that is not there.
func (b *Book) archives(ctx context.Context, name string) (int, error) {
	err := b.loadState(ctx)
	if isCorrupt(err) {
		return b.lastArchive(ctx, name, 0)
	}
	if err != nil {
		return 0, err
	}
	counts := b.breakers.state.archives
	if count, known := counts[name]; !known || b.inFolder {
		count, err := b.lastArchive(ctx, name, count)
		if err != nil {
			return 0, err
		}
		counts[name] = count
	}
	return counts[name], nil
}

// lastArchive looks for archives past those known, and returns the number of the last.
func (b *Book) lastArchive(ctx context.Context, name string, known int) (int, error) {
	for ; ; known++ {
		if data, err := b.Read(ctx, archivePath(name, known+1)); data == nil {
			return known, err
		}
	}
}

func archivePath(name string, n int) string {
	extension := path.Ext(name)
	return fmt.Sprintf("archive/%s.%04d%s", strings.TrimSuffix(name, extension), n, extension)
}

// appendLog adds whole lines to a log, and moves its oldest into archives until it is under the limit.
func (b *Book) appendLog(ctx context.Context, name string, lines []byte) error {
	old, err := b.Read(ctx, name)
	if err != nil || len(lines) == 0 && len(old) < logLimit {
		return err
	}
	if decoded := textfile.Decode(old); !bytes.HasSuffix(old, decoded) {
		old = decoded // UTF-8 cannot be added to UTF-16.
	}
	data := joinLines(old, lines)
	// Only a state file that can be written can count a new archive.
	if len(data) >= logLimit && !isCorrupt(b.loadState(ctx)) {
		if data, err = b.rollOver(ctx, name, data); err != nil {
			return err
		}
	}
	b.Write(name, data)
	return nil
}

func (b *Book) rollOver(ctx context.Context, name string, data []byte) (rest []byte, err error) {
	count, err := b.archives(ctx, name)
	if err != nil {
		return nil, err
	}
	archives := map[string][]byte{}
	for len(data) >= logLimit {
		if count, err = b.lastArchive(ctx, name, count); err != nil {
			return nil, err
		}
		cut := bytes.LastIndexByte(data[:logLimit-1], '\n') + 1
		if cut == 0 { // One line is over the limit by itself.
			cut = bytes.IndexByte(data, '\n') + 1
		}
		count++
		archives[archivePath(name, count)], data = data[:cut], data[cut:]
	}
	for file, lines := range archives {
		b.Write(file, lines)
	}
	b.breakers.state.archives[name] = count
	b.breakers.summary, b.breakers.redraw = nil, true // Drawing the page brings the summary up to date.
	return data, b.saveState(b.breakers.state.amygdala)
}

// joinLines returns a new slice that holds first, with its last line ended, and then second.
func joinLines(first, second []byte) []byte {
	if len(first) == 0 || bytes.HasSuffix(first, []byte("\n")) {
		return slices.Concat(first, second)
	}
	return slices.Concat(first, []byte("\n"), second)
}

func isCorrupt(err error) bool {
	_, corrupt := errors.AsType[*Corrupt](err)
	return corrupt
}
