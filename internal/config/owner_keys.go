package config

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

func notify() kind[health.Notify] {
	return mapping(
		field("mention", list(handle()), func(n *health.Notify) *[]string { return &n.Mention },
			"Who is mentioned, once, when a pull request needs a person, an agent is suspended, the system pauses or the gate turns red."),
		field("label", shown(ownLabel()), func(n *health.Notify) *string { return &n.Label },
			"The label that a pull request carries while it needs a person. `\"\"` turns that off."),
	)
}

// handle is strict, since it is written into comments as it stands.
func handle() kind[string] {
	return words("one GitHub login, or a team as `ORG/TEAM`", func(text string) (string, bool) {
		text = strings.TrimPrefix(text, "@")
		return text, regexp.MustCompile(`^\w[\w-]*(/\w[\w.-]*)?$`).MatchString(text)
	})
}

// ownLabel is put on and taken off by wiggum, so it cannot be one that changes a verdict.
func ownLabel() kind[string] {
	const longest = 50
	label := words("a label of at most 50 characters", func(text string) (string, bool) {
		if on, isSwitch := parseBool(text); isSwitch {
			return "", !on
		}
		return text, utf8.RuneCountInString(text) <= longest
	})
	return checked(label, func(n node, label string) {
		name := strings.ToLower(label)
		if strings.HasPrefix(name, "do-not-merge") || slices.Contains([]string{health.RepairLabel, "superseded", "hold", "wip", "sweep", "audit"}, name) {
			n.fail("cannot be %s, which already means something to wiggum; choose another label.", rules.Code(label))
		}
	})
}

func wake() kind[health.Wake] {
	const longestComment = 10_000
	comment := words("text of at most 10,000 bytes", func(text string) (string, bool) { return text, len(text) <= longestComment })
	workflow := words("a workflow's file, such as `fix.yml`", func(text string) (string, bool) {
		return text, text == "" || slices.Contains([]string{".yml", ".yaml"}, strings.ToLower(path.Ext(text)))
	})
	return checked(mapping(
		field("comment", comment, func(w *health.Wake) *string { return &w.Comment },
			"Post this text, such as `\"@claude\"`, and the findings as a new comment."),
		field("workflow", workflow, func(w *health.Wake) *string { return &w.Workflow },
			"Dispatch this workflow on the default branch, with the input `pull`."),
		field("max", whole(1), func(w *health.Wake) *int { return &w.Max },
			"After this many wakes, a pull request that still has something to cure needs a person."),
	), func(n node, w health.Wake) {
		// An empty text turns off what `extends` has set.
		emptied := slices.ContainsFunc(n.Content, func(part *yaml.Node) bool { return part.ShortTag() == "!!str" && part.Value == "" })
		if w.Comment == "" && w.Workflow == "" && !emptied {
			n.fail("must give `comment`, `workflow` or both, or it wakes nobody.")
		}
	})
}
