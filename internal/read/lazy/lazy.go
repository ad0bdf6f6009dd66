// Package lazy puts work off until it is needed, and does it once.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern compiles on first use, so that a command which needs no rule starts quickly.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// Memo returns a function that calls compute once for each key.
func Memo[K comparable, V any](compute func(K) V) func(K) V {
	var mu sync.Mutex
	known := map[K]func() V{}
	return func(key K) V {
		mu.Lock()
		value, ok := known[key]
		if !ok {
			value = sync.OnceValue(func() V { return compute(key) })
			known[key] = value
		}
		mu.Unlock()
		return value()
	}
}
