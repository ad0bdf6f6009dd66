package ledger

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/singleflight"
)

// snapshot is the files of one revision, each fetched at most once. An absent file is nil.
type snapshot struct {
	fetch    func(ctx context.Context, path string) ([]byte, error)
	announce func(ctx context.Context, paths []string) // says that some files are about to be fetched; may be nil
	fetched  *sync.Map                                 // path to []byte
	flights  singleflight.Group
}

func (s *snapshot) read(ctx context.Context, path string) ([]byte, error) {
	data, err, _ := s.flights.Do(path, func() (any, error) {
		if data, known := s.fetched.Load(path); known {
			return data, nil
		}
		data, err := s.fetch(ctx, path)
		if err == nil {
			s.fetched.Store(path, data)
		}
		return data, err
	})
	if err != nil {
		return nil, err
	}
	return data.([]byte), nil
}

// prefetch reads files side by side. Each error comes back where its file is used.
func (s *snapshot) prefetch(ctx context.Context, paths ...string) {
	paths = slices.DeleteFunc(paths, func(path string) bool { _, known := s.fetched.Load(path); return known })
	if s.announce == nil || len(paths) == 0 {
		return
	}
	s.announce(ctx, paths)
	var reads sync.WaitGroup
	for _, path := range paths {
		reads.Go(func() { _, _ = s.read(ctx, path) })
	}
	reads.Wait()
}
