package sandbox

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	fileMode   = "100644"
	folderMode = "040000"
	linkMode   = "120000"
)

// object is a blob or a tree, under the id that git would give it. Objects never change.
type object struct {
	sha     string
	content []byte
	entries []entry // of a tree, in git's order
	isTree  bool
}

type entry struct {
	name string
	mode string
	*object
}

type commit struct {
	sha     string
	tree    *object
	parents []*commit
	message string
	author  *account
	time    time.Time
	signed  bool
	order   int // of creation, so always after its parents
}

// store holds the objects of a repository and its forks.
type store struct {
	objects map[string]*object
	commits map[string]*commit
	diffs   map[[2]*object][]change
}

func objectID(kind string, content []byte) string {
	hash := sha1.New()
	fmt.Fprintf(hash, "%s %d\x00", kind, len(content))
	hash.Write(content)
	return hex.EncodeToString(hash.Sum(nil))
}

func (s *store) keep(o *object) *object {
	if s.objects[o.sha] == nil {
		s.objects[o.sha] = o
	}
	return s.objects[o.sha]
}

func (s *store) blob(content []byte) *object {
	return s.keep(&object{sha: objectID("blob", content), content: content})
}

func (s *store) tree(entries []entry) *object {
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.sortKey(), b.sortKey()) })
	var raw []byte
	for _, e := range entries {
		raw = append(raw, strings.TrimPrefix(e.mode, "0")+" "+e.name+"\x00"...)
		raw, _ = hex.AppendDecode(raw, []byte(e.sha)) // objectID wrote it
	}
	return s.keep(&object{sha: objectID("tree", raw), entries: entries, isTree: true})
}

func (e entry) sortKey() string {
	if e.isTree {
		return e.name + "/"
	}
	return e.name
}

// edit returns base, which may be nil, with entries put at their paths. An entry with no object deletes.
func (s *store) edit(base *object, edits map[string]entry) *object {
	entries := base.children()
	below := map[string]map[string]entry{}
	for path, e := range edits {
		name, rest, nested := strings.Cut(path, "/")
		switch {
		case nested && below[name] == nil:
			below[name] = map[string]entry{rest: e}
		case nested:
			below[name][rest] = e
		case e.object == nil:
			delete(entries, name)
		default:
			entries[name] = entry{name, e.mode, e.object}
		}
	}
	for name, edits := range below {
		old := entries[name].object
		if folder := s.edit(old, edits); len(folder.entries) > 0 {
			entries[name] = entry{name, folderMode, folder}
		} else if old != nil && old.isTree {
			delete(entries, name)
		}
	}
	return s.tree(slices.Collect(maps.Values(entries)))
}

// children is empty for a blob and for nil.
func (o *object) children() map[string]entry {
	children := map[string]entry{}
	if o != nil {
		for _, e := range o.entries {
			children[e.name] = e
		}
	}
	return children
}

// at finds a path below a tree. The entry has no object if there is none.
func (o *object) at(path string) entry {
	found := entry{mode: folderMode, object: o}
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		i := slices.IndexFunc(found.entries, func(e entry) bool { return e.name == name })
		if i < 0 {
			return entry{}
		}
		found = found.entries[i]
	}
	return found
}

// descendants lists everything below a tree, named by path.
func (o *object) descendants(prefix string) []entry {
	var all []entry
	for _, e := range o.entries {
		e.name = prefix + e.name
		all = append(append(all, e), e.descendants(e.name+"/")...)
	}
	return all
}

// commit stores c. Commits that are alike in all things, salt included, are one commit.
func (s *store) commit(c commit, salt int64) *commit {
	parents := each(c.parents, func(p *commit) string { return p.sha })
	c.sha = objectID("commit", fmt.Appendln(nil, c.tree.sha, parents, c.author.Login, c.time.Unix(), salt, c.message))
	if s.commits[c.sha] == nil {
		c.order = len(s.commits)
		s.commits[c.sha] = &c
	}
	return s.commits[c.sha]
}

// ancestors returns c and what it descends from, leaving out commits made before the given order.
func (c *commit) ancestors(oldest int) map[*commit]bool {
	seen := map[*commit]bool{}
	for queue := []*commit{c}; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; next != nil && next.order >= oldest && !seen[next] {
			seen[next] = true
			queue = append(queue, next.parents...)
		}
	}
	return seen
}

func (c *commit) contains(other *commit) bool { return c.ancestors(other.order)[other] }

// since lists the commits that c has and base, which may be nil, lacks, oldest first.
func (c *commit) since(base *commit) []*commit {
	own, shared := c.ancestors(0), base.ancestors(0)
	maps.DeleteFunc(own, func(c *commit, _ bool) bool { return shared[c] })
	return slices.SortedFunc(maps.Keys(own), func(a, b *commit) int { return a.order - b.order })
}

// mergeBase is nil for unrelated histories.
func mergeBase(a, b *commit) (newest *commit) {
	shared := a.ancestors(0)
	for c := range b.ancestors(0) {
		if shared[c] && (newest == nil || c.order > newest.order) {
			newest = c
		}
	}
	return newest
}

// parentTree is nil for a root commit.
func (c *commit) parentTree() *object {
	if len(c.parents) == 0 {
		return nil
	}
	return c.parents[0].tree
}
