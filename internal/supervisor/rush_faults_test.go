package supervisor

import (
	"bytes"
	"context"
	"hash/fnv"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/github"
)

var (
	varying   = regexp.MustCompile(`[0-9a-f]{40}|\d+|(contents|labels|heads)/.*`)
	operation = regexp.MustCompile(`"query":"(?:\\n)*((?:query|mutation) \w*)`)
	mergePath = regexp.MustCompile(`/pulls/(\d+)/merge$`)
)

// line carries the requests of one run. Each kind of request may be broken for the whole run, the
// likelier the less often it has been, and each time in the next way.
type line struct {
	*rush
	salt   string
	before map[string]int // the strikes when the run began

	mu     sync.Mutex
	struck map[string]bool
	killed bool
}

func newLine(r *rush) *line {
	return &line{rush: r, salt: strconv.FormatUint(r.dice.Uint64(), 10), before: maps.Clone(r.strikes), struck: map[string]bool{}}
}

// count adds the run's faults to the rush's, and reports whether it had any.
func (l *line) count() bool {
	for kind := range l.struck {
		l.strikes[kind]++
		l.tally["faults"]++
	}
	return len(l.struck) > 0
}

func kindOf(request *http.Request) (kind string, writes bool, err error) {
	kind, writes = request.Method+" "+varying.ReplaceAllString(request.URL.Path, "_"), request.Method != http.MethodGet
	if !strings.HasSuffix(kind, "/graphql") {
		return kind, writes, nil
	}
	body, err := io.ReadAll(request.Body)
	request.Body = io.NopCloser(bytes.NewReader(body))
	kind = string(operation.FindSubmatch(body)[1])
	return kind, strings.HasPrefix(kind, "mutation"), err
}

func (l *line) RoundTrip(request *http.Request) (*http.Response, error) {
	kind, writes, err := kindOf(request)
	if err != nil {
		return nil, err
	}
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(l.salt + kind))
	l.mu.Lock()
	dead, broken := l.killed, int(hash.Sum32()>>8)%min(4+8*l.before[kind], 60) == 0
	if broken && !dead {
		l.struck[kind] = true
	}
	way := (l.before[kind] + len(kind)) % 3
	l.killed = dead || (broken && writes && way == 0)
	l.mu.Unlock()

	send := func() (*http.Response, error) {
		// What happens between the last look and the merge itself, nobody can see.
		if merge := mergePath.FindStringSubmatch(request.URL.Path); merge != nil {
			l.checkMerge(merge[1])
		} else if writes && !broken {
			l.interrupt()
		}
		return github.BaseTransport().RoundTrip(request)
	}
	switch {
	case dead:
		return nil, context.Canceled
	case !broken:
		return send()
	case way == 1:
		return faults["500"](send)
	}
	return faults["a cut-off body"](send)
}
