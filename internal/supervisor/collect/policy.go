package collect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/read/policyfile"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// policyLimit is one byte more than config accepts, so that it words the refusal itself.
const policyLimit = 1<<20 + 1

// Policy is the default branch's policy, as far as it could be read.
type Policy struct {
	config.Loaded
	Invalid error  // why Policy.Broken is set
	Digest  string // of the files that it came from
}

// Policy reads the policy, once.
func (co *Collector) Policy(ctx context.Context) (Policy, error) {
	return co.loaded.Get(struct{}{}, func() (Policy, error) {
		read, err := co.readPolicy(ctx)
		co.policy = read.Policy
		return read, err
	})
}

func (co *Collector) readPolicy(ctx context.Context) (Policy, error) {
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
	remote := RemotePolicies(ctx, co.repo.Client)
	list := func(folder string) ([]string, error) { return co.repo.Folder(ctx, folder) }
	loaded, err := config.Load(noting(policyReader(ctx, co.source, "")), list, func(repo string) config.Reader { return noting(remote(repo)) })
	read := Policy{Loaded: loaded, Digest: state.Digest(texts...)}
	if _, invalid := errors.AsType[*config.Invalid](err); invalid && failure == nil {
		read.Invalid, err = err, nil
	}
	if err != nil {
		return Policy{}, fmt.Errorf("reading the policy of %s: %w", co.repo.FullName(), err)
	}
	if loaded.Path == "" && read.Invalid == nil && co.self.IsApp() {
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
		return policyReader(ctx, REST(repo), "")
	}
}

// policyReader asks for both places of the policy at once, as soon as either is wanted.
func policyReader(ctx context.Context, source Source, ref string) config.Reader {
	var files parallel.Memo[string, []byte]
	read := func(path string) ([]byte, error) {
		return files.Get(path, func() ([]byte, error) {
			data, err := source.File(ctx, ref, path, policyLimit)
			if errors.Is(err, github.ErrTooLarge) {
				return make([]byte, policyLimit), nil
			}
			return data, err
		})
	}
	prefetch := sync.OnceFunc(func() {
		_, _ = parallel.Each(policyfile.Paths(), parallel.Wide, read) // Each error comes back with its own file.
	})
	return func(path string) ([]byte, error) {
		prefetch()
		return read(path)
	}
}
