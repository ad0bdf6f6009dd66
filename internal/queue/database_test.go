package queue

import (
	"flag"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wiggum/wiggum/internal/supervisor/event"
)

var keep = flag.String("keep", "", "write a queue database to this new `file`, for testdata/queue")

// TestDatabasesOfEarlierReleases opens what servers left when they were killed. The files never change;
// a release that changes the schema adds one, with -keep.
func TestDatabasesOfEarlierReleases(t *testing.T) {
	if *keep != "" {
		synctest.Test(t, writeSample)
	}
	samples, err := filepath.Glob("../../testdata/queue/*.db")
	if err != nil || len(samples) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for _, sample := range samples {
		synctest.Test(t, func(t *testing.T) {
			path := newPath(t)
			copyFile(t, sample, path)
			r := open(t, path, done).run()
			time.Sleep(time.Second)
			r.stop()
			slices.Sort(r.calls)
			r.expect(0, "0s acme/attic [sweep]", "0s acme/shop [commit/0123abc pull/12 group/13/4567def]")
		})
	}
}

func writeSample(t *testing.T) {
	path := newPath(t)
	r := open(t, path, done)
	r.add(Work{attic, []event.Target{event.Sweep()}},
		Work{shop, []event.Target{event.Pull(12), {Kind: "commit", SHA: "0123abc"}, {Kind: "group", Number: 13, SHA: "4567def"}}})
	r.abandon()
	_, err := r.db.Exec(`VACUUM INTO $1`, *keep)
	r.must(err)
}

func copyFile(t *testing.T, from, to string) {
	data, err := os.ReadFile(from)
	if err == nil {
		err = os.WriteFile(to, data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestAPathIsTakenLiterally(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "50% #1.db")
	open(t, path, done)
	if _, err := os.Stat(path); err != nil {
		t.Error(err)
	}
}

func TestRefusalsNameTheCauseAndNoPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	open(t, "busy.db", done)
	newer := open(t, "newer.db", done)
	_, err := newer.db.Exec(`INSERT INTO wiggum_migrations VALUES (1000)`)
	newer.must(err)
	newer.stop()
	newer.must(os.WriteFile("notes.txt", []byte(strings.Repeat("some notes\n", 100)), 0o600))
	closed := closedPort(t)

	for address, cause := range map[string]string{
		"busy.db":   "another server",
		"newer.db":  "upgrade wiggum",
		"notes.txt": "not a database",
		":memory:":  "SQLite file",
		"mysql://me:hunter2@" + closed + "/queue":               "postgres://",
		"postgres:/me:hunter2@" + closed + "/queue":             "postgres://",
		"host=127.0.0.1 password=hunter2":                       "postgres://",
		"postgres://me:hunter2@" + closed + "/queue":            "refused",
		"POSTGRESQL://" + closed + "/queue?password=hunter2":    "refused",
		"postgres://me:hunter2%zz@" + closed + "/queue":         "percent-encode",
		"postgres://me:hunter2@" + closed + "/queue?sslmode=no": "options",
		"postgres://" + closed + "/hunter2@" + closed:           "percent-encode",
	} {
		_, err := Open(t.Context(), Config{Database: address, Logger: slog.Default()})
		if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", address, err, cause)
		}
	}
}

func closedPort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}
