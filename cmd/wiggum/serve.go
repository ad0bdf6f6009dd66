package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/bot"
	"github.com/wiggum/wiggum/internal/app"
	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/notify"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/internal/textfile"
)

func serveCommand() *cobra.Command {
	var probe bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the GitHub App",
		Long: `Serves POST /webhook and GET /, /healthz, /readyz and /metrics, until SIGTERM. Its settings:

  WIGGUM_APP_ID            the App's number; ` + "`wiggum app create`" + ` gives these first three
  WIGGUM_PRIVATE_KEY_FILE  the path of its private key
  WIGGUM_WEBHOOK_SECRET    the secret that its webhooks are signed with
  WIGGUM_ADDR              where to listen (default :8080)
  WIGGUM_DATABASE          a SQLite path (default wiggum.db), or a postgres:// URL for replicas
  WIGGUM_SWEEP             the time between sweeps (default 5m), or off
  WIGGUM_NOTIFY_URL        an address, such as a Slack webhook, that is told when a person is needed
  WIGGUM_WAKE_TOKEN        the token that posts the comments which wake agents
  GITHUB_API_URL           for GitHub Enterprise Server, https://HOST/api/v3`,
		Example: "  set -a; . ./wiggum-app.env; set +a\n  WIGGUM_ADDR=127.0.0.1:8080 wiggum serve",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			address := setting("WIGGUM_ADDR", ":8080")
			if probe {
				return probeServer(cmd, address)
			}
			config, err := serveConfig()
			if err != nil {
				return err
			}
			config.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return fmt.Errorf("WIGGUM_ADDR: %w; give a free HOST:PORT or :PORT", err)
			}
			return nameSetting(bot.Run(cmd.Context(), listener, config))
		},
	}
	cmd.Flags().BoolVar(&probe, "probe", false, "only ask the server at WIGGUM_ADDR whether it is ready, and exit 0 or 1")
	return cmd
}

// setting drops the space and the line ending that a variable picks up from a file.
func setting(name, otherwise string) string {
	return cmp.Or(strings.TrimSpace(os.Getenv(name)), otherwise)
}

// serveConfig reports every faulty variable at once. It quotes none, since a secret may be in the wrong one.
func serveConfig() (bot.Config, error) {
	config := bot.Config{
		WebhookSecret: setting("WIGGUM_WEBHOOK_SECRET", ""),
		Database:      setting("WIGGUM_DATABASE", "wiggum.db"),
		APIURL:        setting("GITHUB_API_URL", ""),
		GraphQLURL:    setting("GITHUB_GRAPHQL_URL", ""),
	}
	secrets := supervisor.EnvironmentSecrets()
	config.NotifyURL, config.WakeToken = secrets.NotifyURL, secrets.WakeToken
	var faults []error
	var err error
	if config.AppID, err = strconv.ParseInt(setting("WIGGUM_APP_ID", ""), 10, 64); err != nil || config.AppID < 1 {
		faults = append(faults, errors.New("WIGGUM_APP_ID: set it to the number on the App's settings page, or run `wiggum app create`"))
	}
	if config.PrivateKey, err = readKey(setting("WIGGUM_PRIVATE_KEY_FILE", "")); err != nil {
		faults = append(faults, fmt.Errorf("WIGGUM_PRIVATE_KEY_FILE: %w; set it to the path of the App's .pem file", err))
	}
	if config.WebhookSecret == "" {
		faults = append(faults, fmt.Errorf("WIGGUM_WEBHOOK_SECRET: %w; set it to the App's", app.ErrSecret))
	}
	if sweep := strings.ToLower(setting("WIGGUM_SWEEP", "5m")); sweep != "off" {
		if config.Sweep, err = time.ParseDuration(sweep); err != nil || config.Sweep < 0 {
			faults = append(faults, errors.New("WIGGUM_SWEEP: write a time with its unit, such as 5m, or off"))
		}
	}
	return config, errors.Join(faults...)
}

func readKey(path string) ([]byte, error) {
	switch {
	case path == "":
		return nil, errors.New("it is not set")
	case strings.Contains(path, "PRIVATE KEY"):
		return nil, errors.New("it holds the key itself")
	}
	key, err := textfile.Read(path, 1<<20)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failed.Err
	}
	return key, err
}

func nameSetting(err error) error {
	for fault, name := range map[error]string{
		app.ErrKey: "WIGGUM_PRIVATE_KEY_FILE", app.ErrRefused: "WIGGUM_APP_ID and WIGGUM_PRIVATE_KEY_FILE", app.ErrDatabase: "WIGGUM_DATABASE",
		notify.ErrAddress: supervisor.NotifyURLVariable,
	} {
		if errors.Is(err, fault) {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return err
}

// probeServer is the health check of an image that holds no other program.
func probeServer(cmd *cobra.Command, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return fmt.Errorf("WIGGUM_ADDR: %w", err)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), 4*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(host, port)+"/readyz", nil)
	if err != nil {
		return fmt.Errorf("WIGGUM_ADDR: %w", err)
	}
	response, err := new(http.Transport).RoundTrip(request) // never through a proxy
	if err == nil {
		defer response.Body.Close()
		if response.StatusCode == http.StatusOK {
			return nil
		}
		err = errors.New(response.Status)
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "not ready:", err)
	return exit.Status(1)
}
