package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/hook/event"
	"github.com/wiggum/wiggum/internal/patch"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/textfile"
	"github.com/wiggum/wiggum/rules"
)

// write is what a tool is about to do to one file.
type write struct {
	path  string
	from  string // where the file is now
	whole bool   // whether the edits start from nothing
	edits []event.Edit
}

func writesOf(c event.Call) []write {
	texts := []string{c.Patch, c.Text}
	if c.Command != nil {
		texts = append(texts, *c.Command)
	}
	if i := slices.IndexFunc(texts, event.IsPatch); i >= 0 {
		return parsePatch(texts[i])
	}
	file := cmp.Or(c.File, c.OtherFile)
	if content := cmp.Or(c.Content, c.CursorContent, c.CopilotContent); content != "" {
		return []write{{file, file, true, []event.Edit{{New: content}}}}
	}
	one := event.Edit{Old: cmp.Or(c.Old, c.CopilotOld), New: cmp.Or(c.New, c.CopilotNew), All: c.All || c.GeminiAll}
	return []write{{file, file, false, append(c.Edits, one)}}
}

// sides returns a file's text before and after the write.
func (w write) sides(dir string) (before, after string, err error) {
	if info, err := os.Stat(event.Within(dir, w.from)); err == nil && info.Mode().IsRegular() {
		data, err := textfile.Read(event.Within(dir, w.from), rules.MaxFileText)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", "", err
		}
		before = unixLines(string(data))
	}
	if !w.whole {
		after = before
	}
	for _, e := range w.edits {
		old, changed := unixLines(e.Old), unixLines(e.New)
		switch count := strings.Count(after, old); {
		case old == "" || count == 0: // The tools match more loosely, so an edit that fits nowhere may still be made.
			before, after = appendLines(before, old), appendLines(after, changed)
		case !e.All:
			after = strings.Replace(after, old, changed, 1)
		case count*len(changed) > rules.MaxFileText:
			return "", "", fmt.Errorf("%s would be larger than the limit of 10 MB", w.path)
		default:
			after = strings.ReplaceAll(after, old, changed)
		}
	}
	return before, after, nil
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
}

func appendLines(text, more string) string {
	if text != "" && more != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + more
}

// nameIn returns a file's path in the clone, or for a file elsewhere its name alone.
func nameIn(root, file string) string {
	if absolute, err := filepath.Abs(file); err == nil {
		if relative, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(relative) && !strings.Contains(relative, ":") {
			return strings.ReplaceAll(relative, `\`, "/")
		}
	}
	return path.Base(strings.ReplaceAll(file, `\`, "/"))
}

// scanWrites holds each write to the reflex rule, as if it were a pull request, and says what that would veto.
func scanWrites(root, dir string, writes []write, options rules.Options) (string, error) {
	facts := rules.Facts{Files: rules.Known([]rules.File{}), Commits: rules.Known([]rules.Commit{}), Texts: map[rules.Source]rules.Fact[string]{}}
	for _, w := range writes {
		file := rules.File{Path: nameIn(root, event.Within(dir, w.path))}
		before, after, err := w.sides(dir)
		if err != nil {
			return "", err
		}
		if before == "" {
			file.Change = rules.Added
		} else if w.from != w.path {
			file.Change, file.OldPath = rules.Renamed, nameIn(root, event.Within(dir, w.from))
		}
		file.Hunks = patch.Between([]byte(before), []byte(after))
		facts.Files.Value = append(facts.Files.Value, file)
		facts.Texts[rules.Source{Path: file.Path}] = rules.Known(after)
		facts.Texts[rules.Source{Path: cmp.Or(file.OldPath, file.Path), Base: true}] = rules.Known(before)
	}
	for _, result := range rules.Run(facts, onlyReflex(options), time.Time{}) {
		for _, f := range result.Findings {
			if f.Unknown {
				return "", errors.New(render.Plain(f.Message))
			}
			if f.Level == rules.Block {
				return fmt.Sprintf("wiggum vetoed this edit. %s: %s Leave that out, or ask a person.", place(f), render.Plain(f.Message)), nil
			}
		}
	}
	return "", nil
}

func onlyReflex(options rules.Options) rules.Options {
	levels := map[string]rules.Level{}
	for _, rule := range rules.All() {
		levels[rule.ID] = rules.Off
	}
	levels[rulespec.Reflex] = options.Levels[rulespec.Reflex]
	options.Levels = levels
	return options
}
