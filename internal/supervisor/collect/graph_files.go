package collect

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
)

func (g *graph) StateHead(ctx context.Context) (github.Commit, error) {
	if view := g.view(ctx); view != nil {
		return view.State, nil
	}
	return g.rest.repo.BranchHead(ctx, ledger.BranchName)
}

func (g *graph) StateMoved() { g.begin(g.ask(0, true)) }

func (g *graph) Prefetch(ctx context.Context, commit string, paths ...string) {
	var places []graphql.Place
	for _, path := range paths {
		places = append(places, graphql.Place{Commit: commit, Path: path})
	}
	g.WillRead(ctx, places)
}

func (g *graph) WillRead(ctx context.Context, places []graphql.Place) {
	places = lists.Keep(places, func(place graphql.Place) bool { _, known := g.files.Load(place); return !known })
	_, _ = parallel.Each(slices.Collect(slices.Chunk(places, graphql.MaxFiles)), 2, func(some []graphql.Place) (struct{}, error) {
		files, err := g.api.Files(ctx, some)
		for place, file := range files {
			g.files.Store(place, file)
		}
		return struct{}{}, err // REST reads them one by one instead.
	})
}

func (g *graph) File(ctx context.Context, ref, path string, limit int64) ([]byte, error) {
	place := graphql.Place{Commit: ref, Path: path}
	if ref == "" {
		if view := g.view(ctx); view != nil {
			place.Commit = view.Mainline.Items[0].SHA
		}
	}
	known, _ := g.files.Load(place)
	switch file, _ := known.(graphql.File); {
	case !file.Whole:
		return g.rest.File(ctx, ref, path, limit)
	case file.Absent:
		return nil, fmt.Errorf("%s in %s: %w", path, g.rest.repo.FullName(), fs.ErrNotExist)
	case int64(len(file.Data)) > limit:
		return nil, github.ErrTooLarge
	default:
		return file.Data, nil
	}
}
