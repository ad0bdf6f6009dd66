package gitrepo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/rules"
)

// ErrTooLarge marks a file of more than rules.MaxFileText bytes.
var ErrTooLarge = fmt.Errorf("larger than the limit of %d MB", rules.MaxFileText>>20)

// WhyUnread is what a finding says of a file that is too large.
func WhyUnread(path string) string {
	return fmt.Sprintf("%s is %v, so it was not read.", rules.Code(path), ErrTooLarge)
}

// peeked is how much is kept of an object that is too large: enough to tell text from binary.
const peeked = 8 << 10

// objects is one `git cat-file --batch` that serves every read.
type objects struct {
	mu sync.Mutex
	*batch
}

type object struct {
	id, kind string
	data     []byte // only its start when tooLarge
	tooLarge bool
}

// read returns the object of that name, or fs.ErrNotExist.
func (o *objects) read(name string) (object, error) {
	if strings.ContainsAny(name, "\r\n\x00") {
		return object{}, fs.ErrNotExist
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, err := io.WriteString(o.questions, name+"\n"); err != nil {
		return object{}, cmp.Or(o.close(), err)
	}
	header, err := o.answers.ReadString('\n')
	if err != nil {
		return object{}, cmp.Or(o.close(), err)
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return object{}, fs.ErrNotExist
	}
	size, err := strconv.Atoi(fields[2])
	if err != nil { // The last word is "missing" or "ambiguous".
		return object{}, fs.ErrNotExist
	}
	found := object{id: fields[0], kind: fields[1], tooLarge: size > rules.MaxFileText}
	kept := size
	if found.tooLarge {
		kept = peeked
	}
	found.data = make([]byte, kept)
	if _, err = io.ReadFull(o.answers, found.data); err == nil {
		_, err = o.answers.Discard(size - kept + len("\n"))
	}
	if err != nil {
		return object{}, cmp.Or(o.close(), err)
	}
	return found, nil
}

// ReadFile returns a file as of a commit or tree. The error is fs.ErrNotExist where there is none, and
// ErrTooLarge past the limit.
func (r *Repo) ReadFile(ctx context.Context, commit, path string) ([]byte, error) {
	name := commit + ":" + path
	if strings.ContainsAny(path, "\r\n") { // cat-file takes one name a line.
		id, err := r.git(ctx, "rev-parse", "--verify", "--quiet", name)
		if err != nil && !answeredNo(err) {
			return nil, err
		}
		name = cmp.Or(id, name)
	}
	found, err := r.objects.read(name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading %s: %w", path, err)
	case found.kind != "blob":
		return nil, fmt.Errorf("reading %s: %w", path, fs.ErrNotExist)
	case found.tooLarge:
		return nil, fmt.Errorf("%s is %w; make it smaller", path, ErrTooLarge)
	}
	return found.data, nil
}

// Folder returns the paths of what a folder holds as of a commit, and none if it is absent. The top is "".
func (r *Repo) Folder(commit, folder string) (paths []string, err error) {
	tree, err := r.objects.read(commit + ":" + folder)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && tree.kind != "tree":
		return nil, nil
	case err != nil:
		return nil, err
	case tree.tooLarge:
		return nil, fmt.Errorf("the list of the folder %q is %w", folder, ErrTooLarge)
	}
	// Each entry is a mode, a space, the name, a zero, and the id in binary.
	for rest := string(tree.data); rest != ""; {
		entry, after, _ := strings.Cut(rest, "\x00")
		_, name, _ := strings.Cut(entry, " ")
		paths, rest = append(paths, path.Join(folder, name)), after[min(len(after), len(tree.id)/2):]
	}
	return paths, nil
}
