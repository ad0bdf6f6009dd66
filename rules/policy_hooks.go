package rules

import (
	"strings"

	"github.com/wiggum/wiggum/internal/read/agents"
	"github.com/wiggum/wiggum/internal/read/source"
)

// checkHooks asks a person before an agent's settings stop running wiggum's hook, in whole or in part.
func checkHooks(p *pull, r *report) {
	type edit struct {
		file   *source.File
		agent  string
		before []agents.Hook
	}
	var edits []edit
	after := map[string][]agents.Hook{} // by agent, since a hook may move between its files
	for _, file := range p.files() {
		was, is := agents.Owner(file.BasePath()), agents.Owner(file.Path)
		if was == "" && is == "" {
			continue
		}
		baseText, headText, seen := p.change(r).BothSides(file)
		base, head := agents.ReadText(baseText), agents.ReadText(headText)
		if was != "" && seen {
			edits = append(edits, edit{file, was, base.Running()})
		}
		after[is] = append(after[is], head.Running()...)
		// A switch in the local settings also turns off the hooks of the shared ones.
		if shared, isLocal := strings.CutSuffix(file.Path, "settings.local.json"); isLocal && is != "" {
			sibling := Source{Path: shared + "settings.json", Base: true}
			if p.ask(sibling); head.Disabled && !base.Disabled {
				text, _ := p.text(r, sibling) // It reports what it could not see.
				edits = append(edits, edit{file: file, before: agents.ReadText(text).Running()})
			}
		}
	}
	for _, e := range edits {
		r.hit()
		var kept []agents.Hook
		if e.agent != "" {
			kept = after[e.agent]
		}
		if events := agents.Lost(e.before, kept); len(events) > 0 {
			r.block(p.fingerprint(e.file), Finding{
				Path: e.file.Path, Next: Human,
				Message: "This takes out, turns off or narrows wiggum's hook at " + codeList(events) + ", which needs a person.",
				Fix:     "Have a maintainer read the change and comment `/wiggum approve`, or put the hook back with `wiggum init --agents`.",
			})
		}
	}
}
