package filelist

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
)

// riders returns the paths of the new files that nothing names or refers to.
func (a account) riders(generated func(*source.File) bool) map[string]bool {
	files := a.Files
	// What refers to a file may be in the part that was not seen.
	if standsAlone(files) || !a.Complete {
		return nil
	}
	riders := map[string]bool{}
	handles := handles{}
	var vouchers []*source.File
	for _, f := range files {
		sizeable := f.Change == diff.Added && (isCompiled(f.Magic) || (!f.Binary && lineCount(f) >= max(a.MinLines, 1)))
		if !sizeable || a.Paths.IsTest(f.Path) || source.IsMigration(f.Path) || generated(f) || a.mentions.names(f.Path) ||
			glob.MatchAny(a.Ignore, f.Path) {
			vouchers = append(vouchers, f)
			continue
		}
		riders[f.Path] = true
		handles.add(f)
	}
	// A file that is referred to is part of the change, and what it refers to is so in turn.
	for i := 0; i < len(vouchers) && len(riders) > 0; i++ {
		for f := range handles.usedBy(vouchers[i]) {
			if riders[f.Path] {
				delete(riders, f.Path)
				vouchers = append(vouchers, f)
			}
		}
	}
	return riders
}

// standsAlone reports whether a change is one file, with at most some new pictures that it shows.
func standsAlone(files []*source.File) bool {
	isPicture := func(f *source.File) bool { return f.Change == diff.Added && f.Binary && !isCompiled(f.Magic) }
	const few = 20
	if len(files) < 2 || len(files) > few {
		return len(files) < 2
	}
	pages := slices.DeleteFunc(slices.Clone(files), isPicture)
	return len(pages) == 1 && !slices.ContainsFunc(files, func(f *source.File) bool {
		shows := func(line diff.Line) bool { return strings.Contains(line.Text, path.Base(f.Path)) }
		return isPicture(f) && !slices.ContainsFunc(slices.Collect(pages[0].Added()), shows)
	})
}

// lineCount counts the lines of a new file.
func lineCount(f *source.File) int {
	n := 0
	for _, hunk := range f.Hunks {
		n += len(hunk)
	}
	return n
}

// isCompiled knows executables, libraries and object files by their first bytes.
func isCompiled(magic []byte) bool {
	signatures := []string{
		"\x7fELF", "MZ", "\x00asm", "!<arch>\n", "dex\n", "BC\xC0\xDE",
		"\xFE\xED\xFA\xCE", "\xFE\xED\xFA\xCF", "\xCE\xFA\xED\xFE", "\xCF\xFA\xED\xFE", // Mach-O
		"\xCA\xFE\xBA\xBE",                 // a Java class, or Mach-O for several processors
		"\x64\x86", "\x4C\x01", "\x64\xAA", // COFF
	}
	python := len(magic) >= 8 && string(magic[2:4]) == "\r\n" && string(magic[5:8]) == "\x00\x00\x00"
	return python || slices.ContainsFunc(signatures, func(s string) bool { return bytes.HasPrefix(magic, []byte(s)) })
}

// handle is a word by which other files would refer to a file.
type handle struct {
	word string
	kind handleKind
}

type handleKind uint8

const (
	anywhere handleKind = iota // its name, or an identifier too particular to be met by chance
	imported                   // a plain word, which counts where a line loads a module or gives a path
	called                     // a plain word, which counts where code uses it
)

// handles finds files by their handles, so that one pass over the diff serves them all.
type handles map[handle][]*source.File

func (h handles) add(f *source.File) {
	put := func(word string, kind handleKind) {
		key := handle{word, kind}
		if n := len(h[key]); word != "" && (n == 0 || h[key][n-1].Path != f.Path) {
			h[key] = append(h[key], f)
		}
	}
	for _, name := range source.ModuleNames(f.Path) {
		if isParticular(name) {
			put(name, anywhere)
		} else {
			put(name, imported)
		}
	}
	for _, defined := range source.Defined(f.File) {
		switch name := defined.Name; {
		case defined.Borrowed:
		case isParticular(name):
			put(name, anywhere)
		case !defined.Method && !source.IsCommonName(name):
			put(name, called)
		}
	}
}

// isParticular reports whether a name is made of several words.
func isParticular(name string) bool { return len(name) > 5 && len(splitWords(name)) > 1 }

var loadsModule = lazy.Pattern(`\b(?:import|from|require|require_relative|include|use|using|mod|load|source|extends|render)\b`)

// usedBy yields the files that a file's changed lines refer to, and forgets the handles that it met.
func (h handles) usedBy(f *source.File) iter.Seq[*source.File] {
	return func(yield func(*source.File) bool) {
		isKin := func(other *source.File) bool { return !source.AreStrangers(f.Path, other.Path) }
		meet := func(word string, kind handleKind, counts func() bool) bool {
			key := handle{word, kind}
			files := h[key]
			if files == nil || !counts() || kind == called && !slices.ContainsFunc(files, isKin) {
				return true
			}
			delete(h, key)
			return !slices.ContainsFunc(files, func(f *source.File) bool { return !yield(f) })
		}
		code := !source.IsData(f.Path)
		for line := range f.Changed() {
			text := strings.ReplaceAll(line.Text, "%20", "-")
			comment := len(source.WithoutComment(f.Path, text))
			for at, word := range source.NamesIn(text) {
				before, after, runs := text[:at], text[at+len(word):], code && at < comment
				if !meet(word, anywhere, func() bool { return true }) ||
					!meet(word, imported, func() bool { return isLoaded(before, after, code, runs) }) ||
					!meet(word, called, func() bool { return runs && isCalled(before, after) }) {
					return
				}
			}
		}
	}
}

func isLoaded(before, after string, code, runs bool) bool {
	const reach = 200
	inPath := strings.HasSuffix(before, "/") && !strings.HasPrefix(after, "/") && !strings.HasPrefix(after, "-")
	alone := !code && strings.Trim(before, " \t-\"'") == "" && strings.Trim(after, `"',`) == "" // as in a table of contents
	return inPath || alone || strings.HasPrefix(after, "/index") || (runs && loadsModule().MatchString(before[max(len(before)-reach, 0):]))
}

func isCalled(before, after string) bool {
	return !strings.HasPrefix(after, "-") &&
		(strings.IndexAny(after, "({.:[<") == 0 || strings.LastIndexAny(before, "(.*&<[") == len(before)-1 ||
			strings.Trim(after, ",;) ") == "")
}
