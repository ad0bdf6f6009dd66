package config

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

const extendsKey = "extends"

type policy = health.Policy

// policyFile declares amygdala.yml. Its defaults are those of health.DefaultPolicy.
func policyFile() kind[policy] {
	return mapping(
		// The loader has followed this key before the others are read, so there is nothing to keep.
		field(extendsKey, repository(), func(*policy) *string { return new(string) },
			"A repository whose policy is read first. Maps merge, and other values replace."),
		field("mode", choice([]string{"enforce", "observe"}, false, true), func(p *policy) *bool { return &p.Observe },
			"When observing, wiggum comments and keeps state, but never blocks, merges or closes."),
		field("preset", choice([]string{"standard", "strict"}, false, true), func(p *policy) *bool { return &p.Rules.Strict },
			"Strict turns on each `require` that the policy does not set, and makes parked work, retried tests and the broad reflex patterns block."),
		field("maintainers", list(login()), func(p *policy) *[]string { return &p.Maintainers },
			"Who may waive, suspend, resume and merge. With none listed, any person with write access may."),
		field("system_pause_threshold", share(), func(p *policy) *float64 { return &p.PauseThreshold },
			"While more than this share of the agents is suspended, all of them are held."),
		field("components", components(), func(p *policy) *policy { return p },
			"The agents, or any AI steps, by name. The first that matches owns a pull request. They replace the built-in ones."),
		field("required_checks", list(requiredCheck()), func(p *policy) *[]rules.RequiredCheck { return &p.Rules.RequiredChecks },
			"Checks that must succeed on the head of a pull request."),
		field("gate", gate(), func(p *policy) *health.Gate { return &p.Gate },
			"What must be green before anything merges."),
		section("evidence", "Where test and lint reports come from.",
			field("artifacts", list(nameGlob()), func(p *policy) *[]string { return &p.Artifacts },
				"The workflow artifacts to read, in any letter case. The default passes over words like `latest`. Files in them that are no reports are ignored.")),
		field("paths", paths(), func(p *policy) *rules.Paths { return &p.Rules.Paths },
			"Additions to the built-in classifier that all rules share."),
		field("rules", ruleSettings(), func(p *policy) *rules.Options { return &p.Rules },
			"The settings of each rule."),
		section("merge", "How wiggum merges.",
			field("auto", boolean(), func(p *policy) *bool { return &p.AutoMerge },
				"Merge an agent's own branch as soon as its verdict is PROCEED."),
			field("method", choice([]string{"squash", "merge", "rebase"}, "squash", "merge", "rebase"), func(p *policy) *string { return &p.MergeMethod },
				"The merge method, which the repository must allow."),
			field("fresh", choice([]string{"overlap", "always", "never"}, rules.FreshOverlap, rules.FreshAlways, rules.FreshNever),
				func(p *policy) *rules.Freshness { return &p.Rules.Fresh },
				"When the head's CI is too old to merge on. `overlap`: the base has since changed one of its files, or one of the two takes away a name that the other adds a use of. `always`: the base has moved at all."),
			field("update", boolean(), func(p *policy) *bool { return &p.UpdateBranch },
				"Have GitHub merge the base into a branch whose CI is too old, in place of asking its author. CI starts only if wiggum's token is not `GITHUB_TOKEN`.")),
		field("notify", notify(), func(p *policy) *health.Notify { return &p.Notify },
			"How people are told that they are needed."),
		field("loop", loop(), func(p *policy) *health.Loop { return &p.Loop },
			"What `wiggum step` and `wiggum loop` run and read, where no flag says otherwise."),
		field("verdicts", thresholds(), func(p *policy) *health.Thresholds { return &p.Verdicts },
			"The thresholds of the verdict matrix."),
		field("seam", text(), func(p *policy) *string { return &p.Seam },
			"The family of defects that is being worked, for `wiggum brief`."),
		field("do_not_relearn", list(filled("text (in quotes if it holds a colon)")), func(p *policy) *[]string { return &p.DoNotRelearn },
			"Facts that were costly to learn, for `wiggum brief`."),
	)
}

