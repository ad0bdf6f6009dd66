package sandbox

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/sandbox/gql"
)

// maxBlobText is where GraphQL cuts a file's text.
const maxBlobText = 512_000

func (c *call) queryRoot() gql.Object {
	return gql.Object{Type: "Query", Resolve: func(f gql.Field) gql.Value {
		if f.Name != "repository" {
			return f.Lacking()
		}
		r, unseen := c.visibleRepo(gql.Argument[string](f, "owner") + "/" + gql.Argument[string](f, "name"))
		if unseen != nil {
			return unseen
		}
		return r.node()
	}}
}

func (c *call) visibleRepo(name string) (*Repo, *gql.Error) {
	r := c.hub.repos[strings.ToLower(name)]
	if r == nil || r.private && c.role(r) == "" {
		return nil, gql.Errorf("NOT_FOUND", "Could not resolve to a Repository with the name '%s'.", name)
	}
	return r, nil
}

func (r *Repo) node() gql.Value {
	return gql.Object{Type: "Repository", Resolve: func(f gql.Field) gql.Value {
		switch f.Name {
		case "nameWithOwner":
			return gql.Scalar(r.Name)
		case "defaultBranchRef":
			return r.refNode(DefaultBranch)
		case "ref":
			return r.refNode(strings.TrimPrefix(gql.Argument[string](f, "qualifiedName"), "refs/heads/"))
		case "object":
			if at := r.git.commits[gql.Argument[string](f, "oid")]; at != nil && !spend(&r.quirks.laggingReads) {
				return r.commitNode(at)
			}
			return nil
		case "pullRequest":
			number := gql.Argument[int](f, "number")
			if issue := r.issue(number); issue != nil && issue.pull != nil {
				return issue.pull.node()
			}
			return gql.Errorf("NOT_FOUND", "Could not resolve to a PullRequest with the number of %d.", number)
		case "issueOrPullRequest":
			number := gql.Argument[int](f, "number")
			switch issue := r.issue(number); {
			case issue == nil, issue.movedTo != nil:
				return gql.Errorf("NOT_FOUND", "Could not resolve to an issue or pull request with the number of %d.", number)
			case issue.pull != nil:
				return issue.pull.node()
			default:
				return issue.issueNode()
			}
		case "pullRequests":
			return r.pullsNode(f)
		}
		return f.Lacking()
	}}
}

func (r *Repo) refNode(branch string) gql.Value {
	if r.branches[branch] == nil {
		return nil
	}
	return gql.Fields("Ref", map[string]gql.Value{"name": gql.Scalar(branch), "target": r.commitNode(r.branches[branch])})
}

func (r *Repo) commitNode(at *commit) gql.Value {
	if at == nil {
		return nil
	}
	return gql.Object{Type: "Commit", Resolve: func(f gql.Field) gql.Value {
		switch f.Name {
		case "oid":
			return gql.Scalar(at.sha)
		case "message":
			return gql.Scalar(at.message)
		case "committedDate":
			return gql.Scalar(at.time)
		case "tree":
			return objectNode(at.tree)
		case "parents":
			return gql.Connection(f, at.parents, r.commitNode)
		case "history":
			return gql.Connection(f, reversed(at.since(nil)), r.commitNode)
		case "file":
			path := gql.Argument[string](f, "path")
			if found := at.tree.at(path); found.object != nil {
				return entryNode(found)
			}
			return gql.Errorf("NOT_FOUND", "Could not resolve file for path '%s'.", path)
		case "associatedPullRequests":
			return gql.Connection(f, where(r.pulls, func(p *Pull) bool { return p.source == r && p.isOpen() && p.head == at }), (*Pull).node)
		case "status":
			return r.statusNode(at)
		case "checkSuites":
			return gql.Connection(f, r.suitesOn(at), r.suiteNode)
		}
		return f.Lacking()
	}}
}

func entryNode(e entry) gql.Value {
	mode, _ := strconv.ParseInt(cmp.Or(e.mode, fileMode), 8, 32) // The sandbox wrote it.
	return gql.Fields("TreeEntry", map[string]gql.Value{
		"name": gql.Scalar(e.name), "oid": gql.Scalar(e.sha), "mode": gql.Scalar(mode), "object": objectNode(e.object),
	})
}

func objectNode(o *object) gql.Value {
	kind := "Blob"
	if o.isTree {
		kind = "Tree"
	}
	return gql.Object{Type: kind, Resolve: func(f gql.Field) gql.Value {
		switch f.Name {
		case "oid":
			return gql.Scalar(o.sha)
		case "entries":
			return gql.ListOf(o.entries, entryNode)
		case "text":
			if bytes.IndexByte(o.content, 0) >= 0 {
				return nil
			}
			return gql.Scalar(string(first(o.content, maxBlobText)))
		}
		return f.Lacking()
	}}
}
