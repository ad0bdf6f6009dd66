// Package install adds wiggum's hook to the settings of coding agents, and keeps all that is there.
package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/agents"
	"github.com/wiggum/wiggum/internal/safefile"
	"github.com/wiggum/wiggum/internal/textfile"
)

const command = "wiggum hook"

// Names lists the agents.
func Names() []string {
	var names []string
	for _, agent := range agents.All() {
		names = append(names, agent.Name)
	}
	return names
}

// Choose returns the agents with some names or, with none, those that a repository shows signs of.
func Choose(root string, names []string) ([]agents.Agent, error) {
	named := map[string]bool{}
	for _, name := range names {
		known := strings.ToLower(strings.TrimSpace(name))
		if named[known] = true; !slices.Contains(Names(), known) {
			return nil, fmt.Errorf("%q is no agent; choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	return slices.DeleteFunc(agents.All(), func(agent agents.Agent) bool {
		if len(named) > 0 {
			return !named[agent.Name]
		}
		return !slices.ContainsFunc(agent.Signs, func(sign string) bool {
			_, err := os.Lstat(filepath.Join(root, sign))
			return err == nil
		})
	}), nil
}

// Done is what Into did, and what is left for the user.
type Done struct {
	Written, Kept, Notes []string
}

// Into adds the hooks that some agents' settings lack. A file that it cannot read is left as it is, and is an error.
func Into(root string, chosen []agents.Agent) (done Done, err error) {
	if len(chosen) == 0 {
		done.Notes = []string{"No agent's settings were found, so no hook was added. Name the agents with `--hooks " + strings.Join(Names(), ",") + "`."}
	}
	for _, agent := range chosen {
		if fault := done.add(root, agent); fault != nil {
			err = errors.Join(err, fmt.Errorf("%s was left as it is: %w", agent.Settings, fault))
		}
	}
	return done, err
}

func (d *Done) add(root string, agent agents.Agent) error {
	path, err := realPath(root, agent.Settings)
	if err != nil {
		return err
	}
	const limit = 1 << 20
	old, err := textfile.Read(path, limit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, disabled, err := withHooks(old, agent)
	if err != nil {
		return fmt.Errorf("%w; mend it, and run this again", err)
	}
	if disabled {
		d.Notes = append(d.Notes, agent.Settings+" turns hooks off, so wiggum's will not run.")
	}
	if bytes.Equal(text, old) {
		d.Kept = append(d.Kept, agent.Settings)
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := safefile.Replace(path, text); err != nil {
		return err
	}
	d.Written = append(d.Written, agent.Settings)
	switch agent.Name {
	case "codex":
		d.Notes = append(d.Notes, "Codex skips a new hook until you trust it in `/hooks`.")
	case "copilot":
		d.Notes = append(d.Notes, "Copilot's cloud agent runs the hook only if copilot-setup-steps.yml installs wiggum.")
	}
	return nil
}

// realPath follows the links in a file's path, so that they stay links, but not out of the repository.
func realPath(root, file string) (string, error) {
	tree, err := os.OpenRoot(root)
	if err != nil {
		return "", err
	}
	defer tree.Close()
	path := filepath.Join(root, file)
	if _, err := tree.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return path, nil
	} else if err != nil {
		return "", fmt.Errorf("%w; add the hook by hand", err)
	}
	return filepath.EvalSymlinks(path)
}

// entry is one item of an event's list, in any of the agents' shapes.
type entry struct {
	Matcher    string  `json:"matcher,omitempty"`
	Hooks      []entry `json:"hooks,omitempty"`
	Type       string  `json:"type,omitempty"`
	Command    string  `json:"command,omitempty"`
	Bash       string  `json:"bash,omitempty"`
	PowerShell string  `json:"powershell,omitempty"`
}

func entryFor(agent agents.Agent, event agents.Event) entry {
	switch {
	case agent.Name == "copilot":
		// Copilot denies the tool when a hook fails, so a machine without wiggum could do nothing.
		return entry{
			Matcher: event.Matcher, Type: "command", PowerShell: command,
			Bash: "if command -v wiggum >/dev/null; then " + command + "; else echo 'wiggum is not installed' >&2; fi",
		}
	case agent.Flat:
		return entry{Matcher: event.Matcher, Command: command}
	}
	return entry{Matcher: event.Matcher, Hooks: []entry{{Type: "command", Command: command}}}
}

// withHooks returns settings with the hooks that they lack, and whether they turn hooks off.
func withHooks(text []byte, agent agents.Agent) (_ []byte, disabled bool, err error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	for _, event := range agent.Events {
		root, err := agents.Parse(text)
		if err != nil {
			return nil, false, err
		}
		settings := agents.Read(root)
		disabled = settings.Disabled
		// `reflex --hook` was installed for commands alone, so it does not stand in.
		if slices.ContainsFunc(settings.Hooks, func(h agents.Hook) bool { return h.Name == event.Name && !strings.Contains(h.Command, "--hook") }) {
			continue
		}
		if agent.Flat && agents.Member(root, "version") == nil {
			if text, err = addMember(text, root, "version", "1"); err != nil {
				return nil, false, err
			}
		}
		if text, err = appendTo(text, []string{"hooks", event.Name}, entryFor(agent, event)); err != nil {
			return nil, false, err
		}
	}
	return text, disabled, nil
}
