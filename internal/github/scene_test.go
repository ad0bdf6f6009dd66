package github_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/sandbox"
)

// scene is a sandbox with one repository, and a workflow's client of it.
type scene struct {
	*testing.T
	hub  *sandbox.GitHub
	shop *sandbox.Repo
	repo *github.Repo
}

func newScene(t *testing.T) scene {
	hub := must(sandbox.Start())
	t.Cleanup(func() {
		hub.Close()
		if err := hub.Check(); err != nil {
			t.Error(err)
		}
	})
	hub.SetTime(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
	shop := hub.NewRepo("acme/shop", sandbox.Files{"cart.py": "a\nb\nc\nd\n", ".github/workflows/ci.yml": "name: CI\non: workflow_dispatch\n"})
	return scene{T: t, hub: hub, shop: shop}.as(shop.ActionsToken())
}

func (s scene) as(token string) scene {
	s.repo = must(must(github.New(github.Config{BaseURL: s.hub.URL, Token: token, Backoff: time.Microsecond})).Repo(s.shop.Name))
	return s
}

// propose opens a pull request that changes the first line of cart.py.
func (s scene) propose() *sandbox.Pull {
	return s.shop.OpenPull(sandbox.PullSpec{Files: sandbox.Files{"cart.py": "A\nb\nc\nd\n"}})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
