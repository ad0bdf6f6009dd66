// Package parallel makes reads side by side, and each only once.
package parallel

import (
	"fmt"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Together runs independent reads at once, and returns the first error.
func Together(steps ...func() error) error {
	_, err := Each(steps, len(steps), func(step func() error) (struct{}, error) { return struct{}{}, step() })
	return err
}

// Wide is how many reads of one kind run at once.
const Wide = 8

// Each maps items concurrently, at most limit at a time, and keeps their order.
func Each[Item, Result any](items []Item, limit int, work func(Item) (Result, error)) ([]Result, error) {
	results := make([]Result, len(items))
	var group errgroup.Group
	group.SetLimit(max(limit, 1))
	for i, item := range items {
		group.Go(func() (err error) {
			// A panic here would end the App for every repository, and again at Each start.
			defer func() {
				if fault := recover(); fault != nil {
					err = fmt.Errorf("a bug in wiggum; please report it: %v\n%s", fault, debug.Stack())
				}
			}()
			results[i], err = work(item)
			return err
		})
	}
	return results, group.Wait()
}

// Memo makes Each read once, however many ask for it at a time.
type Memo[Key comparable, Value any] struct {
	mu    sync.Mutex
	reads map[Key]func() (Value, error)
}

// Get returns what the first read of a key gave, be that an error.
func (m *Memo[Key, Value]) Get(key Key, read func() (Value, error)) (Value, error) {
	m.mu.Lock()
	if m.reads == nil {
		m.reads = map[Key]func() (Value, error){}
	}
	if m.reads[key] == nil {
		m.reads[key] = sync.OnceValues(read)
	}
	once := m.reads[key]
	m.mu.Unlock()
	return once()
}

// Peek is Get for a key that has been asked for. It starts no read.
func (m *Memo[Key, Value]) Peek(key Key) (value Value, asked bool) {
	m.mu.Lock()
	once := m.reads[key]
	m.mu.Unlock()
	if once != nil {
		value, _ = once() // Whoever asked has had the error.
	}
	return value, once != nil
}

// Forget has each read made afresh.
func (m *Memo[Key, Value]) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reads = nil
}

// Drop has one read made afresh.
func (m *Memo[Key, Value]) Drop(key Key) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.reads, key)
}
