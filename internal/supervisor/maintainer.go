package supervisor

import (
	"context"
	"fmt"
	"net/http"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
)

// Maintainer returns the login behind the token, or an error if that is no maintainer's.
func (s *Supervisor) Maintainer(ctx context.Context) (string, error) {
	user, err := s.repo.Viewer(ctx)
	if github.HasStatus(err, http.StatusForbidden) {
		return "", fmt.Errorf("this token is no person's, and only a maintainer may do that; use your own, or a `/wiggum` comment (%w)", err)
	}
	if err != nil {
		return "", err
	}
	loaded, err := s.Policy(ctx)
	if err != nil {
		return "", err
	}
	is, err := collect.IsMaintainer(loaded.Policy, user, func() (bool, error) { return s.repo.CanWrite(ctx, user.Login) })
	if err == nil && !is {
		err = fmt.Errorf("%s is no maintainer of %s, and only a maintainer may do that; see `maintainers` in its policy", user.Login, s.repo.FullName())
	}
	return user.Login, err
}
