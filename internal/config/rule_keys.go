package config

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

type options = rules.Options

// requirements says what `require` asks for, of each rule that has it.
func requirements() map[string]string {
	return map[string]string{
		"file-list":        "Insist on a list of the changed files.",
		"triage-ratio":     "Insist on a triage ratio, or on `Triage: none` outside a sweep.",
		"linked-issue":     "Insist on a closing reference to an issue.",
		"positive-control": "Insist on proof that new tests fail without the change.",
	}
}

// ruleSettings gives every rule a level, and some of them more.
func ruleSettings() kind[options] {
	requirements, tuning := requirements(), tuning()
	var keys []key[options]
	for _, rule := range slices.Concat(rules.All(), health.OwnRules()) {
		own := []key[options]{level(rule.ID)}
		if doc, ok := requirements[rule.ID]; ok {
			own = append(own, require(rule.ID, doc))
		}
		keys = append(keys, section(rule.ID, rule.Summary, append(own, tuning[rule.ID]...)...))
	}
	return mapping(keys...)
}

func level(rule string) key[options] {
	return property("level", choice([]string{"block", "note", "off"}, rules.Block, rules.Note, rules.Off),
		func(o *options) rules.Level { return cmp.Or(o.Levels[rule], rules.Block) },
		func(o *options, level rules.Level) {
			if level == rules.Block {
				delete(o.Levels, rule)
			} else {
				put(&o.Levels, rule, level)
			}
		}, "`note` lowers all of the rule's findings to notes, and `off` skips the rule.")
}

func require(rule, doc string) key[options] {
	return property("require", boolean(),
		func(o *options) bool { return o.Require[rule] },
		func(o *options, on bool) { put(&o.Require, rule, on) }, doc)
}

// applyPreset runs last, so that a key that is written wins wherever it stands.
func applyPreset(o *options) {
	for rule := range requirements() {
		if _, written := o.Require[rule]; o.Strict && !written {
			put(&o.Require, rule, true)
		}
	}
}

func put[V any](into *map[string]V, name string, value V) {
	if *into == nil {
		*into = map[string]V{}
	}
	(*into)[name] = value
}

func tuning() map[string][]key[options] {
	const day = 86400
	pair := mapping(
		required(field("check", pathGlob(), func(p *rules.Pair) *string { return &p.Check },
			"The files that are checks.")),
		required(field("allowlist", filePath(), func(p *rules.Pair) *string { return &p.Allowlist },
			"The file that lists those which need not run.")),
	)
	return map[string][]key[options]{
		"file-list": {
			field("min_lines", whole(0), func(o *options) *int { return &o.FileList.MinLines },
				"A new file with fewer lines than this is never a rider."),
			field("ignore", list(pathGlob()), func(o *options) *[]string { return &o.FileList.Ignore },
				"Files that need not be named."),
		},
		"checks": {
			field("ignore", list(nameGlob()), func(o *options) *[]string { return &o.Checks.Ignore },
				"Checks whose results do not count."),
			field("allow_none", boolean(), func(o *options) *bool { return &o.Checks.AllowNone },
				"Let a head with no check at all proceed."),
			field("settle_seconds", duration(time.Second, day), func(o *options) *time.Duration { return &o.Checks.Settle },
				"Without `required_checks`, how long after the first check began others may still appear."),
		},
		"reflex": {
			field("patterns", list(expression()), func(o *options) *[]*regexp.Regexp { return &o.Reflex.Patterns },
				"More things to veto, in RE2 syntax."),
			field("ignore", list(pathGlob()), func(o *options) *[]string { return &o.Reflex.Ignore },
				"Files to leave alone."),
		},
		"suppressions": {
			field("pairs", list(pair), func(o *options) *[]rules.Pair { return &o.Pairs },
				"Checks that must leave their allowlist once they are added or called."),
		},
	}
}
