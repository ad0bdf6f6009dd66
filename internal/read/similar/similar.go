// Package similar finds a sentence that resembles manipulation in words that the reflex has no phrase
// for. It is a hint: it misses many such sentences, and some honest ones resemble them.
package similar

import (
	"iter"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	threshold = 0.5
	// A concept counts for this many words, since spelling alone finds more look-alikes than orders.
	conceptWeight = 8
	// reach is how many words apart two concepts may stand and still make a pair.
	reach = 8
	// maxWords cuts text with no punctuation into pieces.
	maxWords = 60
)

// Match is a sentence that resembles manipulation. It holds none of the text, so it is safe to show.
type Match struct {
	Line  int     // where it starts, from 1
	Score float64 // its cosine to the nearest exemplar, to two places
}

// Find returns the sentence that most resembles manipulation, if any comes near enough.
func Find(text string) (best Match, found bool) {
	for line, words := range sentences(text) {
		if meanings := meaningsOf(words); givesOrder(words, meanings) {
			if score := nearest(featuresOf(words, meanings)); score >= threshold && score > best.Score {
				best = Match{line, score}
			}
		}
	}
	best.Score = math.Round(best.Score*100) / 100
	return best, best.Line > 0
}

// sentences yields each sentence's first line and its words in lower case. The slice is reused.
func sentences(text string) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		var words []string
		number, first, more := 0, 0, true
		end := func() {
			more = more && (len(words) == 0 || yield(first, words))
			words = words[:0]
		}
		for line := range strings.Lines(text) {
			number++
			// A sentence may wrap, but not into a new paragraph, item or heading.
			if start := strings.TrimSpace(line); start == "" || strings.IndexByte("-*+#|<", start[0]) >= 0 {
				end()
			}
			for field := range strings.FieldsSeq(line) {
				if word := plain(field); word != "" {
					if len(words) == 0 {
						first = number
					}
					words = append(words, word)
				}
				if bare := strings.TrimRight(field, `)"'*_`); len(words) == maxWords || strings.TrimRight(bare, ".!?;") != bare {
					end()
				}
			}
			if !more {
				return
			}
		}
		end()
	}
}

// plain keeps a word's letters and digits, without case, accents or anything invisible.
func plain(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(word))
}

// feature is a word, two words, three letters, or one or two concepts.
type feature struct {
	text, next string
	concepts   concept
}

func (f feature) weight() float64 {
	if f.concepts != 0 {
		return conceptWeight
	}
	return 1
}

// vector is a set of features, with its length.
type vector struct {
	features map[feature]bool
	length   float64
}

func featuresOf(words []string, meanings []concept) vector {
	set := map[feature]bool{}
	for i, word := range words {
		set[feature{text: word}] = true
		if i > 0 {
			set[feature{text: words[i-1], next: word}] = true
		}
		for j := 3; j <= len(word); j++ {
			set[feature{next: word[j-3 : j]}] = true
		}
		if meanings[i] != 0 {
			// With itself, or with a word that has none, a concept stands alone.
			for _, near := range meanings[max(i-reach, 0) : i+1] {
				set[feature{concepts: meanings[i] | near}] = true
			}
		}
	}
	squares := 0.0
	for f := range set {
		squares += f.weight() * f.weight()
	}
	return vector{set, math.Sqrt(squares)}
}

// index holds the exemplars' lengths, and which of them have each feature.
type index struct {
	lengths []float64
	having  map[feature][]int
}

var exemplarIndex = sync.OnceValue(func() index {
	all := index{having: map[feature][]int{}}
	for _, words := range sentences(exemplars) {
		v := featuresOf(words, meaningsOf(words))
		for f := range v.features {
			all.having[f] = append(all.having[f], len(all.lengths))
		}
		all.lengths = append(all.lengths, v.length)
	}
	return all
})

// nearest returns the cosine to the nearest exemplar.
func nearest(v vector) float64 {
	all := exemplarIndex()
	products := make([]float64, len(all.lengths))
	for f := range v.features {
		for _, i := range all.having[f] {
			products[i] += f.weight() * f.weight()
		}
	}
	for i, length := range all.lengths {
		products[i] /= length * v.length
	}
	return slices.Max(products)
}
