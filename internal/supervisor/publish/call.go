package publish

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/notify"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// Secrets are how the owner and the agents are reached. Either may be empty. They never come from a policy.
type Secrets struct {
	NotifyURL string
	WakeToken string
}

// Call makes a call that this run has claimed. Its error holds no secret.
func (p *Publisher) Call(ctx context.Context, call state.Call, secrets Secrets) error {
	switch {
	case call.Notice != nil:
		return p.notify(ctx, *call.Notice, secrets.NotifyURL)
	case call.Wake.Workflow != "":
		return p.wakeByWorkflow(ctx, *call.Wake)
	}
	return p.wakeByComment(ctx, call, secrets.WakeToken)
}

func (p *Publisher) notify(ctx context.Context, notice state.Notice, address string) error {
	if p.unreachable != nil {
		return p.unreachable
	}
	home, err := p.home.Get(struct{}{}, func() (string, error) { return p.Repo.WebURL(ctx) })
	if err != nil {
		return err
	}
	link := home
	if notice.Pull != 0 {
		link = fmt.Sprint(home, "/pull/", notice.Pull)
	} else if issue, found, _ := p.Repo.FindIssue(ctx, notice.Label, notice.Marker); found { // The news matters more than its link.
		link = fmt.Sprint(home, "/issues/", issue.Number)
	}
	repo := p.Repo.FullName()
	err = notify.Post(ctx, address, notify.Body{Text: render.Chat(repo, notice.Lines, home, link), Event: string(notice.Event), Repo: repo, URL: link})
	if notify.IsUnreachable(err) { // Each further notice would wait out the same time-out.
		p.unreachable = err
	}
	return err
}

func (p *Publisher) wakeByWorkflow(ctx context.Context, wake state.Wake) error {
	err := p.Repo.DispatchFile(ctx, wake.Workflow, wake.Branch, map[string]string{"pull": strconv.Itoa(wake.Pull)})
	if github.HasStatus(err, http.StatusForbidden, http.StatusNotFound, http.StatusUnprocessableEntity) {
		return fmt.Errorf("%s needs a workflow_dispatch trigger with the input pull, and wiggum the permission actions: write: %w", wake.Workflow, err)
	}
	return err
}

// wakeByComment starts the comment with a marker of ours, so that nothing in it is a command, whoever's token posts it.
func (p *Publisher) wakeByComment(ctx context.Context, call state.Call, token string) error {
	say := func(repo *github.Repo) error {
		_, err := repo.SayOnce(ctx, call.Wake.Pull, "<!-- wiggum-wake "+call.Key+" -->", call.Wake.Comment)
		return err
	}
	if token == "" {
		return say(p.Repo)
	}
	// The error is not wrapped: this token's spent quota is not wiggum's own.
	switch err := say(p.Repo.As(token)); {
	case github.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound):
		return errors.New("the wake token must be valid, and allowed to comment on pull requests here: " + err.Error())
	case err != nil:
		return errors.New("with the wake token: " + err.Error())
	}
	return nil
}
