// Package plan reads the tasks of a Markdown plan: its boxes, outside fenced code and comments.
package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/wiggum/wiggum/internal/textfile"
)

const maxBytes = 1 << 20

// ID tells a task from the others while the plan is edited around it.
type ID struct {
	Text   string
	Repeat int // how many tasks before it have the same text
}

// Task is one box.
type Task struct {
	ID
	Done bool
}

// Plan is the tasks of a file, in order.
type Plan struct {
	Path  string
	Tasks []Task
}

// Read reads the plan of that name, in any letter case. It returns nil if there is none.
func Read(path string) (*Plan, error) {
	data, err := textfile.Read(path, maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		entries, _ := os.ReadDir(filepath.Dir(path)) // With no folder there is no plan.
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), filepath.Base(path)) })
		if i < 0 {
			return nil, nil
		}
		path = filepath.Join(filepath.Dir(path), entries[i].Name())
		data, err = textfile.Read(path, maxBytes)
	}
	if err == nil && (!utf8.Valid(data) || slices.Contains(data, 0)) {
		err = fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", path)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the plan: %w", err)
	}
	return &Plan{Path: path, Tasks: parse(string(data))}, nil
}

// Open lists the tasks that are not done. A nil plan has none.
func (p *Plan) Open() []ID { return p.list(false) }

// Done lists the tasks whose box is ticked.
func (p *Plan) Done() []ID { return p.list(true) }

func (p *Plan) list(done bool) (ids []ID) {
	if p == nil {
		return nil
	}
	for _, task := range p.Tasks {
		if task.Done == done {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

// box takes more than GitHub renders, such as "-[]", since a task that goes unseen ends a loop too soon.
// Its groups are the mark and the text. A link such as "[x](url)" is no box.
var box = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:[-*+>•]|#+|\d+[.)]) ?)*\\?\[ ?([xX✓✔✅~/>!?-]?)\x{FE0F}? ?\\?\](?: (.+)|([^ (\[:].*))$`)
})

func parse(text string) []Task {
	var tasks []Task
	repeats := map[string]int{}
	closer := "" // what ends the fence or comment that is open
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = tidy(line)
		if closer != "" {
			if closes(line, closer) {
				closer = ""
			}
			continue
		}
		closer = opens(line)
		match := box().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		id := ID{Text: match[2] + match[3]}
		id.Repeat = repeats[id.Text]
		repeats[id.Text]++
		tasks = append(tasks, Task{ID: id, Done: strings.ContainsAny(match[1], "xX✓✔✅")})
	}
	return tasks
}

// tidy makes every run of white space one space, and drops what has no width.
func tidy(line string) string {
	line = strings.Map(func(r rune) rune {
		if r == '\uFEFF' || r == '\u200B' {
			return -1
		}
		return r
	}, line)
	return strings.Join(strings.FieldsFunc(line, unicode.IsSpace), " ")
}

const commentEnd = "-->"

func opens(line string) (closer string) {
	if strings.HasPrefix(line, "<!--") && !strings.Contains(line, commentEnd) {
		return commentEnd
	}
	line = strings.TrimLeft(line, "-*+>.)0123456789 ")
	for _, mark := range []string{"`", "~"} {
		info := strings.TrimLeft(line, mark)
		if fence := line[:len(line)-len(info)]; len(fence) >= 3 && !strings.Contains(info, mark) {
			return fence
		}
	}
	return ""
}

func closes(line, closer string) bool {
	if closer == commentEnd {
		return strings.Contains(line, commentEnd)
	}
	line = strings.TrimLeft(line, "> ")
	return strings.HasPrefix(line, closer) && strings.Trim(line, closer[:1]) == ""
}
