package bot_test

import (
	"context"
	"net"
	"path/filepath"
	"testing"
	"time"

	"github.com/wiggum/wiggum/bot"
	"github.com/wiggum/wiggum/internal/sandbox"
)

func TestRunJudgesUntilItIsStopped(t *testing.T) {
	hub, err := sandbox.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer hub.Close()
	app, repo := hub.NewApp("chief"), hub.NewRepo("acme/shop", sandbox.Files{"main.py": "print()\n"})
	app.Install(repo)
	pull := repo.OpenPull(sandbox.PullSpec{Title: "Add tax.py", Files: sandbox.Files{"tax.py": "TAX = 20\n"}})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	go func() {
		for ctx.Err() == nil && len(repo.CheckRuns(pull.Head(), "wiggum")) == 0 {
			time.Sleep(10 * time.Millisecond)
		}
		stop()
	}()
	err = bot.Run(ctx, listener, bot.Config{
		AppID: app.ID, PrivateKey: app.PrivateKey(), WebhookSecret: app.WebhookSecret,
		Database: filepath.Join(t.TempDir(), "queue.db"), Sweep: time.Hour, APIURL: hub.URL + "/api/v3",
	})
	if checks := repo.CheckRuns(pull.Head(), "wiggum"); err != nil || len(checks) != 1 {
		t.Errorf("ended with %v and %d check runs", err, len(checks))
	}
	if listener.Close() == nil {
		t.Error("the listener was left open")
	}
}
