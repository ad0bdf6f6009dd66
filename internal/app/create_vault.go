package app

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
)

// vault is the two files that hold a new App's secrets.
type vault struct{ keyFile, envFile, apiURL string }

// openVault makes sure that the files can be written, before there are secrets to lose.
func openVault(dir, apiURL string) (vault, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	v := vault{keyFile: filepath.Join(dir, "wiggum-app.pem"), envFile: filepath.Join(dir, "wiggum-app.env"), apiURL: apiURL}
	for _, path := range []string{v.keyFile, v.envFile} {
		if err == nil {
			if err = writeSecret(path, ""); err == nil {
				err = os.Remove(path)
			}
		}
	}
	if err != nil {
		return vault{}, fmt.Errorf("the App's secrets could not be saved: %w; choose another folder with --dir", err)
	}
	return v, nil
}

func (v vault) save(app github.NewApp) (Created, error) {
	env := fmt.Sprintf("WIGGUM_APP_ID=%d\n", app.ID) + variable("WIGGUM_PRIVATE_KEY_FILE", v.keyFile) + variable("WIGGUM_WEBHOOK_SECRET", app.WebhookSecret)
	if v.apiURL != "" {
		env += variable("GITHUB_API_URL", v.apiURL)
	}
	err := errors.Join(writeSecret(v.keyFile, app.PrivateKey), writeSecret(v.envFile, env))
	if app.PrivateKey == "" || app.WebhookSecret == "" {
		err = errors.New("GitHub left one of them out")
	}
	if err != nil {
		return Created{}, fmt.Errorf("the App %s exists, but its secrets were not saved (%w); make a new key and webhook secret in its settings", app.HTMLURL, err)
	}
	return Created{ID: app.ID, Slug: app.Slug, KeyFile: v.keyFile, EnvFile: v.envFile, InstallURL: app.HTMLURL + "/installations/new"}, nil
}

// variable is a line for a shell. It is quoted only where it must be, since `docker run --env-file` keeps quotes.
func variable(name, value string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:"
	if strings.Trim(value, plain) != "" {
		value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	return name + "=" + value + "\n"
}

// writeSecret never replaces a file, and never lets another user read one.
func writeSecret(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Sync(), file.Close())
}
