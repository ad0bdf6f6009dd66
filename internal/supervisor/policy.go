package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/github"
)

// policyLimit is one byte more than config accepts, so that it words the refusal itself.
const policyLimit = 1<<20 + 1

// policy is the default branch's policy, as far as it could be read.
type policy struct {
	config.Loaded
	invalid error  // why Policy.Broken is set
	digest  string // of the files that it came from
}

// Policy reads the policy from the default branch. The error is *config.Invalid if it has faults.
func (s *Supervisor) Policy(ctx context.Context) (config.Loaded, error) {
	read, err := s.readPolicy(ctx)
	return read.Loaded, errors.Join(err, read.invalid)
}

func (s *Supervisor) readPolicy(ctx context.Context) (policy, error) {
	var texts []string
	var failure error
	noting := func(read config.Reader) config.Reader {
		return func(path string) ([]byte, error) {
			data, err := read(path)
			texts = append(texts, string(data))
			if err != nil && !errors.Is(err, fs.ErrNotExist) && !isLastingRefusal(err) {
				failure = err
			}
			return data, err
		}
	}
	remote := RemotePolicies(ctx, s.repo.Client)
	loaded, err := config.Load(noting(policyReader(ctx, s.repo, "")), func(repo string) config.Reader { return noting(remote(repo)) })
	read := policy{Loaded: loaded, digest: digest(texts...)}
	if _, invalid := errors.AsType[*config.Invalid](err); invalid && failure == nil {
		read.invalid, err = err, nil
	}
	if err != nil {
		return policy{}, fmt.Errorf("reading the policy of %s: %w", s.repo.FullName(), err)
	}
	if loaded.Path == "" && read.invalid == nil && s.isApp() {
		read.Policy.Observe = true
	}
	return read, nil
}

// isLastingRefusal tells a file that this token may not read from a fault that will pass.
func isLastingRefusal(err error) bool { return github.HasStatus(err, 403, 451) }

// RemotePolicies reads the policies that `extends` names.
func RemotePolicies(ctx context.Context, client *github.Client) config.Remote {
	return func(name string) config.Reader {
		repo, err := client.Repo(name)
		if err != nil {
			return func(string) ([]byte, error) { return nil, err }
		}
		return policyReader(ctx, repo, "")
	}
}

// policyReader asks for both places of the policy at once, as soon as either is wanted.
func policyReader(ctx context.Context, repo *github.Repo, ref string) config.Reader {
	var files memo[string, []byte]
	read := func(path string) ([]byte, error) {
		return files.get(path, func() ([]byte, error) {
			data, err := repo.File(ctx, ref, path, policyLimit)
			if errors.Is(err, github.ErrTooLarge) {
				return make([]byte, policyLimit), nil
			}
			return data, err
		})
	}
	prefetch := sync.OnceFunc(func() {
		_, _ = each(config.Paths(), wide, read) // Each error comes back with its own file.
	})
	return func(path string) ([]byte, error) {
		prefetch()
		return read(path)
	}
}
