package supervisor

import (
	"net/http"

	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
)

// requests counts what REST's budget has been charged since the last reset.
func (w *world) requests() int {
	return len(lists.Keep(w.hub.Requests(), func(r sandbox.Request) bool {
		return r.Status != http.StatusNotModified && !r.Storage && r.Path != sandbox.GraphQLPath && r.Path != "/rate_limit"
	}))
}
