package sandbox

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// DefaultBranch is the default branch of every repository.
	DefaultBranch = "main"
	// Maintainer is an admin of every repository, and acts where a story names nobody.
	Maintainer = "maintainer"
	// Deleted is the content that removes a file. Deleting a file and adding its like is a rename.
	Deleted = "\x00deleted"
	// LinkTo and then a target is the content that makes a symbolic link.
	LinkTo = "\x00link to "
)

// Files maps paths to contents. Content with a NUL byte is binary.
type Files map[string]string

// Commit describes one commit.
type Commit struct {
	SHA     string
	Message string
	Author  string
	Signed  bool // made through the API with no custom author
}

// Repo is a repository.
type Repo struct {
	Name string // as owner/name

	hub          *GitHub
	id           int64
	owner        *account
	created      time.Time
	private      bool
	fork         bool
	archived     bool
	keepsIssues  bool
	cachedJSON   json.RawMessage
	installation *Installation
	roles        map[*account]string
	git          *store
	branches     map[string]*commit
	pushedFrom   map[string]*commit
	protection   map[string][]string // required checks by branch
	rulesets     map[string][]string
	omitted      map[string]bool
	labels       map[string]int64
	issues       []*Issue
	pulls        []*Pull
	comments     []*Comment
	statuses     map[*commit][]Status
	checks       map[*commit][]*CheckRun
	checksByID   map[int64]*CheckRun
	workflows    []*workflow
	runs         []*Run
	artifacts    []*Artifact
	dispatches   []Dispatch
	queues       map[string][]*Pull // by branch; one that has a merge queue has a key
	quirks       quirks
}

// NewRepo creates a public repository whose default branch has one commit of files.
func (g *GitHub) NewRepo(name string, files Files) *Repo {
	defer g.lock()()
	r := g.newRepo(name, &store{map[string]*object{}, map[string]*commit{}, map[[2]*object][]change{}})
	r.move(DefaultBranch, r.commitFiles(nil, g.account(Maintainer), "Initial commit", files))
	return r
}

func (g *GitHub) newRepo(name string, git *store) *Repo {
	owner, _, named := strings.Cut(name, "/")
	if !named || g.repos[strings.ToLower(name)] != nil {
		impossible("%q is taken, or is not owner/name", name)
	}
	r := &Repo{
		Name: name, hub: g, id: g.nextID(), owner: g.account(owner), created: g.stamp(), git: git,
		roles:    map[*account]string{g.account(owner): "admin", g.account(Maintainer): "admin"},
		branches: map[string]*commit{}, pushedFrom: map[string]*commit{},
		protection: map[string][]string{}, rulesets: map[string][]string{}, queues: map[string][]*Pull{},
		omitted: map[string]bool{}, labels: map[string]int64{},
		statuses: map[*commit][]Status{}, checks: map[*commit][]*CheckRun{}, checksByID: map[int64]*CheckRun{},
	}
	g.repos[strings.ToLower(name)] = r
	return r
}

func (r *Repo) shortName() string { return r.Name[strings.Index(r.Name, "/")+1:] }

func (r *Repo) forkOf(owner string) *Repo {
	name := owner + "/" + r.shortName()
	fork := r.hub.repos[strings.ToLower(name)]
	if fork == nil {
		fork = r.hub.newRepo(name, r.git)
		fork.fork, fork.branches = true, maps.Clone(r.branches)
	}
	return fork
}

// SetRole gives login a role: read, triage, write, maintain or admin. "" takes it away.
func (r *Repo) SetRole(login, role string) {
	defer r.hub.lock()()
	r.roles[r.hub.account(login)] = role
	r.forgetJSON()
}

// MakePrivate hides the repository from all who have no role in it.
func (r *Repo) MakePrivate() {
	defer r.hub.lock()()
	r.private = true
	r.forgetJSON()
}

// Archive marks the repository as archived, after which it refuses every write.
func (r *Repo) Archive() {
	defer r.hub.lock()()
	r.archived = true
	r.forgetJSON()
}

func (r *Repo) forgetJSON() {
	r.cachedJSON = nil
	for _, p := range r.pulls {
		p.listed = nil
	}
}

// KeepIssuesOpen turns off the setting by which a person's merge closes linked issues.
// A bot's merge never closes them.
func (r *Repo) KeepIssuesOpen() {
	defer r.hub.lock()()
	r.keepsIssues = true
}

// Protect requires checks of merges into a branch, by classic branch protection.
func (r *Repo) Protect(branch string, checks ...string) {
	defer r.hub.lock()()
	r.protection[branch] = each(checks, itself)
}

