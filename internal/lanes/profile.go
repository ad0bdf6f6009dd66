package lanes

import (
	"bytes"
	_ "embed" // for the built-in profiles
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/internal/textfile"
)

// Profile says how one agent's screen shows its state. A marker that is absent never matches.
type Profile struct {
	Name      string   `yaml:"name"`
	Commands  []string `yaml:"commands"`
	Ready     marker   `yaml:"ready"`
	Busy      marker   `yaml:"busy"`
	BusyLines int      `yaml:"busy_lines"`
	Dialog    marker   `yaml:"dialog"`
	Option    marker   `yaml:"option"`
	Question  marker   `yaml:"question"`
	Limit     marker   `yaml:"limit"`
	// InputBox is how the first row of the input box starts.
	InputBox string `yaml:"input_box"`
}

type marker struct{ expr *regexp.Regexp }

// UnmarshalYAML compiles a marker, and refuses one that would match every screen.
func (m *marker) UnmarshalYAML(node *yaml.Node) (err error) {
	if m.expr, err = regexp.Compile(node.Value); err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	if m.expr.MatchString("") {
		return fmt.Errorf("line %d: a marker must be a regular expression that does not match an empty line", node.Line)
	}
	return nil
}

// inLast reports whether the marker is in one of the last n lines.
func (m marker) inLast(n int, lines []string) bool {
	return m.expr != nil && slices.ContainsFunc(lines[max(len(lines)-n, 0):], m.expr.MatchString)
}

//go:embed profiles.yml
var builtIn []byte

// Profiles returns those in a file, if one is named, and then the built-in ones. The first that claims a command counts.
func Profiles(file string) ([]Profile, error) {
	known, err := parseProfiles(builtIn)
	if err != nil || file == "" {
		return known, err
	}
	data, err := textfile.Read(file, 1<<20)
	if err != nil {
		return nil, err
	}
	own, err := parseProfiles(data)
	if err != nil {
		return nil, fmt.Errorf("%s is no list of profiles: %w", file, err)
	}
	return append(own, known...), nil
}

func parseProfiles(data []byte) (profiles []Profile, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&profiles); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for i, p := range profiles {
		if len(p.Commands) == 0 {
			return nil, fmt.Errorf("profile %d has no commands", i+1)
		}
	}
	return profiles, nil
}
