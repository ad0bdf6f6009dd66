package sandbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
)

type sideJSON struct {
	Label string          `json:"label"`
	Ref   string          `json:"ref"`
	SHA   string          `json:"sha"`
	User  *account        `json:"user"`
	Repo  json.RawMessage `json:"repo"`
}

func (r *Repo) sideJSON(branch string, at *commit) sideJSON {
	return sideJSON{r.owner.Login + ":" + branch, branch, at.sha, r.owner, r.json()}
}

type hrefJSON struct {
	Href string `json:"href"`
}

// pullSummaryJSON is a pull request in a list, where it has no counts and no "merged".
type pullSummaryJSON struct {
	threadJSON
	pullLinksJSON
	ID                int64               `json:"id"`
	NodeID            string              `json:"node_id"`
	Draft             bool                `json:"draft"`
	Head              sideJSON            `json:"head"`
	Base              sideJSON            `json:"base"`
	MergeCommit       string              `json:"merge_commit_sha"`
	AutoMerge         null                `json:"auto_merge"`
	IssueURL          string              `json:"issue_url"`
	CommitsURL        string              `json:"commits_url"`
	StatusesURL       string              `json:"statuses_url"`
	ReviewCommentURL  string              `json:"review_comment_url"`
	ReviewCommentsURL string              `json:"review_comments_url"`
	Links             map[string]hrefJSON `json:"_links"`
}

func (p *Pull) links() pullLinksJSON {
	web := p.htmlURL()
	links := pullLinksJSON{p.repo.api("/pulls/", p.Number), web, web + ".diff", web + ".patch", nil}
	if p.mergeCommit != nil {
		links.MergedAt = new(p.closed)
	}
	return links
}

func (p *Pull) summaryJSON() pullSummaryJSON {
	r, links, id := p.repo, p.links(), identify(p.pullID, "", "")
	s := pullSummaryJSON{
		threadJSON: p.threadJSON(), pullLinksJSON: links, ID: id.ID, NodeID: id.NodeID, Draft: p.draft,
		Head: p.source.sideJSON(p.Branch, p.head), Base: r.sideJSON(p.baseBranch, p.base),
		// Before a merge this names a test commit, which is on no branch.
		MergeCommit: objectID("commit", []byte(p.base.sha+p.head.sha)),
		IssueURL:    p.url(), CommitsURL: links.URL + "/commits", StatusesURL: r.api("/statuses/", p.head.sha),
		ReviewCommentURL: r.api("/pulls/comments{/number}"), ReviewCommentsURL: links.URL + "/comments",
	}
	if p.mergeCommit != nil {
		s.MergeCommit = p.mergeCommit.sha
	}
	s.Links = map[string]hrefJSON{
		"self": {s.URL}, "html": {s.HTMLURL}, "issue": {s.IssueURL}, "comments": {s.CommentsURL}, "commits": {s.CommitsURL},
		"statuses": {s.StatusesURL}, "review_comment": {s.ReviewCommentURL}, "review_comments": {s.ReviewCommentsURL},
	}
	return s
}

type pullJSON struct {
	pullSummaryJSON
	Merged              bool     `json:"merged"`
	MergedBy            *account `json:"merged_by"`
	Mergeable           *bool    `json:"mergeable"`
	MergeableState      string   `json:"mergeable_state"`
	MaintainerCanModify bool     `json:"maintainer_can_modify"`
	Comments            int      `json:"comments"`
	ReviewComments      int      `json:"review_comments"`
	Commits             int      `json:"commits"`
	ChangedFiles        int      `json:"changed_files"`
	Additions           int      `json:"additions"`
	Deletions           int      `json:"deletions"`
}

func (p *Pull) fullJSON() pullJSON {
	body := pullJSON{
		pullSummaryJSON: p.summaryJSON(), MergeableState: "unknown",
		Comments: len(p.comments), ReviewComments: len(p.threads), Commits: len(p.head.since(p.base)), ChangedFiles: len(p.changes()),
	}
	for _, c := range p.changes() {
		body.Additions += c.additions
		body.Deletions += c.deletions
	}
	if p.mergeCommit != nil {
		body.Merged, body.MergedBy = true, p.closedBy
	}
	if p.isOpen() && p.undecided == 0 {
		_, clean := p.mergeEdits()
		body.Mergeable, body.MergeableState = &clean, "clean"
		if !clean {
			body.MergeableState = "dirty"
		} else if p.unmetCheck() != "" {
			body.MergeableState = "blocked"
		}
	}
	return body
}

type briefRepoJSON struct {
	ID   int64  `json:"id"`
	URL  string `json:"url"`
	Name string `json:"name"`
}

type briefSideJSON struct {
	Ref  string        `json:"ref"`
	SHA  string        `json:"sha"`
	Repo briefRepoJSON `json:"repo"`
}

