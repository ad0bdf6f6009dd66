package publish

import (
	"context"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// commentsByGraphQL is true of the Action, which runs out of requests first, and not of the App, which runs out of points.
// Whatever GraphQL fails at, REST tries, and it is REST's error that counts.
func (p *Publisher) commentsByGraphQL() bool { return !p.Self.IsApp() && p.GraphQL.Failure() == nil }

// addComment returns how many comments there then are, or zero if it was not told.
func (p *Publisher) addComment(ctx context.Context, pull github.Pull, body string) (total int, err error) {
	if p.commentsByGraphQL() {
		if total, err = p.GraphQL.AddComment(ctx, pull, body); err == nil {
			return total, nil
		}
		// It may be only the answer that was lost.
		comments, err := p.Repo.Comments(ctx, pull.Number)
		if err != nil || slices.ContainsFunc(comments, func(c github.Comment) bool { return state.CommentDigest(c.Body) == state.CommentDigest(body) }) {
			return 0, err
		}
	}
	_, err = p.Repo.CreateComment(ctx, pull.Number, body)
	return 0, err
}

func (p *Publisher) editComment(ctx context.Context, comment github.Comment, body string) error {
	if p.commentsByGraphQL() && p.GraphQL.EditComment(ctx, comment, body) == nil {
		return nil
	}
	return p.Repo.EditComment(ctx, comment.ID, body)
}
