package sandbox

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"strings"
)

type pointerJSON struct {
	Type    string `json:"type,omitempty"`
	SHA     string `json:"sha"`
	URL     string `json:"url"`
	HTMLURL string `json:"html_url,omitempty"`
}

func (o *object) kind() string {
	if o.isTree {
		return "tree"
	}
	return "blob"
}

func (r *Repo) objectURL(o *object) string { return r.api("/git/", o.kind(), "s/", o.sha) }

func (r *Repo) pointerTo(o *object) pointerJSON { return pointerJSON{SHA: o.sha, URL: r.objectURL(o)} }

func getBlob(c *call) reply {
	blob := c.repo.git.objects[c.params["file_sha"]]
	if blob == nil || blob.isTree {
		return notFound()
	}
	if c.wantsRaw() {
		return raw(blob.content)
	}
	return ok(struct {
		pointerJSON
		encodedJSON
		NodeID string `json:"node_id"`
		Size   int    `json:"size"`
	}{c.repo.pointerTo(blob), inBase64(blob.content), "B_" + blob.sha, len(blob.content)})
}

func createBlob(c *call, body encodedJSON) reply {
	content := []byte(body.Content)
	switch body.Encoding {
	case "", "utf-8":
	case "base64":
		var err error
		if content, err = base64.StdEncoding.DecodeString(body.Content); err != nil {
			return invalid("content is not valid Base64")
		}
	default:
		return invalid("encoding must be utf-8 or base64")
	}
	return created(c.repo.pointerTo(c.repo.git.blob(content)))
}

type treeEntryJSON struct {
	pointerJSON
	Path string `json:"path"`
	Mode string `json:"mode"`
	Size *int   `json:"size,omitempty"`
}

type treeJSON struct {
	pointerJSON
	Tree      []treeEntryJSON `json:"tree"`
	Truncated bool            `json:"truncated"`
}

func (r *Repo) treeJSON(tree *object, entries []entry) treeJSON {
	const maxEntries = 100_000
	return treeJSON{r.pointerTo(tree), each(first(entries, maxEntries), func(e entry) treeEntryJSON {
		listed := treeEntryJSON{pointerJSON: r.pointerTo(e.object), Path: e.name, Mode: e.mode}
		if listed.Type = e.kind(); !e.isTree {
			listed.Size = new(len(e.content))
		}
		return listed
	}), len(entries) > maxEntries}
}

// resolveTree finds a tree by its own id or by a commit's.
func (r *Repo) resolveTree(ref string) *object {
	if o := r.git.objects[ref]; o != nil && o.isTree {
		return o
	}
	if c := r.resolve(ref); c != nil {
		return c.tree
	}
	return nil
}

func getTree(c *call) reply {
	tree := c.repo.resolveTree(c.params["tree_sha"])
	switch {
	case tree == nil:
		return notFound()
	case c.query.Has("recursive"):
		return ok(c.repo.treeJSON(tree, tree.descendants("")))
	}
	return ok(c.repo.treeJSON(tree, tree.entries))
}

type treeRequest struct {
	Base string `json:"base_tree"`
	Tree []struct {
		Path, Mode, Type string
		SHA              json.RawMessage // null deletes
		Content          *string
	}
}

