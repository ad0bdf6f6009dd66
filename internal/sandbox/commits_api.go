package sandbox

import (
	"cmp"
	"net/http"
	"strings"
	"time"
)

const (
	maxListedFiles   = 3000
	maxComparedFiles = 300
	maxListedCommits = 250
)

type signatureJSON struct {
	Name  string    `json:"name"`
	Email string    `json:"email"`
	Date  time.Time `json:"date,omitzero"`
}

type verificationJSON struct {
	Verified   bool   `json:"verified"`
	Reason     string `json:"reason"`
	Signature  null   `json:"signature"`
	Payload    null   `json:"payload"`
	VerifiedAt null   `json:"verified_at"`
}

// authorshipJSON is what all of GitHub's forms of a commit share.
type authorshipJSON struct {
	Message   string        `json:"message"`
	Author    signatureJSON `json:"author"`
	Committer signatureJSON `json:"committer"`
}

func (c *commit) authorship() authorshipJSON {
	by := signatureJSON{c.author.Login, strings.TrimSuffix(c.author.Login, "[bot]") + "@example.com", c.time}
	return authorshipJSON{c.message, by, by}
}

type commitDetailJSON struct {
	authorshipJSON
	URL          string           `json:"url"`
	Tree         pointerJSON      `json:"tree"`
	CommentCount int              `json:"comment_count"`
	Verification verificationJSON `json:"verification"`
}

type commitPlaceJSON struct {
	SHA     string        `json:"sha"`
	NodeID  string        `json:"node_id"`
	HTMLURL string        `json:"html_url"`
	Parents []pointerJSON `json:"parents"`
}

type gitCommitJSON struct {
	commitPlaceJSON
	commitDetailJSON
}

func (r *Repo) gitCommitJSON(c *commit) gitCommitJSON {
	verification := verificationJSON{Reason: "unsigned"}
	if c.signed {
		verification = verificationJSON{Verified: true, Reason: "valid"}
	}
	parents := each(c.parents, func(p *commit) pointerJSON {
		return pointerJSON{SHA: p.sha, URL: r.api("/commits/", p.sha), HTMLURL: r.web("/commit/", p.sha)}
	})
	return gitCommitJSON{
		commitPlaceJSON{c.sha, "C_" + c.sha, r.web("/commit/", c.sha), parents},
		commitDetailJSON{c.authorship(), r.api("/git/commits/", c.sha), r.pointerTo(c.tree), 0, verification},
	}
}

type commitJSON struct {
	commitPlaceJSON
	URL         string           `json:"url"`
	CommentsURL string           `json:"comments_url"`
	Commit      commitDetailJSON `json:"commit"`
	Author      *account         `json:"author"`
	Committer   *account         `json:"committer"`
	Files       []fileJSON       `json:"files,omitzero"`
}

func (r *Repo) commitJSON(c *commit) commitJSON {
	git, url := r.gitCommitJSON(c), r.api("/commits/", c.sha)
	return commitJSON{git.commitPlaceJSON, url, url + "/comments", git.commitDetailJSON, c.author, c.author, nil}
}

// shortCommitJSON is a commit as runs and webhooks give it.
type shortCommitJSON struct {
	authorshipJSON
	ID        string    `json:"id"`
	TreeID    string    `json:"tree_id"`
	Timestamp time.Time `json:"timestamp"`
}

func (c *commit) shortJSON() shortCommitJSON {
	return shortCommitJSON{c.authorship(), c.sha, c.tree.sha, c.time}
}

type fileJSON struct {
	SHA         string `json:"sha"`
	Filename    string `json:"filename"`
	Previous    string `json:"previous_filename,omitempty"`
	Status      string `json:"status"`
	Additions   int    `json:"additions"`
	Deletions   int    `json:"deletions"`
	Changes     int    `json:"changes"`
	BlobURL     string `json:"blob_url"`
	RawURL      string `json:"raw_url"`
	ContentsURL string `json:"contents_url"`
	Patch       string `json:"patch,omitempty"`
}

func (c change) status() string {
	switch {
	case c.oldPath != "":
		return "renamed"
	case c.before.object == nil:
		return "added"
	case c.after.object == nil:
		return "removed"
	}
	return "modified"
}

