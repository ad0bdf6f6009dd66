package github

import (
	"math"
	"net/http"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache remembers answers by their ETags, since a 304 spends no quota. GitHub confirms each use, so
// clients with different tokens can share one, though GitHub may honour a tag only under the token that got it.
type Cache struct {
	mu       sync.Mutex
	entries  *simplelru.LRU[string, cachedAnswer]
	size     int
	capacity int
}

type cachedAnswer struct {
	etag, link string
	body       []byte
}

func (a cachedAnswer) weight(key string) int {
	const overhead = 200
	return len(key) + len(a.etag) + len(a.link) + cap(a.body) + overhead
}

// NewCache returns a cache that holds about so many bytes, and drops the least recently used.
func NewCache(bytes int) *Cache {
	c := &Cache{capacity: bytes}
	// Only a size below one is refused.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(key string, answer cachedAnswer) { c.size -= answer.weight(key) })
	return c
}

func cacheKey(request *http.Request) string {
	return request.Header.Get("Accept") + " " + request.URL.String()
}

// offer makes a read conditional if its answer is known, and returns that answer.
func (c *Cache) offer(request *http.Request) cachedAnswer {
	if request.Method != http.MethodGet {
		return cachedAnswer{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	answer, ok := c.entries.Get(cacheKey(request))
	if ok {
		request.Header.Set("If-None-Match", answer.etag)
	}
	return answer
}

// settle turns a 304 into the answer that was offered, remembers a new one, and returns the body.
func (c *Cache) settle(request *http.Request, response *http.Response, body []byte, offered cachedAnswer) []byte {
	if response.StatusCode == http.StatusNotModified && offered.etag != "" {
		response.StatusCode = http.StatusOK
		// An unchanged page may have gained a successor, so a Link that came with the 304 wins.
		if response.Header.Get("Link") == "" {
			response.Header.Set("Link", offered.link)
		}
		return offered.body
	}
	key := cacheKey(request)
	answer := cachedAnswer{etag: response.Header.Get("Etag"), link: response.Header.Get("Link"), body: body}
	if request.Method != http.MethodGet || response.StatusCode != http.StatusOK || answer.etag == "" || answer.weight(key) > c.capacity/8 {
		return body
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, answer)
	c.size += answer.weight(key)
	for c.size > c.capacity {
		c.entries.RemoveOldest()
	}
	return body
}