func createTree(c *call, body treeRequest) reply {
	git := c.repo.git
	var base *object
	if body.Base != "" {
		if base = c.repo.resolveTree(body.Base); base == nil {
			return invalid("base_tree is not a valid tree oid")
		}
	}
	if len(body.Tree) == 0 {
		return invalid("Invalid tree info")
	}
	edits := map[string]entry{}
	for _, e := range body.Tree {
		var o *object
		switch {
		case !fs.ValidPath(e.Path) || e.Path == ".":
			return invalid("tree.path contains a malformed path component")
		case !oneOf(e.Mode, "100644 100755 120000 040000"):
			return invalid("Must supply a valid tree.mode")
		case (e.Content == nil) == (e.SHA == nil):
			return invalid("Must supply either tree.sha or tree.content")
		case e.Content != nil:
			o = git.blob([]byte(*e.Content))
		case string(e.SHA) == "null":
			if base == nil || base.at(e.Path).object == nil {
				return invalid("GitRPC::BadObjectState")
			}
		default:
			if o = git.objects[strings.Trim(string(e.SHA), `"`)]; o == nil || o.isTree != (e.Mode == folderMode) {
				return invalid("tree.sha %s is not a valid %s", e.SHA, e.Type)
			}
		}
		edits[e.Path] = entry{mode: e.Mode, object: o}
	}
	tree := git.edit(base, edits)
	return created(c.repo.treeJSON(tree, tree.entries))
}

func getGitCommit(c *call) reply {
	found := c.repo.git.commits[c.params["commit_sha"]]
	if found == nil {
		return notFound()
	}
	return ok(c.repo.gitCommitJSON(found))
}

type commitRequest struct {
	Message, Tree     string
	Parents           []string
	Author, Committer *signatureJSON
}

func createCommit(c *call, body commitRequest) reply {
	git := c.repo.git
	made := commit{tree: git.objects[body.Tree], message: body.Message, author: c.account, time: c.hub.stamp()}
	if made.tree == nil || !made.tree.isTree {
		return invalid("Tree SHA does not exist")
	}
	if body.Message == "" {
		return invalid(`"message" wasn't supplied`)
	}
	for _, sha := range body.Parents {
		if git.commits[sha] == nil {
			return invalid("Parent SHA does not exist or is not a commit object")
		}
		made.parents = append(made.parents, git.commits[sha])
	}
	if custom := cmp.Or(body.Author, body.Committer); custom != nil {
		made.author = c.hub.account(custom.Name)
	} else {
		made.signed = c.app != nil
	}
	return created(c.repo.gitCommitJSON(git.commit(made, 0)))
}

type refJSON struct {
	Ref    string      `json:"ref"`
	NodeID string      `json:"node_id"`
	URL    string      `json:"url"`
	Object pointerJSON `json:"object"`
}

func (r *Repo) refJSON(branch string) refJSON {
	sha := r.branches[branch].sha
	return refJSON{"refs/heads/" + branch, "REF_" + branch, r.api("/git/refs/heads/", branch), pointerJSON{Type: "commit", SHA: sha, URL: r.api("/git/commits/", sha)}}
}

func (c *call) branchOfRef() (branch string, exists bool) {
	branch, isBranch := strings.CutPrefix(c.params["ref"], "heads/")
	return branch, isBranch && c.repo.branches[branch] != nil
}

func getRef(c *call) reply {
	branch, exists := c.branchOfRef()
	if !exists {
		return notFound()
	}
	return ok(c.repo.refJSON(branch))
}

func createRef(c *call, body struct{ Ref, SHA string }) reply {
	branch, isBranch := strings.CutPrefix(body.Ref, "refs/heads/")
	to := c.repo.git.commits[body.SHA]
	switch {
	case !isBranch || branch == "":
		return c.unexpected("ref " + body.Ref)
	case to == nil:
		return invalid("Object does not exist")
	case c.repo.branches[branch] != nil:
		return invalid("Reference already exists")
	}
	c.repo.move(branch, to)
	return created(c.repo.refJSON(branch))
}

type refUpdate struct {
	SHA   string
	Force bool
}

func updateRef(c *call, body refUpdate) reply {
	branch, exists := c.branchOfRef()
	to := c.repo.git.commits[body.SHA]
	switch {
	case body.Force:
		return c.unexpected("forced update")
	case !exists:
		return invalid("Reference does not exist")
	case to == nil:
		return invalid("Object does not exist")
	case !to.contains(c.repo.branches[branch]):
		return invalid("Update is not a fast forward")
	}
	c.repo.move(branch, to)
	return ok(c.repo.refJSON(branch))
}
