package filelist

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/prose"
	"github.com/wiggum/wiggum/internal/read/source"
)

// declaredList is a description's list of changed files, held against the diff.
type declaredList struct {
	given     bool            // it has at least one entry that is no catch-all
	covers    map[string]bool // the changed paths that it matches
	unchanged []string        // its entries that match none

	index pathIndex
	read  map[string]bool
}

var (
	listTitle = lazy.Pattern(`(?i)^[^\pL\x60]*(?:files|files changed|changed files)(?: ?\([^)]*\))?[^\pL\d]*$`)
	// groupLabel is a line that parts a list into kinds of change; otherLabel, one that starts a list of something else.
	groupLabel = lazy.Pattern(`(?i)^\PL*(?:new|added|created|modified|changed|updated|renamed|moved|deleted|removed|tests|docs)(?: files?)?\PL*$`)
	otherLabel = lazy.Pattern(`(?i)\b(?:not|unchanged|untouched|reviewed|related|later|follow-ups?|verif\w+|testing)\b`)

	// itemLead is what comes before an item's path: a check box, a sign, a word for the change, git's letter for it.
	itemLead = lazy.Pattern(`^(?:\[[ xX]\] |[^\pL\d\x60*_./\[~ ]+ |[AMDR]\d* |[*_(\[]*(?i:new|add(?:ed)?|created|modified|changed|updated|renamed|moved|deleted|removed)(?: files?)?[:*_)\]]* )*`)
	itemPath = lazy.Pattern(`^[*_]*\x60([^\x60]+)\x60[*_]*|^[^\s,;\x60{]+(?:\{[^\s}]*\}[^\s,;]*)?`)
	// itemJoint stands between two paths of one item, and itemRemark starts what is said of them.
	itemJoint  = lazy.Pattern(`^(?:[,;]? (?:and|&|\+|to|→|->|=>) |[,;] ?)`)
	itemRemark = lazy.Pattern(`:? [-–—|(#]+|: |[,;] |$`)
	lineSuffix = lazy.Pattern(`(?:[:#]L?\d+(?:[-–]L?\d+)?)+$`)
	fileEnding = lazy.Pattern(`(?:[^./]{2}|[*/}\]]|^\w)\.[a-z][a-z0-9]{0,9}$|(?:^|/)(?:\.[\w-]+|Makefile|Dockerfile|LICENSE)$`)
)

// readList finds the lists under a title such as "Files changed".
func readList(lines []prose.Line, index pathIndex) declaredList {
	list := declaredList{covers: map[string]bool{}, index: index, read: map[string]bool{}}
	for i := 0; i < len(lines); i++ {
		title := lines[i]
		if title.Kind == prose.Row || title.Kind == prose.Code || !listTitle().MatchString(title.Text) {
			continue
		}
		i += list.readSection(title, lines[i+1:])
	}
	return list
}

// readSection reads the lines that belong to a title, and returns how many they are.
func (l *declaredList) readSection(title prose.Line, lines []prose.Line) int {
	started := false
	remarksBelow := 0 // the depth of the last item that gave a file; deeper ones describe it
	for i, line := range lines {
		switch {
		case line.Text == "":
		case title.Kind == prose.Item && (line.Kind == prose.Heading || line.Level < title.Level || line.Kind == prose.Item && line.Level == title.Level):
			return i
		case line.Kind == prose.Heading:
			if title.Kind != prose.Heading || line.Level <= title.Level || line.Level == prose.SummaryRank && started || otherLabel().MatchString(line.Text) {
				return i
			}
		case line.Kind == prose.Text && line.Level > 0 && title.Kind != prose.Item:
		case line.Kind == prose.Text:
			if l.readItem(line.Text, false) {
				started = true
			} else if (started || title.Kind != prose.Heading || otherLabel().MatchString(line.Text)) && !groupLabel().MatchString(line.Text) {
				return i
			}
		case line.Kind == prose.Row:
			started = true
			for cell := range strings.SplitSeq(line.Text, " | ") {
				if l.readItem(cell, true) {
					break
				}
			}
		case remarksBelow > 0 && line.Level > remarksBelow:
			l.readItem(line.Text, false)
		default:
			started, remarksBelow = true, 0
			if l.readItem(line.Text, true) || otherLabel().MatchString(line.Text) {
				remarksBelow = line.Level
			}
		}
	}
	return len(lines)
}

