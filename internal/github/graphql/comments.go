package graphql

import (
	"context"
	"fmt"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql/typed"
)

// Comments reads the latest comments on an issue or a pull request, oldest first and with no reactions.
func (r *Repo) Comments(ctx context.Context, number int) (List[github.Comment], error) {
	answer, err := typed.Comments(ctx, r.optional(), r.owner, r.name, int64(number))
	if err != nil {
		return List[github.Comment]{}, err
	}
	switch on := answer.Repository.IssueOrPullRequest.(type) {
	case *typed.CommentedIssue:
		return commentsFrom(on.Comments.CommentList, number), nil
	case *typed.CommentedPullRequest:
		return commentsFrom(on.Comments.CommentList, number), nil
	}
	return List[github.Comment]{}, nil
}

// AddComment returns how many comments there then are. It is sent once: after any error but ErrUnavailable,
// the comment may be there all the same.
func (r *Repo) AddComment(ctx context.Context, on github.Pull, body string) (total int, err error) {
	answer, err := typed.AddComment(github.Once(ctx), r.optional(), on.NodeID, body)
	if pull, named := answer.AddComment.Subject.(*typed.SubjectPullRequest); named && err == nil {
		total = int(pull.Comments.TotalCount)
	}
	return total, err
}

// EditComment replaces a comment's text.
func (r *Repo) EditComment(ctx context.Context, comment github.Comment, body string) error {
	_, err := typed.EditComment(ctx, r.optional(), comment.NodeID, body)
	return err
}

func commentsFrom(list typed.CommentList, on int) List[github.Comment] {
	comments := List[github.Comment]{Whole: int64(len(list.Nodes)) == list.TotalCount}
	for _, node := range list.Nodes {
		comments.Items = append(comments.Items, commentFrom(node.Comment, on))
	}
	return comments
}

func commentFrom(node typed.Comment, on int) github.Comment {
	return github.Comment{
		ID: idFrom(node.FullDatabaseId), NodeID: node.Id, Body: node.Body, User: authorFrom(node.Author),
		IssueURL: fmt.Sprint("issues/", on), HTMLURL: node.Url, CreatedAt: node.CreatedAt, UpdatedAt: node.UpdatedAt,
	}
}
