package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

type options = rules.Options

// ruleSettings gives every rule a level, and the keys that it declares.
func ruleSettings() kind[options] {
	var keys []key[options]
	for _, rule := range slices.Concat(rules.All(), health.OwnRules()) {
		own := []key[options]{level(rule.ID)}
		if rule.Spec.Demand != "" {
			own = append(own, require(rule.ID, rule.Spec.Demand))
		}
		for _, setting := range rule.Spec.Settings {
			own = append(own, keyOf(setting))
		}
		keys = append(keys, section(rule.ID, rule.Summary, own...))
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
	for _, rule := range rules.All() {
		if _, written := o.Require[rule.ID]; o.Strict && rule.Spec.Demand != "" && !written {
			put(&o.Require, rule.ID, true)
		}
	}
}

func put[V any](into *map[string]V, name string, value V) {
	if *into == nil {
		*into = map[string]V{}
	}
	(*into)[name] = value
}

// keyOf says how each kind of setting is written.
func keyOf(setting rulespec.Setting) key[options] {
	const day = 86400
	switch s := setting.(type) {
	case rulespec.PathGlobs[options]:
		return field(s.Key, list(pathGlob()), s.At, s.Doc)
	case rulespec.NameGlobs[options]:
		return field(s.Key, list(nameGlob()), s.At, s.Doc)
	case rulespec.ChoiceList[options]:
		return field(s.Key, list(choice(s.Names, s.Names...)), s.At, s.Doc)
	case rulespec.Field[options, int]:
		return field(s.Key, whole(0), s.At, s.Doc)
	case rulespec.Field[options, bool]:
		return field(s.Key, boolean(), s.At, s.Doc)
	case rulespec.Field[options, *bool]:
		return property(s.Key, boolean(), func(o *options) bool { return *cmp.Or(*s.At(o), &o.Strict) }, func(o *options, on bool) { *s.At(o) = &on }, s.Doc)
	case rulespec.Field[options, time.Duration]:
		return field(s.Key, duration(time.Second, day), s.At, s.Doc)
	case rulespec.Field[options, []*regexp.Regexp]:
		return field(s.Key, list(expression()), s.At, s.Doc)
	case rulespec.Field[options, []rules.Pair]:
		return field(s.Key, list(pair()), s.At, s.Doc)
	}
	panic(fmt.Sprintf("a rule declares a setting of the type %T, which keyOf does not know", setting))
}

func pair() kind[rules.Pair] {
	return mapping(
		required(field("check", pathGlob(), func(p *rules.Pair) *string { return &p.Check },
			"The files that are checks.")),
		required(field("allowlist", filePath(), func(p *rules.Pair) *string { return &p.Allowlist },
			"The file that lists those which need not run.")),
	)
}
