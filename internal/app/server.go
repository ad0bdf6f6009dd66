// Package app is the GitHub App: it stores webhooks in the queue, and hands the queue's work to the
// supervisor. Package bot is its public face.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/notify"
	"github.com/wiggum/wiggum/internal/queue"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/internal/version"
)

// Config sets up a server. bot.Config describes the first group of fields.
type Config struct {
	AppID         int64
	PrivateKey    []byte
	WebhookSecret string
	Database      string
	Sweep         time.Duration
	Logger        *slog.Logger
	Secrets       supervisor.Secrets

	// GitHub gives BaseURL, and for a stand-in Unpaced, Timeout and Backoff. The server sets the rest.
	GitHub github.Config
	// Now is the clock of verdicts. The queue keeps real time.
	Now func() time.Time
	// Backoff is the wait before failed work is first tried again, by default a second.
	Backoff time.Duration
	// Judged, if set, hears each verdict once it is published. It is called concurrently.
	Judged func(repo string, judgement supervisor.Judgement)
}

// Each of these says which setting an error is about.
var (
	ErrSecret   = errors.New("there is no webhook secret, and unsigned webhooks are never accepted")
	ErrKey      = errors.New("the private key cannot be used")
	ErrRefused  = errors.New("GitHub does not accept this App ID with this private key")
	ErrDatabase = errors.New("the database cannot be used")
)

// Server is the App.
type Server struct {
	config  Config
	log     *slog.Logger
	clients *clients
	queue   *queue.Queue
	metrics *metrics
	bodies  *semaphore.Weighted // bytes of large webhooks in memory
}

// Open checks the settings and opens the queue. Serve must follow, and closes it.
func Open(ctx context.Context, config Config) (*Server, error) {
	if strings.TrimSpace(config.WebhookSecret) == "" {
		return nil, ErrSecret
	}
	if address := config.Secrets.NotifyURL; address != "" && notify.Check(address) != nil {
		return nil, notify.ErrAddress
	}
	if config.Now == nil {
		config.Now = time.Now
	}
	s := &Server{config: config, log: cmp.Or(config.Logger, slog.New(slog.DiscardHandler)), bodies: semaphore.NewWeighted(2 * maxWebhook)}
	s.metrics = newMetrics(func(ctx context.Context) (queue.Backlog, error) { return s.queue.Backlog(ctx) })
	config.GitHub.Observe = s.metrics.observeGitHub
	var err error
	if s.clients, err = newClients(config); err != nil {
		return nil, err
	}
	s.queue, err = queue.Open(ctx, queue.Config{Database: config.Database, Handle: s.handle, Logger: s.log, Backoff: config.Backoff})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDatabase, err)
	}
	return s, nil
}

// Serve answers on the listener and works the queue. When the context ends it stops within seconds,
// and returns nil.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	const drain = 3 * time.Second
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", home())
	routes.HandleFunc("POST /webhook", s.webhook)
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", s.ready)
	routes.Handle("GET /metrics", s.metrics.handler())
	web := &http.Server{
		Handler: routes, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	s.log.Info("serving", "address", listener.Addr().String(), "app", s.config.AppID, "version", version.String())

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.checkIdentity(ctx) })
	group.Go(func() error { return s.queue.Run(ctx) })
	group.Go(func() error {
		if s.config.Sweep > 0 {
			if err := s.Sweep(ctx); err != nil {
				return errors.Join(err, listener.Close())
			}
		}
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		s.log.Info("stopping")
		patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), drain)
		defer cancel()
		if web.Shutdown(patience) != nil {
			return web.Close() // What is cut off was not acknowledged.
		}
		return nil
	})
	return errors.Join(group.Wait(), s.queue.Close())
}

// checkIdentity ends a server that could never do anything. Through an outage it goes on storing events.
func (s *Server) checkIdentity(ctx context.Context) error {
	_, err := s.clients.login(ctx)
	if refusal, ok := errors.AsType[*github.Error](err); ok && github.HasStatus(err, http.StatusUnauthorized, http.StatusNotFound) {
		return fmt.Errorf("%w (%d %q); check both, the API's address, and this machine's clock", ErrRefused, refusal.Status, refusal.Message)
	}
	if err != nil && ctx.Err() == nil {
		s.log.Warn("GitHub does not answer; events are stored until it does", "error", err)
	}
	return nil
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
	defer cancel()
	if s.queue.Ping(ctx) != nil {
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// Settle waits until no work is due, under way, or waiting for a retry.
func (s *Server) Settle(ctx context.Context) error {
	for {
		backlog, err := s.queue.Backlog(ctx)
		if err != nil || backlog.Due+backlog.Failing == 0 {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
}
