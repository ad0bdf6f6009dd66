package gitrepo

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/patch"
	"github.com/wiggum/wiggum/rules"
)

const (
	patchStart = "diff --git "
	// endOfDiff looks like the start of one more patch, and so ends the last.
	endOfDiff = patchStart + "\n"
)

var diffTree = []string{
	"diff-tree", "--stdin", "-r", "-z", "--raw", "--patch", "--unified=3", "--find-renames", "-l3000", "--diff-algorithm=myers",
	"--indent-heuristic", "--no-ext-diff", "--no-textconv", "--no-color", "--no-abbrev", "--ignore-submodules=none", "--submodule=short",
}

// bigFile is the size past which git is told not to compare a file.
var bigFile = strconv.Itoa(rules.MaxFileText)

// entry is one record of git's raw listing.
type entry struct {
	file          rules.File
	before, after string // blob ids; empty where that side has no blob
	mode          string // the head's
	retyped       bool   // as from a file to a link, which git prints as two patches
}

// Diff lists what changed between two commits or trees.
func (r *Repo) Diff(ctx context.Context, base, head string) ([]rules.File, error) {
	before, errBefore := r.tree(base)
	after, errAfter := r.tree(head)
	if err := cmp.Or(ctx.Err(), errBefore, errAfter); err != nil {
		return nil, err
	}
	differ, err := r.differs.take()
	if err != nil {
		return nil, err
	}
	files, err := r.askDiff(differ, before+" "+after+"\n")
	if err != nil {
		// When git fails its own words say more than the output that it cut short.
		return nil, cmp.Or(differ.close(), err)
	}
	r.differs.put(differ)
	return files, nil
}

func (r *Repo) tree(name string) (string, error) {
	found, err := r.objects.read(name + "^{tree}")
	if err != nil {
		return "", fmt.Errorf("finding the files of %q: %w", name, err)
	}
	return found.id, nil
}

// askDiff has git compare two trees. It repeats the question, gives the diff, and repeats endOfDiff.
func (r *Repo) askDiff(differ *batch, trees string) ([]rules.File, error) {
	expect := func(want string) error {
		line, err := differ.answers.ReadString('\n')
		if err == nil && line != want {
			return fmt.Errorf("git answered %q in place of %q", line, want)
		}
		return err
	}
	if _, err := io.WriteString(differ.questions, trees+endOfDiff); err != nil {
		return nil, err
	}
	if err := expect(trees); err != nil {
		return nil, err
	}
	files, err := r.readDiff(differ.answers)
	if err != nil {
		return nil, err
	}
	return files, expect(endOfDiff)
}

// readDiff reads the listing and then the patches, which come in the same order.
func (r *Repo) readDiff(out *bufio.Reader) ([]rules.File, error) {
	entries, err := readEntries(out)
	if err != nil {
		return nil, fmt.Errorf("reading git's list of changed files: %w", err)
	}
	files := make([]rules.File, len(entries))
	for i, e := range entries {
		text, usable, err := readPatch(out)
		if e.retyped && err == nil {
			_, _, err = readPatch(out)
		}
		switch {
		case err != nil:
		case usable && !e.retyped:
			e.file.Hunks, err = patch.Hunks(text)
		default:
			err = r.compareBlobs(&e)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the diff of %q: %w", e.file.Path, err)
		}
		patch.SetKind(&e.file, e.mode)
		files[i] = e.file
	}
	return files, nil
}

func readEntries(out *bufio.Reader) ([]entry, error) {
	start, err := out.Peek(1)
	if err != nil || start[0] != ':' {
		return nil, err
	}
	var entries []entry
	field := func() string {
		text, failed := out.ReadString(0)
		err = cmp.Or(err, failed)
		return strings.TrimSuffix(text, "\x00")
	}
	for record := field(); record != ""; record = field() {
		parts := strings.Fields(strings.TrimPrefix(record, ":")) // two modes, two ids, a status
		if len(parts) != 5 {
			return nil, fmt.Errorf("unexpected record %q", record)
		}
		e := entry{file: rules.File{Path: field()}, before: blobID(parts[0], parts[2]), after: blobID(parts[1], parts[3]), mode: parts[1]}
		switch parts[4][0] {
		case 'A':
			e.file.Change = rules.Added
		case 'D':
			e.file.Change = rules.Removed
		case 'R':
			e.file = rules.File{Change: rules.Renamed, OldPath: e.file.Path, Path: field()}
		case 'T':
			e.retyped = true
		}
		entries = append(entries, e)
	}
	return entries, err
}

func blobID(mode, id string) string {
	if mode == patch.SubmoduleMode || strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// readPatch returns the hunks of the next file. They are unusable where an attribute may have had
// a say: when git calls the file binary, or prints one that is binary or too large.
func readPatch(out *bufio.Reader) (hunks string, usable bool, err error) {
	// Reading on past the end would wait for ever.
	if start, err := out.Peek(len(endOfDiff)); err != nil || string(start) == endOfDiff {
		return "", false, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	var text strings.Builder
	usable = true
	for first, inHunks := true, false; ; first = false {
		start, err := out.Peek(len(patchStart))
		if err != nil {
			return "", false, err
		}
		if !first && string(start) == patchStart {
			return text.String(), usable, nil
		}
		inHunks = inHunks || bytes.HasPrefix(start, []byte("@@ "))
		usable = usable && !bytes.HasPrefix(start, []byte("Binary "))
		for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
			var part []byte
			part, err = out.ReadSlice('\n')
			usable = usable && text.Len()+len(part) <= rules.MaxFileText && bytes.IndexByte(part, 0) < 0
			if usable && inHunks {
				text.Write(part)
			}
		}
		if err != nil {
			return "", false, err
		}
	}
}

// compareBlobs fills in a file from its content alone.
func (r *Repo) compareBlobs(e *entry) error {
	var sides [2]patch.Side
	for i, id := range []string{e.before, e.after} {
		if id == "" {
			continue
		}
		blob, err := r.objects.read(id)
		if err != nil {
			return err
		}
		sides[i] = patch.Side{Data: blob.data, TooLarge: blob.tooLarge}
	}
	if !patch.Compare(&e.file, sides[0], sides[1]) {
		e.file.Unread = WhyUnread(e.file.Path)
	}
	return nil
}