// readItem takes the paths that a line starts with, and reports whether there were any. Where the line is
// a claim, a path that did not change is kept too.
func (l *declaredList) readItem(text string, claim bool) (found bool) {
	text = narrowed(composed(text))
	text = text[len(itemLead().FindString(text)):]
	if whole := text[:itemRemark().FindStringIndex(text)[0]]; strings.Contains(whole, " ") && l.match(cleanEntry(whole, l.index)) {
		return true
	}
	claim = claim && !strings.HasPrefix(text, "~~") && !saysUnchanged().MatchString(text)
	for {
		m := itemPath().FindStringSubmatch(text)
		if m == nil {
			return found
		}
		quoted := m[1] != ""
		entry := cleanEntry(m[0], l.index)
		if quoted {
			entry = cleanEntry(m[1], l.index)
		}
		text = text[len(m[0]):]
		joint := itemJoint().FindString(text)
		apart := quoted || joint != "" || strings.HasSuffix(m[0], ":") || itemRemark().FindStringIndex(text)[0] == 0
		switch {
		case !apart && !strings.ContainsAny(entry, "./"):
			return found
		case l.match(entry), l.match(beforeRemark(entry)):
		case !looksLikePath(entry, apart):
			return found
		case claim && !l.read[entry]:
			l.given, l.read[entry] = true, true
			l.unchanged = append(l.unchanged, entry)
		}
		if found, text = true, text[len(joint):]; joint == "" {
			return true
		}
	}
}

var saysUnchanged = lazy.Pattern(`(?i)(?:[(:—–-] ?)(?:unchanged|untouched|not (?:changed|modified|touched)|no changes?(?: needed| required)?)[).]*$`)

// cleanEntry strips what people put around a path: emphasis, punctuation, a line number, a leading "./".
func cleanEntry(entry string, index pathIndex) string {
	if index.byEnding[entry] != nil {
		return entry
	}
	entry = strings.TrimRight(entry, ":.")
	for _, mark := range []string{"**", "__", "*", "_", `"`} {
		inner, wrapped := strings.CutPrefix(entry, mark)
		if inner, closed := strings.CutSuffix(inner, mark); wrapped && closed && inner != "" && !strings.HasPrefix(inner, "/") {
			entry = strings.TrimRight(inner, ":")
			break
		}
	}
	entry = strings.ReplaceAll(lineSuffix().ReplaceAllString(entry, ""), `\`, "/")
	return strings.TrimPrefix(strings.TrimPrefix(entry, "./"), "/")
}

// looksLikePath tells a file that did not change from a word such as "CI/CD", "Node.js" or `go test ./...`.
func looksLikePath(entry string, apart bool) bool {
	first, _, spaced := strings.Cut(entry, " ")
	slashed := strings.Contains(first, "/")
	if isCatchAll(entry) || strings.Contains(entry, "//") || strings.Contains(entry, "...") || (spaced && !slashed) {
		return false
	}
	return fileEnding().MatchString(entry) && (apart || slashed) || apart && slashed && !spaced && entry != strings.ToUpper(entry)
}

// match marks the changed paths that an entry stands for, and reports whether there are any.
func (l *declaredList) match(entry string) bool {
	if l.read[entry] {
		return true
	}
	paths := l.index.find(entry)
	for _, name := range paths {
		l.covers[name] = true
	}
	if len(paths) > 0 {
		l.given, l.read[entry] = true, true
	}
	return len(paths) > 0
}

// find returns the changed paths that an entry stands for: as a path, the end of one, a folder or a glob.
func (index pathIndex) find(entry string) []string {
	if name := index.exact[entry]; name != "" {
		return []string{name}
	}
	if paths := slices.Concat(index.byEnding[entry], index.byFolder[strings.TrimSuffix(entry, "/")]); len(paths) > 0 {
		return paths
	}
	if !isGlob(entry) || isCatchAll(entry) {
		return nil
	}
	candidates := index.all
	if folder, _ := doublestar.SplitPattern(entry); folder != "." {
		candidates = index.byFolder[folder]
	}
	var paths []string
	for _, name := range candidates {
		if key := composed(name); doublestar.MatchUnvalidated(entry, key) || doublestar.MatchUnvalidated(entry, path.Base(key)) {
			paths = append(paths, name)
		}
	}
	return paths
}

// isGlob leaves out the globs that would take too long to match.
func isGlob(entry string) bool {
	return strings.ContainsAny(entry, "*?[{") && strings.Count(entry, "{") <= 2 && strings.Count(entry, "*") <= 8 && doublestar.ValidatePattern(entry)
}

// isCatchAll reports whether an entry says nothing about which files changed.
func isCatchAll(entry string) bool {
	if !strings.ContainsFunc(entry, source.IsWordRune) {
		return true
	}
	return isGlob(entry) && slices.ContainsFunc([]string{"qzj.qzj", "qzj/qzj.qzj"}, func(unlikely string) bool {
		return doublestar.MatchUnvalidated(entry, unlikely)
	})
}