func (r *Repo) fileJSON(head *commit) func(change) fileJSON {
	return func(c change) fileJSON {
		if r.omitted[c.path] {
			c.patch = ""
		}
		path := escapePath(c.path)
		return fileJSON{
			cmp.Or(c.after.object, c.before.object).sha, c.path, c.oldPath, c.status(), c.additions, c.deletions, c.additions + c.deletions,
			r.web("/blob/", head.sha, "/", path), r.web("/raw/", head.sha, "/", path), r.api("/contents/", path, "?ref=", head.sha), c.patch,
		}
	}
}

func noCommit(ref string) reply { return invalid("No commit found for SHA: %s", ref) }

func listCommits(c *call) reply {
	head, path := c.repo.resolve(c.query.Get("sha")), c.query.Get("path")
	if head == nil {
		return notFound()
	}
	commits := where(reversed(head.since(nil)), func(m *commit) bool {
		var before *object
		if parent := m.parentTree(); parent != nil {
			before = parent.at(path).object
		}
		return c.within(m.time) && (path == "" || m.tree.at(path).object != before)
	})
	return ok(page(c, commits, c.repo.commitJSON))
}

func getCommit(c *call) reply {
	r, ref := c.repo, c.params["ref"]
	found := r.resolve(ref)
	if found == nil {
		if before, _, more := strings.Cut(ref, "/"); more && r.resolve(before) != nil {
			return c.unexpected("route")
		}
		return noCommit(ref)
	}
	if strings.HasSuffix(c.request.Header.Get("Accept"), ".sha") {
		return raw([]byte(found.sha))
	}
	body, changes := r.commitJSON(found), first(r.git.diff(found.parentTree(), found.tree), maxListedFiles)
	body.Files = pageOf(c, min(c.positive("per_page", maxComparedFiles), maxComparedFiles), changes, r.fileJSON(found))
	return ok(body)
}

// listCommitPulls gives the pull requests that merged a commit, and the open ones that hold it.
func listCommitPulls(c *call) reply {
	found := c.repo.resolve(c.params["commit_sha"])
	if found == nil {
		return noCommit(c.params["commit_sha"])
	}
	pulls := where(c.repo.pulls, func(p *Pull) bool {
		return p.mergeCommit == found || (p.isOpen() || p.mergeCommit != nil) && p.head.contains(found) && !p.base.contains(found)
	})
	return c.pullPage(pulls)
}

func compareCommits(c *call) reply {
	r := c.repo
	from, to, _ := strings.Cut(c.params["basehead"], "...")
	base, head := r.resolve(from), r.resolve(to)
	if base == nil || head == nil || to == "" {
		return notFound()
	}
	shared := mergeBase(base, head)
	if shared == nil {
		return refuse(http.StatusNotFound, "No common ancestor between "+from+" and "+to+".")
	}
	ahead, status := head.since(base), "diverged"
	switch {
	case base == head:
		status = "identical"
	case shared == base:
		status = "ahead"
	case shared == head:
		status = "behind"
	}
	commits := each(first(ahead, maxListedCommits), r.commitJSON)
	if c.query.Has("page") || c.query.Has("per_page") {
		commits = page(c, ahead, r.commitJSON)
	}
	var files []fileJSON
	if c.positive("page", 1) == 1 {
		files = each(first(r.git.diff(shared.tree, head.tree), maxComparedFiles), r.fileJSON(head))
	}
	url := r.api("/compare/", escapePath(c.params["basehead"]))
	return ok(withLinks(struct {
		URL       string       `json:"url"`
		Status    string       `json:"status"`
		Base      commitJSON   `json:"base_commit"`
		MergeBase commitJSON   `json:"merge_base_commit"`
		AheadBy   int          `json:"ahead_by"`
		BehindBy  int          `json:"behind_by"`
		Total     int          `json:"total_commits"`
		Commits   []commitJSON `json:"commits"`
		Files     []fileJSON   `json:"files,omitzero"`
	}{url, status, r.commitJSON(base), r.commitJSON(shared), len(ahead), len(base.since(head)), len(ahead), commits, files}, url, "html permalink diff patch"))
}
