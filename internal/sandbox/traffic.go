package sandbox

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Request is one request that the sandbox received.
type Request struct {
	Method  string
	Path    string // without /api/v3
	Query   string
	Status  int // zero if it got no answer, and in a hook
	Time    time.Time
	Write   bool
	Storage bool // a download from storage, which costs no quota
	Faulted bool // an injected fault hit it

	Operation string // the name of a GraphQL query or mutation
	Points    int    // what GraphQL charged for it
}

// Requests lists what has been received since the start or ResetRequests, in the order of handling.
func (g *GitHub) Requests() []Request {
	defer g.lock()()
	return slices.Clone(g.requests)
}

// Writes lists the requests that tried to change something.
func (g *GitHub) Writes() []Request {
	return slices.DeleteFunc(g.Requests(), func(r Request) bool { return !r.Write })
}

// ResetRequests empties the request log.
func (g *GitHub) ResetRequests() {
	defer g.lock()()
	g.requests = nil
}

// SetLatency delays every request by d of real time.
func (g *GitHub) SetLatency(d time.Duration) {
	defer g.lock()()
	g.latency = d
}

// Before calls hook ahead of every request, on that request's goroutine.
// The hook may block, and may change the sandbox, as a racing user would.
func (g *GitHub) Before(hook func(Request)) {
	defer g.lock()()
	g.hooks = append(g.hooks, hook)
}

// Always is the Fault.Times that keeps a fault until ClearFaults.
const Always = -1

// Fault makes chosen requests fail. With no Status, Hang or CutOff, the connection is dropped.
type Fault struct {
	Method string // empty matches all
	Path   string // any part of the path, such as "/statuses/"; empty matches all
	// Operation names a GraphQL query or mutation; empty matches all requests.
	Operation string
	Nth       int // the first match to fail, counted from Inject; 1 by default
	Times     int // how many matches in a row fail; 1 by default

	Status  int
	Message string // the error's text; by default the status's name
	Header  http.Header
	Hang    bool // never answer
	CutOff  bool // handle the request, and send only half of the answer's body
	Applied bool // handle the request before failing, so that only its answer is lost
}

type armedFault struct {
	Fault
	matched int
}

// Inject arms a fault. Of several that hit one request, the first applies.
func (g *GitHub) Inject(f Fault) {
	defer g.lock()()
	f.Nth, f.Times = cmp.Or(f.Nth, 1), cmp.Or(f.Times, 1)
	g.faults = append(g.faults, &armedFault{Fault: f})
}

// ClearFaults disarms every fault.
func (g *GitHub) ClearFaults() {
	defer g.lock()()
	g.faults, g.graphQL.faults = nil, nil
}

func (g *GitHub) faultFor(r Request) (hit *Fault) {
	for _, f := range g.faults {
		if f.Method != "" && f.Method != r.Method || !strings.Contains(r.Path, f.Path) || f.Operation != "" && f.Operation != r.Operation {
			continue
		}
		f.matched++
		if hit == nil && f.matched >= f.Nth && (f.Times == Always || f.matched < f.Nth+f.Times) {
			hit = &f.Fault
		}
	}
	return hit
}

// spoil returns what the client gets in place of answer. A zero status is no answer at all.
func (f *Fault) spoil(answer reply) reply {
	switch {
	case f.CutOff:
		return answer
	case f.Hang:
		return reply{}
	}
	return refuse(f.Status, cmp.Or(f.Message, http.StatusText(f.Status)))
}
