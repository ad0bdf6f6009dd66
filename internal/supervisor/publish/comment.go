package publish

import (
	"context"
	"errors"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// The Action runs out of requests first and the App out of points, so each writes its verdicts on the other budget.
// Whatever GraphQL fails at, REST tries, and it is REST's error that counts.

func (p *Publisher) addComment(ctx context.Context, pull github.Pull, body string) error {
	if !p.Self.IsApp() {
		err := p.GraphQL.AddComment(ctx, pull, body)
		if err == nil {
			return nil
		}
		if !errors.Is(err, graphql.ErrUnavailable) { // It may be only the answer that was lost.
			comments, err := p.Repo.Comments(ctx, pull.Number)
			if err != nil || slices.ContainsFunc(comments, func(c github.Comment) bool { return state.CommentDigest(c.Body) == state.CommentDigest(body) }) {
				return err
			}
		}
	}
	_, err := p.Repo.CreateComment(ctx, pull.Number, body)
	return err
}

func (p *Publisher) editComment(ctx context.Context, comment github.Comment, body string) error {
	if !p.Self.IsApp() && p.GraphQL.EditComment(ctx, comment, body) == nil {
		return nil
	}
	return p.Repo.EditComment(ctx, comment.ID, body)
}
