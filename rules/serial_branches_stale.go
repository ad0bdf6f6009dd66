package rules

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/source"
)

// whyStale is empty while the head's CI still speaks for what would be merged.
func whyStale(p *pull) string {
	changes, base := p.BaseBranch.Changes, Code(p.Base)
	if changes.Sight == Unavailable || p.options.Fresh == FreshNever {
		return ""
	}
	if p.options.Fresh == FreshAlways {
		return base + " has moved since, and `merge.fresh` is `always`."
	}
	changed := changedPaths(p.Files.Value)
	shared := slices.DeleteFunc(slices.Sorted(maps.Keys(changedPaths(changes.Value))), func(file string) bool { return !changed[file] })
	if len(shared) > 0 {
		return fmt.Sprintf("%s has since changed %s, which this changes too.", base, codeList(shared))
	}
	if used := usedNames(p, p.Files.Value, takenAway(p, changes.Value)); len(used) > 0 {
		return fmt.Sprintf("%s has since taken away %s, which this uses.", base, codeList(used))
	}
	if used := usedNames(p, changes.Value, takenAway(p, p.Files.Value)); len(used) > 0 {
		return fmt.Sprintf("%s has since begun to use %s, which this takes away.", base, codeList(used))
	}
	unread := slices.ContainsFunc(changes.Value, func(f File) bool { return f.Unread != "" && p.isCode(f.basePath()) })
	if changes.Sight != Seen || unread {
		return base + " has since changed more than GitHub shows."
	}
	return ""
}

func changedPaths(files []File) map[string]bool {
	changed := map[string]bool{}
	for _, file := range files {
		changed[file.Path], changed[file.basePath()] = true, true
	}
	return changed
}

func (p *pull) isCode(file string) bool {
	return !source.IsData(file) && !p.paths.IsDoc(file) && !source.IsLock(file)
}

// takenAway returns the names that a change leaves undefined where they were: definitions, and the
// modules that it removes or moves.
func takenAway(p *pull, files []File) map[string]bool {
	type placed struct{ home, name string }
	// Go's files share their folder's names. Elsewhere a name that moves breaks its imports.
	home := func(file string) string {
		if path.Ext(file) == ".go" {
			return path.Dir(file)
		}
		return file
	}
	kept := map[placed]bool{}
	for _, file := range files {
		for name := range source.Definitions(file.read()) {
			kept[placed{home(file.Path), name}] = true
		}
	}
	names := map[string]bool{}
	for _, file := range files {
		old := file.basePath()
		if !p.isCode(old) {
			continue
		}
		if (file.Change == Removed || file.Change == Renamed) && home(old) == old {
			names[source.ModuleNames(old)[1]] = true
		}
		for name := range source.Definitions(undone(file).read()) {
			if !kept[placed{home(old), name}] {
				names[name] = true
			}
		}
	}
	maps.DeleteFunc(names, func(name string, _ bool) bool { return source.IsCommonName(name) })
	return names
}

// undone returns the change that would take a file's change back.
func undone(file File) File {
	back := File{Path: file.basePath()}
	for _, hunk := range file.Hunks {
		lines := slices.Clone(hunk)
		for i, line := range lines {
			lines[i].Old, lines[i].New = line.New, line.Old
		}
		back.Hunks = append(back.Hunks, lines)
	}
	return back
}

// usedNames returns those of some names that a change adds a use of, and does not define itself.
func usedNames(p *pull, files []File, names map[string]bool) []string {
	if len(names) == 0 {
		return nil
	}
	code := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !p.isCode(f.Path) })
	used := map[string]bool{}
	for _, file := range code {
		own := slices.Collect(source.Definitions(file.read()))
		for line := range file.read().Added() {
			for at, word := range source.NamesIn(source.WithoutComment(file.Path, line.Text)) {
				// A file may define a name and still mean another's by it: `total = cart.total()`.
				if names[word] && (!slices.Contains(own, word) || strings.HasSuffix(line.Text[:at], ".")) {
					used[word] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(used))
}