func component() kind[health.Component] {
	const tenYears = 87600
	match := mapping(
		field("authors", list(login()), func(m *health.Match) *[]string { return &m.Authors },
			"Authors, in any letter case. `*` matches all."),
		field("branches", list(pathGlob()), func(m *health.Match) *[]string { return &m.Branches },
			"Branches of the repository itself."),
		field("labels", list(filled("a label")), func(m *health.Match) *[]string { return &m.Labels },
			"Labels on a pull request that is not from a fork."),
		field("trailers", list(filled("text (in quotes if it holds a colon)")), func(m *health.Match) *[]string { return &m.Trailers },
			"Commit trailers in a pull request that is not from a fork."),
	)
	return mapping(
		field("match", match, func(c *health.Component) *health.Match { return &c.Match },
			"Which pull requests are its own; any one match is enough. With none, its outcomes come from `wiggum record`."),
		field("surface", list(pathGlob()), func(c *health.Component) *[]string { return &c.Surface },
			"The files that it should keep to. Others are noted."),
		field("consecutive_failures_trigger", whole(1), func(c *health.Component) *int { return &c.Trigger },
			"This many failures in a row suspend it."),
		field("suspension_hours", duration(time.Hour, tenYears), func(c *health.Component) *time.Duration { return &c.Suspension },
			"How long a suspension lasts."),
		field("resume_condition", condition(), func(c *health.Component) *health.Condition { return &c.Resume },
			"What it must show to requalify, and again to be active."),
		field("notify", boolean(), func(c *health.Component) *bool { return &c.Notify },
			"Report each change of its status on the tracking issue."),
		field("abandoned_hours", duration(time.Hour, tenYears), func(c *health.Component) *time.Duration { return &c.Abandoned },
			"A pull request with no push for this long after wiggum asked its author is a failure. With 0, none is."),
		field("wake", wake(), func(c *health.Component) *health.Wake { return &c.Wake },
			"How the agent is told, once for each head, that it has something to cure."),
	)
}

// components is a mapping from names of the user's choice, which keep their order.
func components() kind[policy] {
	settings := component()
	read := func(n node, p *policy) bool {
		if n.Kind != yaml.MappingNode {
			n.fail("must be a mapping from each agent's name to its settings, not %s.", n.found())
			return false
		}
		if p.BuiltIn {
			p.Components, p.BuiltIn = nil, false
		}
		places, lines := map[string]int{}, map[string]int{}
		for i, inherited := range p.Components {
			places[strings.ToLower(inherited.Name)] = i
		}
		for _, entry := range n.entries() {
			name := strings.ToLower(entry.name)
			if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
				n.report.add(entry.line, "An agent's name must be one word, since commands take it; rename "+rules.Code(entry.name)+".")
				continue
			}
			if first, repeated := lines[name]; repeated {
				entry.value.fail("differs only in letter case from the agent on line %d; keep one.", first)
				continue
			}
			lines[name] = entry.line
			place, inherited := places[name]
			if !inherited {
				place = len(p.Components)
				p.Components = append(p.Components, health.NewComponent(entry.name))
			}
			if !entry.value.isNull() {
				settings.read(entry.value, &p.Components[place])
			}
		}
		return true
	}
	return kind[policy]{read, func(policy) schema {
		return schema{
			Type: []string{"object", "null"}, AdditionalProperties: new(false),
			PatternProperties: map[string]schema{`^\S+$`: settings.schema(health.NewComponent(""))},
		}
	}}
}

// requiredCheck is a name, or a mapping that also says when the check is required.
func requiredCheck() kind[rules.RequiredCheck] {
	name := required(field("name", nameGlob(), func(c *rules.RequiredCheck) *string { return &c.Name },
		"The name of a job, check run or status. It may stand alone in place of the mapping."))
	paths := checked(list(pathGlob()), func(n node, globs []string) {
		if len(globs) > 0 && strings.HasPrefix(globs[0], "!") {
			n.fail("starts with %s, which has nothing to take back; put `\"**\"` before it.", rules.Code(globs[0]))
		}
	})
	long := mapping(name,
		field("paths", paths, func(c *rules.RequiredCheck) *[]string { return &c.Paths },
			"Require it only of changes that touch one of these."))
	read := func(n node, into *rules.RequiredCheck) bool {
		if n.Kind == yaml.MappingNode {
			return long.read(n, into)
		}
		return name.read(n, into)
	}
	return kind[rules.RequiredCheck]{read, func(standard rules.RequiredCheck) schema {
		s := long.schema(standard)
		s.Type, s.about = []string{"string", "object"}, "a name, a glob or a mapping"
		return s
	}}
}

