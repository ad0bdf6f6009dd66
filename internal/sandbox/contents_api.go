package sandbox

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"path"
	"strings"
)

const (
	maxInlineContent = 1 << 20
	maxFolderEntries = 1000
)

type linksJSON struct {
	Self string `json:"self"`
	HTML string `json:"html"`
	Git  string `json:"git,omitempty"`
}

type contentJSON struct {
	Type        string    `json:"type"`
	Name        string    `json:"name"`
	Path        string    `json:"path"`
	SHA         string    `json:"sha"`
	Size        int       `json:"size"`
	URL         string    `json:"url"`
	GitURL      string    `json:"git_url"`
	HTMLURL     string    `json:"html_url"`
	DownloadURL null      `json:"download_url"`
	Links       linksJSON `json:"_links"`
}

type encodedJSON struct {
	Encoding string `json:"encoding"`
	Content  string `json:"content"`
}

// inBase64 breaks lines as GitHub does, which trips a careless decoder.
func inBase64(content []byte) encodedJSON {
	var text strings.Builder
	for rest := base64.StdEncoding.EncodeToString(content); rest != ""; {
		n := min(60, len(rest))
		text.WriteString(rest[:n] + "\n")
		rest = rest[n:]
	}
	return encodedJSON{"base64", text.String()}
}

func raw(content []byte) reply {
	return reply{status: http.StatusOK, body: content, mediaType: "application/vnd.github.raw"}
}

func escapePath(name string) string { return (&url.URL{Path: name}).EscapedPath() }

func getContents(c *call) reply {
	r, ref, name := c.repo, cmp.Or(c.query.Get("ref"), DefaultBranch), strings.Trim(c.params["path"], "/")
	at := r.resolve(ref)
	if at == nil || at.sha == ref && spend(&r.quirks.laggingReads) {
		return refuse(http.StatusNotFound, "No commit found for the ref "+ref)
	}
	describe := func(name string, o *object) contentJSON {
		kind := "file"
		if o.isTree {
			kind = "dir"
		}
		links := linksJSON{r.api("/contents/", escapePath(name), "?ref=", url.QueryEscape(ref)), r.web("/blob/", escapePath(ref+"/"+name)), r.objectURL(o)}
		return contentJSON{kind, path.Base(name), name, o.sha, len(o.content), links.Self, links.Git, links.HTML, nil, links}
	}
	found := at.tree.at(name).object
	switch {
	case found == nil:
		return notFound()
	case found.isTree:
		return ok(each(first(found.entries, maxFolderEntries), func(e entry) contentJSON { return describe(path.Join(name, e.name), e.object) }))
	case c.wantsRaw():
		return raw(found.content)
	}
	content := encodedJSON{Encoding: "none"}
	if len(found.content) <= maxInlineContent {
		content = inBase64(found.content)
	}
	return ok(struct {
		contentJSON
		encodedJSON
	}{describe(name, found), content})
}
