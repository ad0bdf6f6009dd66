// Package bot runs wiggum as a GitHub App. It is `wiggum serve`, for a program of your own.
package bot

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"time"

	"github.com/wiggum/wiggum/internal/app"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor"
)

// Config says which App to be, and where to keep its queue.
type Config struct {
	AppID int64
	// PrivateKey is the App's key, in PEM form.
	PrivateKey []byte
	// WebhookSecret must not be empty.
	WebhookSecret string
	// Database is the path of a SQLite file, or a postgres:// URL that replicas can share.
	Database string
	// Sweep is the time between sweeps, the first being at the start. Zero turns them off.
	Sweep time.Duration
	// APIURL is the root of GitHub's API. Empty means that of github.com.
	APIURL string
	// GraphQLURL is the address of GitHub's GraphQL API. Empty means the one beside APIURL.
	GraphQLURL string
	// NotifyURL, if set, is sent a POST when a person is needed, for every repository that the App is installed on.
	NotifyURL string
	// WakeToken, if set, posts the comments that wake agents, in place of the App.
	WakeToken string
	// Logger is given no secret. With none, nothing is logged.
	Logger *slog.Logger
}

// Run serves POST /webhook and GET /, /healthz, /readyz and /metrics on the listener, which it closes.
// When the context ends it stops within seconds and returns nil; unfinished work stays in the database.
func Run(ctx context.Context, listener net.Listener, config Config) error {
	server, err := app.Open(ctx, app.Config{
		AppID: config.AppID, PrivateKey: config.PrivateKey, WebhookSecret: config.WebhookSecret,
		Database: config.Database, Sweep: config.Sweep, Logger: config.Logger,
		Secrets: supervisor.Secrets{NotifyURL: config.NotifyURL, WakeToken: config.WakeToken},
		GitHub:  github.Config{BaseURL: config.APIURL, GraphQLURL: config.GraphQLURL},
	})
	switch {
	case err == nil:
		return server.Serve(ctx, listener)
	case ctx.Err() != nil:
		return listener.Close()
	}
	return errors.Join(err, listener.Close())
}