// AddRuleset requires checks of merges into a branch, by a ruleset.
func (r *Repo) AddRuleset(branch string, checks ...string) {
	defer r.hub.lock()()
	r.rulesets[branch] = append(r.rulesets[branch], checks...)
}

// OmitPatch leaves the patch of a path out of every diff, as happens to any over 500 KB.
func (r *Repo) OmitPatch(path string) {
	defer r.hub.lock()()
	r.omitted[path] = true
}

// Commit commits files to a branch and returns the commit. A branch that does not exist starts as an orphan.
func (r *Repo) Commit(branch, message string, files Files) string {
	defer r.hub.lock()()
	return r.move(branch, r.commitFiles(r.branches[branch], r.hub.account(Maintainer), message, files))
}

// SetBranch creates a branch at ref, or forces it there.
func (r *Repo) SetBranch(branch, ref string) {
	defer r.hub.lock()()
	r.move(branch, r.mustResolve(ref))
}

// Head returns the commit that ref names, or "".
func (r *Repo) Head(ref string) string {
	defer r.hub.lock()()
	if c := r.resolve(ref); c != nil {
		return c.sha
	}
	return ""
}

// Files returns every file at ref, or none if there is no such ref.
func (r *Repo) Files(ref string) Files {
	defer r.hub.lock()()
	files := Files{}
	if c := r.resolve(ref); c != nil {
		for _, e := range c.tree.descendants("") {
			if !e.isTree {
				files[e.name] = string(e.content)
			}
		}
	}
	return files
}

// Log returns the history of ref, newest first, or none if there is no such ref.
func (r *Repo) Log(ref string) []Commit {
	defer r.hub.lock()()
	return each(reversed(r.resolve(ref).since(nil)), func(c *commit) Commit {
		return Commit{c.sha, c.message, c.author.Login, c.signed}
	})
}

func (s *store) editsOf(files Files) map[string]entry {
	edits := map[string]entry{}
	for path, content := range files {
		edits[path] = entry{}
		if target, isLink := strings.CutPrefix(content, LinkTo); isLink {
			edits[path] = entry{mode: linkMode, object: s.blob([]byte(target))}
		} else if content != Deleted {
			edits[path] = entry{mode: fileMode, object: s.blob([]byte(content))}
		}
	}
	return edits
}

func (r *Repo) commitFiles(parent *commit, author *account, message string, files Files) *commit {
	edits := r.git.editsOf(files)
	if parent == nil {
		return r.commitTree(r.git.edit(nil, edits), author, message)
	}
	return r.commitTree(r.git.edit(parent.tree, edits), author, message, parent)
}

// commitTree always makes a new commit, even with the clock stopped.
func (r *Repo) commitTree(tree *object, author *account, message string, parents ...*commit) *commit {
	return r.git.commit(commit{tree: tree, parents: parents, message: message, author: author, time: r.hub.stamp()}, r.hub.nextID())
}

// move points a branch at a commit. The open pull requests from it follow.
func (r *Repo) move(branch string, to *commit) string {
	r.pushedFrom[branch], r.branches[branch] = r.branches[branch], to
	for _, repo := range r.hub.repos {
		for _, p := range repo.pulls {
			if p.source == r && p.Branch == branch && p.isOpen() {
				p.follow()
			}
		}
	}
	return to.sha
}

// resolve finds the commit that a branch, a SHA or its abbreviation, or a pull request's ref names.
func (r *Repo) resolve(ref string) *commit {
	if ref == "" || ref == "HEAD" {
		ref = DefaultBranch
	}
	ref = strings.TrimPrefix(ref, "refs/")
	if c := cmp.Or(r.git.commits[ref], r.branches[strings.TrimPrefix(ref, "heads/")]); c != nil {
		return c
	}
	if p := find(r.pulls, func(p *Pull) bool { return p.headRef() == ref }); p != nil {
		return p.head
	}
	for sha, c := range r.git.commits {
		if len(ref) >= 7 && strings.HasPrefix(sha, ref) {
			return c
		}
	}
	return nil
}

func (r *Repo) mustResolve(ref string) *commit {
	c := r.resolve(ref)
	if c == nil {
		impossible("%s has no ref %q", r.Name, ref)
	}
	return c
}

// branchesWith names the branches that contain a commit, the default branch first.
func (r *Repo) branchesWith(c *commit) []string {
	names := slices.Sorted(maps.Keys(r.branches))
	names = append([]string{DefaultBranch}, where(names, func(name string) bool { return name != DefaultBranch })...)
	return where(names, func(name string) bool { return r.branches[name].contains(c) })
}