func gate() kind[health.Gate] {
	probe := checked(mapping(
		required(field("name", filled("a name"), func(p *health.Probe) *string { return &p.Name },
			"What to call it in reports.")),
		field("url", webAddress(), func(p *health.Probe) *string { return &p.URL },
			"An address that must answer with a 2xx status."),
		field("run", filled("a shell command"), func(p *health.Probe) *string { return &p.Run },
			"A command that must exit 0, in place of `url`."),
	), func(n node, p health.Probe) {
		if (p.URL == "") == (p.Run == "") {
			n.fail("must give %s either `url` or `run`, and not both.", rules.Code(p.Name))
		}
	})
	probes := checked(list(probe), func(n node, probes []health.Probe) {
		named := map[string]bool{}
		for i, item := range slices.DeleteFunc(slices.Clone(n.Content), func(item *yaml.Node) bool { return n.with(item).isNull() }) {
			if named[probes[i].Name] {
				n.with(item).fail("has two probes named %s; rename one.", rules.Code(probes[i].Name))
			}
			named[probes[i].Name] = true
		}
	})
	return mapping(
		field("checks", list(nameGlob()), func(g *health.Gate) *[]string { return &g.Checks },
			"Checks that must be green on the default branch."),
		field("on_red", choice([]string{"report", "revert"}, false, true), func(g *health.Gate) *bool { return &g.RevertOnRed },
			"A red gate opens an issue. `revert` also opens the revert of an agent's merge that is all that lies between green and red."),
		field("probes", probes, func(g *health.Gate) *[]health.Probe { return &g.Probes },
			"What `wiggum gate` fetches or runs."),
		field("control", webAddress(), func(g *health.Gate) *string { return &g.Control },
			"An address that is always up. When it fails too, a failed URL probe is unknown and not red."),
	)
}

func paths() kind[rules.Paths] {
	return mapping(
		field("tests", list(pathGlob()), func(p *rules.Paths) *[]string { return &p.Tests }, "Files that are tests."),
		field("docs", list(pathGlob()), func(p *rules.Paths) *[]string { return &p.Docs }, "Files that are documentation."),
		field("generated", list(pathGlob()), func(p *rules.Paths) *[]string { return &p.Generated }, "Files that a tool writes."),
	)
}

func loop() kind[health.Loop] {
	return mapping(
		field("test", text(), func(l *health.Loop) *string { return &l.Test }, "The shell command that runs the tests."),
		field("lint", text(), func(l *health.Loop) *string { return &l.Lint }, "The shell command that runs the linter."),
		field("reports", list(pathGlob()), func(l *health.Loop) *[]string { return &l.Reports },
			"The reports that those commands write. Their output is read too, if it is a report."),
		field("plan", shown(filePath()), func(l *health.Loop) *string { return &l.Plan },
			"The Markdown file whose boxes are the tasks."),
	)
}

func thresholds() kind[health.Thresholds] {
	type limits = health.Thresholds
	return mapping(
		field("abort_pass_rate", share(), func(t *limits) *float64 { return &t.AbortPassRate },
			"A pass rate under this gives ABORT."),
		field("pause_pass_rate", share(), func(t *limits) *float64 { return &t.PausePassRate },
			"A pass rate under this gives PAUSE."),
		field("mode_switches", whole(1), func(t *limits) *int { return &t.ModeSwitches },
			"This many mode switches give ABORT."),
		field("iterations", whole(0), func(t *limits) *int { return &t.Iterations },
			"After more iterations than this, a pass rate under `pause_pass_rate` needs a person."),
		field("lint_warnings", whole(0), func(t *limits) *int { return &t.LintWarnings },
			"More lint warnings than this give PAUSE."),
		field("noted_warnings", whole(1), func(t *limits) *int { return &t.NotedWarnings },
			"This many lint warnings get a note."),
		field("same_error", whole(1), func(t *limits) *int { return &t.SameError },
			"The same error this many times in a row gives RESET."),
		field("iterations_without_commit", whole(1), func(t *limits) *int { return &t.IterationsWithoutCommit },
			"This many iterations with no commit give SWITCH_MODE."),
		field("stagnation_count", whole(1), func(t *limits) *int { return &t.Stagnation },
			"In `wiggum step`, this many rounds with no fewer failures and no box ticked give SWITCH_MODE."),
	)
}
