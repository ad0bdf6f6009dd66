package agents

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tailscale/hujson"
)

// Hook is one that runs `wiggum hook` or `wiggum reflex --hook`.
type Hook struct {
	Event
	Command string
}

// Settings is what an agent's settings say of wiggum.
type Settings struct {
	Hooks []Hook
	// Disabled is whether a switch turns those hooks off.
	Disabled bool
}

// Parse reads JSON that may have comments and trailing commas, as some of the agents allow.
func Parse(data []byte) (*hujson.Value, error) {
	// The parser's recursion has no limit of its own.
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > 100_000 {
		return nil, errors.New("it has more than the limit of 100,000 objects and arrays")
	}
	root, err := hujson.Parse(data)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return &root, nil
}

var callsHook = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bwiggum(\.exe|@\S+)?["']?\s+(hook\b|reflex\s.*--hook\b)`)
})

// Read finds wiggum's hooks in parsed settings.
func Read(root *hujson.Value) (s Settings) {
	switches := Member(root, "hooksConfig")
	s.Disabled = is(Member(root, "disableAllHooks"), "true") || is(Member(switches, "enabled"), "false")
	events := Member(root, "hooks")
	for event, entries := range members(events) {
		for _, entry := range elements(entries) {
			for _, hook := range append(elements(Member(&entry, "hooks")), entry) {
				for _, key := range []string{"command", "bash", "powershell"} {
					if command := text(Member(&hook, key)); callsHook().MatchString(command) {
						s.Hooks = append(s.Hooks, Hook{Event{event, text(Member(&entry, "matcher"))}, command})
						s.Disabled = s.Disabled || slices.ContainsFunc(elements(Member(switches, "disabled")), func(name hujson.Value) bool {
							return text(&name) == command || text(&name) == text(Member(&hook, "name"))
						})
					}
				}
			}
		}
	}
	slices.SortStableFunc(s.Hooks, func(a, b Hook) int { return strings.Compare(a.Name, b.Name) })
	return s
}

// Member returns the value of an object's key, or nil.
func Member(object *hujson.Value, name string) *hujson.Value { return members(object)[name] }

// members returns an object's values by key. Of two with one key the last counts, as in the agents.
func members(v *hujson.Value) map[string]*hujson.Value {
	object, _ := content(v).(*hujson.Object)
	if object == nil {
		return nil
	}
	all := map[string]*hujson.Value{}
	for i := range object.Members {
		all[text(&object.Members[i].Name)] = &object.Members[i].Value
	}
	return all
}

func elements(v *hujson.Value) []hujson.Value {
	if array, ok := content(v).(*hujson.Array); ok {
		return slices.Clip(array.Elements)
	}
	return nil
}

func text(v *hujson.Value) string {
	if literal, ok := content(v).(hujson.Literal); ok && literal.Kind() == '"' {
		return literal.String()
	}
	return ""
}

func is(v *hujson.Value, word string) bool {
	literal, ok := content(v).(hujson.Literal)
	return ok && string(literal) == word
}

func content(v *hujson.Value) hujson.ValueTrimmed {
	if v == nil {
		return nil
	}
	return v.Value
}