type briefPullJSON struct {
	ID     int64         `json:"id"`
	Number int           `json:"number"`
	URL    string        `json:"url"`
	Head   briefSideJSON `json:"head"`
	Base   briefSideJSON `json:"base"`
}

// pullsAt is the pull_requests of a run or a check: the open ones at that commit, never a fork's.
func (r *Repo) pullsAt(head *commit) []briefPullJSON {
	pulls := where(r.pulls, func(p *Pull) bool { return p.head == head && p.isOpen() && p.source == r })
	return each(pulls, func(p *Pull) briefPullJSON {
		repo := briefRepoJSON{r.id, r.api(), r.shortName()}
		return briefPullJSON{p.pullID, p.Number, p.links().URL, briefSideJSON{p.Branch, head.sha, repo}, briefSideJSON{p.baseBranch, p.base.sha, repo}}
	})
}

func listPulls(c *call) reply {
	pulls := where(c.repo.pulls, func(p *Pull) bool {
		return c.wantsState(p.Issue) && c.wants("base", p.baseBranch) && c.wants("head", p.source.owner.Login+":"+p.Branch)
	})
	direction := "desc"
	if c.query.Get("sort") == "updated" {
		direction = "asc"
	}
	return c.pullPage(sorted(c, pulls, direction, func(p *Pull) time.Time { return p.updated }))
}

// pullPage joins kept JSON, since a page is a megabyte and encoding it each time would throttle a load test.
func (c *call) pullPage(pulls []*Pull) reply {
	items := page(c, pulls, func(p *Pull) []byte {
		if p.listed == nil {
			p.listed = encode(p.summaryJSON())
		}
		return p.listed
	})
	return reply{status: http.StatusOK, body: slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))}
}

func getPull(c *call) reply {
	defer spend(&c.issue.pull.undecided)
	return ok(c.issue.pull.fullJSON())
}

type pullRequest struct {
	Title, Body, Head, Base string
	Draft                   bool
}

func createPull(c *call, body pullRequest) reply {
	r := c.repo
	branch := strings.TrimPrefix(body.Head, r.owner.Login+":")
	head, base := r.branches[branch], r.branches[body.Base]
	switch fault := (issueRequest{Title: body.Title, Body: &body.Body}).fault(); {
	case c.app == c.hub.actions && r.quirks.actionsOpenNoPulls:
		return refuse(http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests.")
	case fault != "" || body.Title == "":
		return invalid("Validation Failed: %s", cmp.Or(fault, "title can't be blank"))
	case head == nil || base == nil || mergeBase(head, base) == nil:
		return invalid("Validation Failed: head and base must be branches with history in common")
	case base.contains(head):
		return invalid("Validation Failed: No commits between %s and %s", body.Base, branch)
	case find(r.pulls, func(p *Pull) bool {
		return p.isOpen() && p.source == r && p.Branch == branch && p.baseBranch == body.Base
	}) != nil:
		return invalid("Validation Failed: A pull request already exists for %s:%s.", r.owner.Login, branch)
	}
	p := r.addPull(PullSpec{Title: body.Title, Body: body.Body, Author: c.account.Login, Branch: branch, Base: body.Base, Draft: body.Draft})
	p.follow()
	return created(p.fullJSON())
}

type pullUpdate struct {
	Title, State string
	Body         *string
}

func updatePull(c *call, body pullUpdate) reply {
	if edited := updateIssue(c, issueUpdate{issueRequest: issueRequest{Title: body.Title, Body: body.Body}, State: body.State}); edited.status != http.StatusOK {
		return edited
	}
	return ok(c.issue.pull.fullJSON())
}

type branchUpdate struct {
	Head string `json:"expected_head_sha"`
}

func updateBranch(c *call, body branchUpdate) reply {
	p := c.issue.pull
	switch {
	case body.Head != "" && body.Head != p.head.sha:
		return invalid("expected head sha didn't match current head ref.")
	case !p.isOpen() || p.head.contains(c.repo.branches[p.baseBranch]):
		return invalid("There are no new commits on the base branch.")
	case !c.canWrite(p.source):
		return refuse(http.StatusForbidden, "user doesn't have permission to update head repository")
	case !p.mergeBase(c.account, nil):
		return invalid("merge conflict between base and head")
	}
	return reply{status: http.StatusAccepted, body: encode(struct {
		Message string `json:"message"`
		URL     string `json:"url"`
	}{"Updating pull request branch.", p.htmlURL()})}
}

func listPullFiles(c *call) reply {
	p := c.issue.pull
	return ok(page(c, first(p.changes(), maxListedFiles), c.repo.fileJSON(p.head)))
}

func listPullCommits(c *call) reply {
	p := c.issue.pull
	return ok(page(c, first(p.head.since(p.base), maxListedCommits), c.repo.commitJSON))
}
