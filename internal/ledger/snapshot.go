package ledger

import (
	"context"
	"sync"

	"golang.org/x/sync/singleflight"
)

// snapshot is the files of one revision, each fetched at most once. An absent file is nil.
type snapshot struct {
	fetch   func(ctx context.Context, path string) ([]byte, error)
	fetched sync.Map // path to []byte
	flights singleflight.Group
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
