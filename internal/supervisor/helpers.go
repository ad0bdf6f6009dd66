package supervisor

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"
)

// digest is a short fingerprint of some texts.
func digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write([]byte(strconv.Itoa(len(part)) + ":" + part))
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// together runs independent reads at once, and returns the first error.
func together(steps ...func() error) error {
	_, err := each(steps, len(steps), func(step func() error) (struct{}, error) { return struct{}{}, step() })
	return err
}

// wide is how many reads of one kind run at once.
const wide = 8

// each maps items concurrently, at most limit at a time, and keeps their order.
func each[Item, Result any](items []Item, limit int, work func(Item) (Result, error)) ([]Result, error) {
	results := make([]Result, len(items))
	var group errgroup.Group
	group.SetLimit(max(limit, 1))
	for i, item := range items {
		group.Go(func() (err error) {
			// A panic here would end the App for every repository, and again at each start.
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

// memo makes each read once, however many ask for it at a time.
type memo[Key comparable, Value any] struct {
	mu    sync.Mutex
	reads map[Key]func() (Value, error)
}

func (m *memo[Key, Value]) get(key Key, read func() (Value, error)) (Value, error) {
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

// forget has each read made afresh.
func (m *memo[Key, Value]) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reads = nil
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// keep returns the items that are wanted, and leaves the list as it is.
func keep[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !wanted(item) })
}

// last returns up to n items from the end of a list.
func last[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }
