package sandbox

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"
)

const retention = 90 * 24 * time.Hour

// Artifact is something that a run uploaded.
type Artifact struct {
	ID int64

	run              *Run
	name, digest     string
	content          []byte
	created, expires time.Time
}

// Upload adds an artifact that is a zip of files.
func (r *Run) Upload(name string, files Files) *Artifact {
	content, err := zipOf(files)
	if err != nil {
		impossible("zip %s: %v", name, err)
	}
	return r.UploadRaw(name, content)
}

func zipOf(files Files) ([]byte, error) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.Create(path)
		if err != nil {
			return nil, err
		}
		if _, err := io.WriteString(w, files[path]); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return content.Bytes(), err
}

// UploadRaw adds an artifact that downloads as exactly these bytes: a bare file, or a broken zip.
func (r *Run) UploadRaw(name string, content []byte) *Artifact {
	g := r.repo.hub
	defer g.lock()()
	a := &Artifact{g.nextID(), r, name, fmt.Sprintf("sha256:%x", sha256.Sum256(content)), content, g.stamp(), g.stamp().Add(retention)}
	r.repo.artifacts = append(r.repo.artifacts, a)
	return a
}

// Expire ends the artifact's retention now, rather than after 90 days.
func (a *Artifact) Expire() {
	defer a.run.repo.hub.lock()()
	a.expires = a.run.repo.hub.stamp()
}

func (a *Artifact) expired() bool { return !a.run.repo.hub.now().Before(a.expires) }

type artifactRunJSON struct {
	ID         int64  `json:"id"`
	RepoID     int64  `json:"repository_id"`
	HeadRepoID int64  `json:"head_repository_id"`
	Branch     string `json:"head_branch"`
	SHA        string `json:"head_sha"`
}

type artifactJSON struct {
	identity
	Name        string          `json:"name"`
	Size        int             `json:"size_in_bytes"`
	Digest      string          `json:"digest"`
	DownloadURL string          `json:"archive_download_url"`
	Expired     bool            `json:"expired"`
	CreatedAt   time.Time       `json:"created_at"`
	UpdatedAt   time.Time       `json:"updated_at"`
	ExpiresAt   time.Time       `json:"expires_at"`
	Run         artifactRunJSON `json:"workflow_run"`
}

func (a *Artifact) json() artifactJSON {
	r := a.run
	url := r.repo.api("/actions/artifacts/", a.ID)
	return artifactJSON{
		identify(a.ID, url, ""), a.name, len(a.content), a.digest, url + "/zip", a.expired(), a.created, a.created, a.expires,
		artifactRunJSON{r.ID, r.repo.id, r.source.id, r.branch, r.head.sha},
	}
}

func listArtifacts(c *call) reply {
	artifacts := where(reversed(c.repo.artifacts), func(a *Artifact) bool {
		return (c.run == nil && !slices.Contains(c.repo.quirks.unlisted, a) || a.run == c.run) && c.wants("name", a.name)
	})
	return ok(struct {
		Total     int            `json:"total_count"`
		Artifacts []artifactJSON `json:"artifacts"`
	}{len(artifacts), page(c, artifacts, (*Artifact).json)})
}

func downloadArtifact(c *call) reply {
	id := c.id("artifact_id")
	a := find(c.repo.artifacts, func(a *Artifact) bool { return a.ID == id })
	switch {
	case a == nil || c.params["archive_format"] != "zip":
		return notFound()
	case a.expired():
		return refuse(http.StatusGone, "Artifact has expired")
	}
	return c.download(fmt.Sprint("/artifacts/", a.ID), a.content)
}
