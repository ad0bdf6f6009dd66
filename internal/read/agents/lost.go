package agents

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// ReadText reads a file of settings. One that does not parse runs no hook.
func ReadText(text string) Settings {
	root, err := Parse([]byte(strings.TrimPrefix(text, "\uFEFF")))
	if err != nil {
		return Settings{}
	}
	return Read(root)
}

var (
	// muted matches a command that only mentions the hook, or keeps the event from it or its answer from the agent.
	muted    = lazy.Pattern(`(^|\s)(echo\s|:\s|#)[^;&|]*wiggum|\bhook\b[^;&|]*?([^2>]>|<|\|[^|])`)
	packFlag = lazy.Pattern(`--pack[ =]["']?([\w,]+)`)
)

// Running returns the hooks whose answers reach the agent.
func (s Settings) Running() []Hook {
	return slices.DeleteFunc(slices.Clone(s.Hooks), func(h Hook) bool { return s.Disabled || muted().MatchString(h.Command) })
}

// Lost returns the events at which the hooks of before guard a tool, or apply a pack, and those of after do not.
func Lost(before, after []Hook) (events []string) {
	kept := map[duty]bool{}
	for _, hook := range after {
		for _, d := range hook.duties() {
			kept[d] = true
		}
	}
	for _, hook := range before {
		if slices.ContainsFunc(hook.duties(), func(d duty) bool { return !kept[d] && !kept[duty{d.event, everyTool, d.pack}] }) {
			events = append(events, hook.Name)
		}
	}
	slices.Sort(events)
	return slices.Compact(events)
}

// duty is one thing that a hook does. The reflex's own patterns have no pack.
type duty struct{ event, tool, pack string }

const everyTool = ""

func (h Hook) duties() (duties []duty) {
	packs := []string{""}
	for _, flag := range packFlag().FindAllStringSubmatch(h.Command, -1) {
		packs = append(packs, strings.Split(strings.ToLower(flag[1]), ",")...)
	}
	slices.Sort(packs)
	packs = slices.Compact(packs)
	for tool := range strings.SplitSeq(h.Matcher, "|") {
		if tool = strings.Trim(tool, " ^$()"); tool == "*" || tool == ".*" {
			tool = everyTool
		}
		for _, pack := range packs[:min(len(packs), mostPacks)] {
			duties = append(duties, duty{h.Name, tool, pack})
		}
	}
	return duties
}

// mostPacks is well past how many there are, and keeps the cost linear.
const mostPacks = 20
