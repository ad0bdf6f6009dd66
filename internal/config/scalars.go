package config

import (
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/rules"
)

// scalar is a value that is read from its text, whatever type YAML would give it: so quotes change
// nothing, and `off` is a word. show gives a default as the policy would spell it, or nil for none.
func scalar[T any](s schema, parse func(text string) (T, bool), show func(T) []byte) kind[T] {
	read := func(n node, into *T) bool {
		value, ok := parse(strings.TrimSpace(n.Value))
		switch {
		case n.Kind == yaml.ScalarNode && !strings.HasPrefix(n.ShortTag(), "!!"):
			n.fail("starts with %s, which YAML takes for a tag; put the value in quotes.", rules.Code(n.Tag))
		case n.Kind != yaml.ScalarNode || !ok:
			n.fail("must be %s, not %s.", s.about, n.found())
		default:
			*into = value
			return true
		}
		return false
	}
	return kind[T]{read, func(standard T) schema {
		described := s
		if show != nil {
			described.Default = show(standard)
		}
		return described
	}}
}

func asIs[T any](value T) []byte { return literal(value) }

func words(about string, parse func(text string) (string, bool)) kind[string] {
	return scalar(schema{Type: []string{"string"}, about: about}, parse, nil)
}

// shown gives a kind of text its default in the schema.
func shown(k kind[string]) kind[string] {
	return kind[string]{k.read, func(standard string) schema {
		s := k.schema(standard)
		s.Default = literal(standard)
		return s
	}}
}

func text() kind[string] {
	return words("text", func(text string) (string, bool) { return text, true })
}

func filled(about string) kind[string] {
	return words(about, func(text string) (string, bool) { return text, text != "" })
}

// choice is one of a few words, in any letter case, each standing for the value at its index.
func choice[T comparable](names []string, values ...T) kind[T] {
	return scalar(schema{Enum: names, about: series(names, "or")},
		func(text string) (T, bool) {
			text = strings.ToLower(text)
			// Tools that follow YAML 1.1 rewrite `off` as `false`.
			if on, ok := parseBool(text); ok && !on {
				text = "off"
			}
			i := slices.Index(names, text)
			return values[max(i, 0)], i >= 0
		},
		func(value T) []byte {
			if i := slices.Index(values, value); i >= 0 {
				return literal(names[i])
			}
			return nil // An item of a list has no default.
		})
}

func parseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

func boolean() kind[bool] {
	return scalar(schema{Type: []string{"boolean"}, about: "`true` or `false`"}, parseBool, asIs)
}

func parseNumber(text string, least, most float64) (float64, bool) {
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && number >= least && number <= most
}

func whole(least float64) kind[int] {
	return scalar(schema{Type: []string{"integer"}, Minimum: &least, about: fmt.Sprintf("a whole number of %g or more", least)},
		func(text string) (int, bool) {
			number, ok := parseNumber(text, least, math.MaxInt32)
			return int(number), ok && number == math.Trunc(number)
		}, asIs)
}

func duration(unit time.Duration, most float64) kind[time.Duration] {
	return scalar(schema{Type: []string{"number"}, Minimum: new(0.0), Maximum: &most, about: fmt.Sprintf("a number from 0 to %.0f", most)},
		func(text string) (time.Duration, bool) {
			number, ok := parseNumber(text, 0, most)
			return time.Duration(number * float64(unit)), ok
		},
		func(value time.Duration) []byte { return literal(float64(value) / float64(unit)) })
}

func share() kind[float64] {
	s := schema{
		Type: []string{"number", "string"}, Minimum: new(0.0), Maximum: new(1.0), Pattern: `^(100|\d{1,2}(\.\d+)?) ?%$`,
		about: "a share from 0 to 1, or from 0% to 100%",
	}
	return scalar(s, func(text string) (float64, bool) {
		if percent, ok := strings.CutSuffix(text, "%"); ok {
			number, ok := parseNumber(strings.TrimSpace(percent), 0, 100)
			return number / 100, ok
		}
		return parseNumber(text, 0, 1)
	}, asIs)
}

func condition() kind[health.Condition] {
	s := schema{
		Type: []string{"string"}, Pattern: `^(manual|\d+ consecutive success(es)?|[\d.]+ ?% of last \d+)$`,
		about: "like `2 consecutive successes`, `80% of last 5` or `manual`",
	}
	return scalar(s, func(text string) (health.Condition, bool) {
		parsed, err := health.ParseCondition(text)
		return parsed, err == nil
	}, func(value health.Condition) []byte { return literal(value.String()) })
}

// checkedGlob refuses a glob that cannot mean what its writer meant, and says why.
func checkedGlob(about string, tidy func(text string) string) kind[string] {
	k := words(about, func(text string) (string, bool) { return tidy(text), text != "" })
	return kind[string]{func(n node, into *string) bool {
		if err := glob.Check(n.Value); err != nil && n.Kind == yaml.ScalarNode {
			n.fail("must be %s, not %s: %s.", about, n.found(), err)
			return false
		}
		return k.read(n, into)
	}, k.schema}
}

func nameGlob() kind[string] {
	return checkedGlob("a name or a well-formed glob", func(text string) string { return text })
}

// fromRoot drops the ways in which people say "from the top of the repository".
func fromRoot(path string) string { return strings.TrimPrefix(strings.TrimPrefix(path, "./"), "/") }

func filePath() kind[string] {
	return words("a path", func(text string) (string, bool) { return fromRoot(text), fromRoot(text) != "" })
}

func pathGlob() kind[string] {
	return checkedGlob("a well-formed glob", func(text string) string {
		if strings.HasSuffix(text, "/") {
			text += "**"
		}
		if taken, negated := strings.CutPrefix(text, "!"); negated {
			return "!" + fromRoot(taken)
		}
		return fromRoot(text)
	})
}

func login() kind[string] {
	return words("one GitHub login", func(text string) (string, bool) {
		text = strings.TrimPrefix(text, "@")
		return text, text != "" && !strings.ContainsAny(text, " \t\n,/@")
	})
}

func repository() kind[string] {
	const form = `^[\w-]+/\.?[\w-][\w.-]*$`
	return scalar(schema{Type: []string{"string"}, Pattern: form, about: "`OWNER/REPO`"}, func(text string) (string, bool) {
		return text, regexp.MustCompile(form).MatchString(text)
	}, nil)
}

func webAddress() kind[string] {
	return words("a URL that starts with `http://` or `https://`", func(text string) (string, bool) {
		parsed, err := url.Parse(text)
		return text, err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != ""
	})
}
