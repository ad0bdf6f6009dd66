package app

import (
	"net/http"
	"strings"
	"testing"
)

func TestTheHomePageLinksTheManualAndNamesNoRepository(t *testing.T) {
	s := newScene(t)
	_, e := s.serve(s.config())
	e.send(propose(s.shop, 1).pass())
	e.settle()
	if code, page := e.get("/"); code != http.StatusOK || !strings.Contains(page, `/wiggum#readme"`) || strings.Contains(page, "acme") {
		t.Errorf("%d\n%s", code, page)
	}
	if code, _ := e.get("/acme/shop"); code != http.StatusNotFound {
		t.Errorf("another path answers %d", code)
	}
}
