package settings

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"
)

// InstallHooks names the scripts of a manifest that run when the package is installed. Most files have none.
func InstallHooks(file string) []string {
	switch path.Base(file) {
	case "package.json":
		return []string{"preinstall", "install", "postinstall"}
	case "composer.json":
		return []string{"pre-install-cmd", "post-install-cmd"}
	}
	return nil
}

// InstallScripts returns the commands of those that a manifest has, by name.
func InstallScripts(file, text string) (map[string]string, error) {
	if text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")); text == "" {
		return nil, nil
	}
	var manifest struct{ Scripts map[string]json.RawMessage }
	if err := json.Unmarshal([]byte(text), &manifest); err != nil {
		return nil, err
	}
	scripts := map[string]string{}
	for _, hook := range InstallHooks(file) {
		written, commands := manifest.Scripts[hook], []string{}
		if written == nil {
			continue
		}
		if written[0] != '[' { // Composer also takes a list.
			written = fmt.Appendf(nil, "[%s]", written)
		}
		if err := json.Unmarshal(written, &commands); err != nil {
			return nil, fmt.Errorf("the script %s: %w", hook, err)
		}
		scripts[hook] = strings.Join(commands, "\n")
	}
	return scripts, nil
}
