package github_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"testing"

	"github.com/wiggum/wiggum/internal/github"
)

func TestModesGoDownATreeThatIsTooLargeToList(t *testing.T) {
	trees := map[string]string{
		"head?recursive=1":  `{"truncated": true, "tree": []}`,
		"head?":             `{"tree": [{"path": "top", "mode": "160000"}, {"path": "a", "mode": "040000", "sha": "inner"}, {"path": "other", "mode": "040000", "sha": "no"}]}`,
		"inner?recursive=1": `{"tree": [{"path": "b/link", "mode": "120000"}, {"path": "b/file", "mode": "100644"}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tree, known := trees[path.Base(r.URL.Path)+"?"+r.URL.RawQuery]
		if !known {
			t.Errorf("asked for %s", r.URL)
		}
		fmt.Fprint(w, tree)
	}))
	defer server.Close()
	repo := must(must(github.New(github.Config{BaseURL: server.URL, Token: "token"})).Repo("acme/shop"))
	equal(t, must(repo.Modes(t.Context(), "head", []string{"top", "a/b/link"})), map[string]string{"top": "160000", "a/b/link": "120000"})
}
