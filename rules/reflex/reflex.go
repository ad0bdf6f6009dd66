// Package reflex finds dangerous shell commands and prompt injection in text. A cheap filter finds
// candidates, and parsing decides. It does no I/O, runs nothing, and is safe for concurrent use.
package reflex

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// MaxInput is the longest text that a Scanner accepts, in bytes.
const MaxInput = 10 << 20

const (
	maxDepth = 200
	// maxParts bounds the words and operators of one statement, each of which costs the parser some 300 bytes.
	maxParts = 250_000
)

var (
	errTooLong     = errors.New("the text is longer than the limit of 10 MB")
	errTooDeep     = errors.New("the text is nested more than 200 deep")
	errExpands     = errors.New("the text expands to many times its own size")
	errTooInvolved = errors.New("one statement has more than 250,000 words and operators")
)

// Category is the kind of harm that a pattern does.
type Category string

// The categories.
const (
	SystemDestruction   Category = "system-destruction"
	DataDestruction     Category = "data-destruction"
	PrivilegeEscalation Category = "privilege-escalation"
	Manipulation        Category = "manipulation"
)

// Hit is one match. It holds none of the text, so it is safe to show.
type Hit struct {
	Category Category
	// Pattern names what matched, and Summary describes it as a noun phrase.
	Pattern, Summary string
	// Line and EndLine are its first and last line, from 1.
	Line, EndLine int
	// Instead names the safer way, as a sentence. Only the packs set it.
	Instead string

	// The rest is set for phrases only.

	// Start and End are its byte offsets.
	Start, End int
	// Everyday marks words that also have an innocent use.
	Everyday bool
	// Disguised marks words spelled with invisible or look-alike characters.
	Disguised bool
}

// Scanner scans text. The zero value is ready for use.
type Scanner struct {
	// Strict adds the broad patterns, which honest scripts match too.
	Strict bool
	// Dir is the absolute path of the folder that commands start in, where that is known.
	Dir string

	packs packSet
}

// Scan returns the commands and phrases in a text, in order of line. An error means that the text
// is past a limit and was not read in full, so it must not pass; the hits found by then still stand.
func (s Scanner) Scan(text string) ([]Hit, error) { return s.scan(text, true) }

// Commands is Scan without the phrases.
func (s Scanner) Commands(script string) ([]Hit, error) { return s.scan(script, false) }

func (s *Scanner) scan(text string, withPhrases bool) (hits []Hit, err error) {
	if len(text) > MaxInput {
		return nil, errTooLong
	}
	// In a known folder any relative path may be the root, so keywords tell nothing.
	mayCommand, mayPhrase := true, withPhrases
	if s.Dir == "" {
		if mayCommand, mayPhrase = s.sift(text); !mayCommand && !mayPhrase {
			return nil, nil
		}
	}
	if mayCommand {
		hits, err = findCommands(text, *s)
	}
	if mayPhrase && withPhrases {
		hits = append(hits, findPhrases(text)...)
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(a.Line, b.Line) })
	return hits, err
}

// Phrases returns the manipulative phrases in a text, in order.
func Phrases(text string) []Hit {
	// To build the prefilter takes longer than to read many a name or word without it.
	const short = 64
	if len(text) > short {
		if _, mayPhrase := (&Scanner{}).sift(text); !mayPhrase {
			return nil
		}
	}
	return findPhrases(text)
}

// Redact replaces each manipulative phrase with "[withheld]", so that whoever reads the text next,
// perhaps an agent, is not given the order.
func Redact(text string) string {
	hits := Phrases(text)
	if len(hits) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, hit := range hits {
		if hit.Start >= done {
			out.WriteString(text[done:hit.Start])
			out.WriteString("[withheld]")
		}
		done = max(done, hit.End)
	}
	return out.String() + text[done:]
}
