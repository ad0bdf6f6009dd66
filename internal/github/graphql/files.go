package graphql

import (
	"context"
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"strings"

	genqlient "github.com/Khan/genqlient/graphql"

	"github.com/wiggum/wiggum/internal/github/graphql/typed"
)

// MaxFiles is how many files one query is asked for. Each may be half a megabyte, and a query has ten seconds.
const MaxFiles = 25

const linkMode = 0o120000

// Place is a path in a commit.
type Place struct{ Commit, Path string }

// File is what GraphQL can tell of a file.
type File struct {
	// Whole is false for one that it cuts short or alters: a large or binary file, other text than UTF-8, a link.
	Whole  bool
	Absent bool
	Data   []byte
}

// fileFrom believes a text only if it has the blob's id, so that nothing cut or mended is ever written back.
func fileFrom(entry typed.FileEntry) File {
	if entry.Oid == "" {
		return File{Whole: true, Absent: true}
	}
	blob, isBlob := entry.Object.(*typed.ContentsBlob)
	if !isBlob || entry.Mode == linkMode {
		return File{}
	}
	id := sha1.New()
	fmt.Fprintf(id, "blob %d\x00%s", len(blob.Text), blob.Text)
	if fmt.Sprintf("%x", id.Sum(nil)) != entry.Oid {
		return File{}
	}
	return File{Whole: true, Data: append([]byte{}, blob.Text...)}
}

// Files reads up to MaxFiles files in one query. One in a commit that GitHub does not know yet is not Whole.
func (r *Repo) Files(ctx context.Context, places []Place) (map[Place]File, error) {
	var parameters, fields strings.Builder
	variables := map[string]string{"owner": r.owner, "name": r.name}
	for i, place := range places {
		fmt.Fprintf(&parameters, ", $commit%d: GitObjectID!, $path%[1]d: String!", i)
		fmt.Fprintf(&fields, " at%d: object(oid: $commit%[1]d) { ... on Commit { wantedFile: file(path: $path%[1]d) { ...FileEntry } } }", i)
		variables[fmt.Sprint("commit", i)], variables[fmt.Sprint("path", i)] = place.Commit, place.Path
	}
	_, fragment, _ := strings.Cut(typed.Texts_Operation, "\nfragment ")
	request := &genqlient.Request{
		OpName: "Texts", Variables: variables,
		Query: fmt.Sprintf("query Texts($owner: String!, $name: String!%s) { repository(owner: $owner, name: $name) {%s } }\nfragment %s", &parameters, &fields, fragment),
	}
	var answer struct{ Repository map[string]json.RawMessage }
	if err := r.optional()(ctx, request, &genqlient.Response{Data: &answer}); err != nil {
		return nil, err
	}
	files := map[Place]File{}
	for i, place := range places {
		var commit *typed.FileHolderCommit
		if err := json.Unmarshal(answer.Repository[fmt.Sprint("at", i)], &commit); err != nil {
			return nil, fmt.Errorf("GraphQL Texts: %s: %w", place.Path, err)
		}
		if files[place] = (File{}); commit != nil {
			files[place] = fileFrom(commit.WantedFile.FileEntry)
		}
	}
	return files, nil
}
