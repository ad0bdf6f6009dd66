package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestCheckReportsUnknownRequests(t *testing.T) {
	for line, status := range map[string]int{
		"GET ~/tarball/main":              404,
		"GET ~/commits/main/check-suites": 422,
		"GET ~/pulls?stat=open":           422,
		"GET ~/issues?since=yesterday":    422,
		`POST ~/issues {"titel":"x"}`:     422,
	} {
		s := newScene(t)
		s.expect(200, "GET /api/v3/repos/acme/app")
		equal(t, s.hub.Check(), nil)
		if s.expect(status, line); s.hub.Check() == nil {
			t.Errorf("%s went unreported", line)
		}
	}
}

func TestAccess(t *testing.T) {
	s := newScene(t)
	status := "POST ~/statuses/" + s.repo.Head("main") + ` {"state":"success"}`
	s.as("wrong").expect(401, "GET ~")
	s.as("").expect(401, status)
	s.as(s.repo.ReadOnlyToken()).expect(403, `POST ~/issues {"title":"x"}`)
	s.as(s.hub.NewRepo("acme/other", nil).ActionsToken()).expect(403, status)
	s.expect(403, "GET /user")
	dana := s.as(s.hub.Token("dana"))
	dana.expect(403, status)
	s.repo.MakePrivate()
	dana.expect(404, "GET ~")
	s.repo.SetRole("dana", "maintain")
	dana.expect(201, status)
	dana.expect(403, `POST ~/check-runs {}`)
	equal(t, decoded[struct{ Permission string }](t, s.expect(200, "GET ~/collaborators/Dana/permission").body).Permission, "write")
	app := s.hub.NewApp("judge")
	s.asApp(app, time.Hour).expect(401, "GET /app")
	s.asApp(app, -time.Second).expect(401, "GET /app")
	s.asApp(app, time.Minute).expect(401, "GET ~")
	s.asApp(app, time.Minute).expect(404, "GET ~/installation")
}

func TestUnchangedReadsCostNoQuota(t *testing.T) {
	s := newScene(t)
	s.hub.SetQuota(s.token, 2, time.Minute)
	tag := s.expect(200, "GET ~/issues").header.Get("ETag")
	equal(t, s.expect(304, "GET ~/issues", "If-None-Match", tag).header.Get("X-Ratelimit-Remaining"), "1")
	s.repo.OpenIssue(IssueSpec{Title: "New"})
	s.expect(200, "GET ~/issues", "If-None-Match", tag)
	equal(t, s.expect(403, "GET ~").header.Get("X-Ratelimit-Remaining"), "0")
	s.hub.Advance(time.Minute)
	equal(t, s.expect(200, "GET ~").header.Get("X-Ratelimit-Remaining"), "999")
}

func TestFaultHitsTheChosenRequests(t *testing.T) {
	s := newScene(t)
	s.hub.Inject(Fault{Path: "/pulls", Nth: 2, Times: 2, Status: 429, Header: http.Header{"retry-after": {"3"}}})
	s.expect(200, "GET ~/pulls")
	s.expect(200, "GET ~/issues")
	equal(t, s.expect(429, "GET ~/pulls").header.Get("Retry-After"), "3")
	s.expect(429, "GET ~/pulls")
	s.expect(200, "GET ~/pulls")
	equal(t, each(s.hub.Requests(), func(r Request) bool { return r.Faulted }), []bool{false, false, true, true, false})
}

func TestFaultsThatLoseTheAnswer(t *testing.T) {
	for _, c := range []struct {
		fault  Fault
		issues int
		err    error
	}{
		{Fault{}, 0, io.EOF},
		{Fault{Applied: true}, 1, io.EOF},
		{Fault{CutOff: true}, 1, io.ErrUnexpectedEOF},
		{Fault{Hang: true}, 0, context.DeadlineExceeded},
	} {
		s := newScene(t)
		s.hub.Inject(c.fault)
		request := s.request(`POST ~/issues {"title":"x"}`)
		if c.fault.Hang {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			t.Cleanup(cancel)
			request = request.WithContext(ctx)
		}
		if _, err := roundTrip(request); !errors.Is(err, c.err) {
			t.Errorf("%+v: got %v, want %v", c.fault, err, c.err)
		}
		equal(t, len(s.repo.Issues()), c.issues)
	}
}

func TestHookCanChangeTheSandbox(t *testing.T) {
	s := newScene(t)
	pull := s.repo.OpenPull(PullSpec{})
	s.hub.Before(func(Request) { pull.Push("Race", nil) })
	s.expect(409, fmt.Sprintf(`PUT ~/pulls/1/merge {"sha":%q}`, pull.Head()))
}

func TestOversizedWritesAreRefused(t *testing.T) {
	s := newScene(t)
	head := s.repo.OpenPull(PullSpec{}).Head()
	for format, limit := range map[string]int{
		`POST ~/issues/1/comments {"body":%q}`:                                                         65536,
		"POST ~/statuses/" + head + ` {"state":"success","description":%q}`:                            140,
		`POST ~/check-runs {"name":"a","head_sha":"` + head + `","output":{"title":"t","summary":%q}}`: 65535,
	} {
		s.expect(201, fmt.Sprintf(format, strings.Repeat("é", limit)))
		s.expect(422, fmt.Sprintf(format, strings.Repeat("é", limit+1)))
	}
}

func TestStorageTakesNoTokenAndExpires(t *testing.T) {
	s := newScene(t)
	artifact := s.repo.Run("main", Pass("test")).UploadRaw("report", []byte("content"))
	download := fmt.Sprintf("GET ~/actions/artifacts/%d/zip", artifact.ID)
	link := "GET " + s.expect(302, download).header.Get("Location")
	equal(t, string(s.as("").expect(200, link).body), "content")
	if s.expect(401, link); s.hub.Check() == nil {
		t.Error("the token went unreported")
	}
	s.hub.Advance(2 * time.Minute)
	s.as("").expect(403, link)
	artifact.Expire()
	s.expect(410, download)
}

func BenchmarkReadAmong200Pulls(b *testing.B) {
	s := newScene(b)
	s.hub.LiftQuotas()
	var head string
	for i := range 200 {
		pull := s.repo.OpenPull(PullSpec{Files: Files{fmt.Sprint("src/", i): "text\n"}})
		pull.Run(Pass("test"))
		head = pull.Head()
	}
	for name, line := range map[string]string{"pull": "GET ~/pulls/200", "runs": "GET ~/actions/runs?head_sha=" + head, "list": "GET ~/pulls?per_page=100"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.expect(200, line)
			}
		})
	}
}
