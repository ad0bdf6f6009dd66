package settings

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// CodeOwnersFiles lists where GitHub looks for CODEOWNERS. It reads only the first that exists.
func CodeOwnersFiles() []string {
	return []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}
}

// CodeOwners is a CODEOWNERS file.
type CodeOwners struct {
	Entries []Ownership
	// byName holds the entries by a name that every path of theirs has, or "", so that a look-up need not try all.
	byName map[string][]int
}

// Ownership is one line of CODEOWNERS. One with no owner leaves its files to nobody.
type Ownership struct {
	Pattern string
	Owners  []string // in lower case
	Line    int

	glob string
}

// ReadCodeOwners reads such a file.
func ReadCodeOwners(text string) CodeOwners {
	const escapedSpace = "\x00"
	c := CodeOwners{byName: map[string][]int{}}
	for i, line := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		words := strings.Fields(strings.ReplaceAll(line, `\ `, escapedSpace))
		if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
			words = words[:comment]
		}
		if len(words) == 0 {
			continue
		}
		entry := Ownership{Pattern: strings.ReplaceAll(words[0], escapedSpace, " "), Line: i + 1}
		for _, owner := range words[1:] {
			entry.Owners = append(entry.Owners, strings.ToLower(owner))
		}
		entry.glob = ownedGlob(entry.Pattern)
		name := ""
		for part := range strings.SplitSeq(entry.Pattern, "/") {
			if part != "" && !strings.ContainsAny(part, "*?") {
				name = part
			}
		}
		c.byName[name] = append(c.byName[name], len(c.Entries))
		c.Entries = append(c.Entries, entry)
	}
	return c
}

// ownedGlob spells a pattern as a glob. CODEOWNERS knows no brackets or braces.
func ownedGlob(pattern string) string {
	glob := strings.NewReplacer(`[`, `\[`, `{`, `\{`, `]`, `\]`, `}`, `\}`, `\`, `\\`).Replace(strings.Trim(pattern, "/"))
	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		glob = "**/" + glob
	}
	if strings.HasSuffix(pattern, "/*") { // Only the folder's own files.
		return glob
	}
	return strings.TrimPrefix(glob+"/**", "/")
}

// Sample makes up a path that the entry covers, and that a narrower entry is unlikely to.
func (o Ownership) Sample() string {
	const name = "\uFFFD"
	path := strings.NewReplacer("**", name, "*", name, "?", name).Replace(strings.TrimPrefix(o.Pattern, "/"))
	if path == "" || strings.HasSuffix(path, "/") {
		path += name
	}
	return path
}

// For returns the entry that decides who owns a file: the last that covers it.
func (c CodeOwners) For(file string) (Ownership, bool) {
	last := -1
	for _, name := range append(strings.Split(file, "/"), "") {
		for _, i := range slices.Backward(c.byName[name]) {
			if i <= last {
				break
			}
			if doublestar.MatchUnvalidated(c.Entries[i].glob, file) {
				last = i
			}
		}
	}
	if last < 0 {
		return Ownership{}, false
	}
	return c.Entries[last], true
}
