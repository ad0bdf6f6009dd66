package prose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Ratio is how many of a search's hits turned out real.
type Ratio struct {
	Real, Triaged int
	HasPercent    bool
	Percent       float64
	OfFalse       bool // the percentage is of the false positives
}

const (
	wholeNumber  = `\d{1,3}(?:,\d{3}){1,2}|\d{1,9}`
	realCount    = `(?P<real>` + wholeNumber + `|none|zero|no|all)`
	triagedCount = `(?P<triaged>` + wholeNumber + `)`
	// countStart keeps a count from being the end of a decimal, a version, a date or an issue's number.
	countStart  = `(?:^|[^\w#.,/-]|\D[,/])`
	outOf       = `(?: (?:out )?of (?:the )?| ?/ ?)`
	searched    = `(?: \pL+)? (?:hits?|triaged)\b`
	thenReal    = `.{0,100}?[^\w#.,/-]` + realCount + `(?: of (?:them|which|these|those))?(?: (?:was|were|is|are|confirmed))? real\b`
	percentage  = `(\d+(?:[.,]\d+)?) ?(?:%|percent)( (?:were |are )?(?:false|noise|fp\b))?`
	placeNouns  = `(?:files?|packages?|modules?|director(?:y|ies)|folders?|crates?)\b`
	defectNouns = `(?:findings?|bugs?|issues?|ones?|defects?|problems?|positives?|hits?)\b`
)

var (
	triageLabel = lazy.Pattern(`\btriaged?(?: ratio| results?| summary)? ?[:=|—–] ?`)
	triageTitle = lazy.Pattern(`^(?:# )?triage(?: ratio| results?| summary)?:?$`)
	countItem   = lazy.Pattern(`^- [\d,]+ \pL`)
	searchNouns = lazy.Pattern(`\b(?:hits?|triaged|findings?)\b`)

	// "16 real of 66"
	realOfForm = lazy.Pattern(countStart + realCount + ` real(?: ` + defectNouns + `)?` + outOf + triagedCount + `\b`)
	// "16 of 66 hits were real"
	wereRealForm = lazy.Pattern(countStart + realCount + outOf + triagedCount + `(?: [\pL\x{FFFC}-]+| \([^)]{1,12}\)){0,6}? real\b`)
	// "all 66 hits were real"
	allRealForm = lazy.Pattern(`\b(?P<real>all) (?:the )?` + triagedCount + `(?: [\pL\x{FFFC}-]+){1,5}? real\b`)
	// "66 hits, 16 real findings"
	hitsForm = lazy.Pattern(countStart + triagedCount + searched + thenReal)
	// "16 real, 66 triaged"
	realFirstForm = lazy.Pattern(countStart + realCount + ` real\b.{0,60}?[^\w#.,/-]` + triagedCount + searched)
	// "66 call sites in 26 files, 16 real"
	thenRealForm = lazy.Pattern(`(?:\btriaged |` + countStart + `)` + triagedCount + ` [\pL\x{FFFC}]` + thenReal)
	// "16/66", straight after the label
	bareForm = lazy.Pattern(`^(?:[\d.]+ ?% \()?` + realCount + outOf + triagedCount + `\b`)

	// placesFirst matches "26 files, 66 call sites", where the first count only says how far the search went.
	placesFirst = lazy.Pattern(`^\D*(` + wholeNumber + `) ` + placeNouns + `(?:,? and|[,;:]) (` + wholeNumber + `) (\pL+)`)

	// endOfRatio is what may follow "real" where nothing else says that a triage is meant.
	endOfRatio = lazy.Pattern(`^(?:$|[.,;:)!]| [^\pL]| (?:and|but|so|in)\b| ` + defectNouns + `)`)
	notACount  = lazy.Pattern(`^(?:-\pL|[./]\d)`)
	// percentAfter lets two words end the ratio ("call sites"), and a few more bring in the percentage ("a hit rate of").
	percentAfter = lazy.Pattern(`^(?:(?: ` + defectNouns + `)?[ ,:=(\[~≈—–-]*|(?: \pL+){1,2} ?[,(\[—–][ ~≈]*)` +
		`(?:(?:an?|about|or|roughly|i\.e\.|hit|rate|precision|yield|of):? )*` + percentage)
	percentWithin = lazy.Pattern(`(?:\(~?|^)` + percentage)
	// otherShare matches a percentage of something else.
	otherShare  = lazy.Pattern(`^[^%]*% (?:\w+ )?(?:coverage|faster|slower|smaller|less|fewer)\b`)
	sentenceEnd = lazy.Pattern(`[.!?] `)
)

// Ratios finds the distinct ratios in prose. Outside a sweep and away from a "Triage:" label, only
// words about hits and findings make one, so that "3 of 3 users are real" does not.
func Ratios(text string, sweep bool) []Ratio {
	var found []Ratio
	seen := map[Ratio]bool{}
	for _, passage := range passages(strings.ToLower(text)) {
		for rest, labelled := passage.text, passage.labelled; ; {
			c, end, ok := firstRatio(rest, labelled, sweep)
			if end == 0 {
				break
			}
			if rest = rest[end:]; ok && !seen[c] {
				seen[c] = true
				found = append(found, c)
			}
		}
	}
	return found
}

// passage is a sentence, or what follows a "Triage:" label.
type passage struct {
	text     string
	labelled bool
}

func passages(text string) []passage {
	var all []passage
	underTitle := false
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if line == "" || triageTitle().MatchString(line) {
			underTitle = underTitle || line != ""
			continue
		}
		// A sentence that is wrapped, as in a commit message, goes on in the next line.
		if i+1 < len(lines) && wraps(line, lines[i+1]) {
			i++
			line += " " + lines[i]
		}
		if label := triageLabel().FindStringIndex(line); label != nil {
			all = append(all, passage{text: line[:label[0]]}, passage{line[label[1]:], true})
		} else if underTitle {
			// The counts may be an item each.
			for ; i+1 < len(lines) && !strings.Contains(line, "real") && countItem().MatchString(line) && countItem().MatchString(lines[i+1]); i++ {
				line += ", " + lines[i+1][len("- "):]
			}
			all = append(all, passage{strings.TrimPrefix(line, "- "), true})
		} else if strings.Contains(line, "real") {
			for _, sentence := range sentenceEnd().Split(line, -1) {
				all = append(all, passage{text: sentence})
			}
		}
		underTitle = false
	}
	return all
}

func wraps(line, next string) bool {
	return strings.Contains(next, "real") && !strings.Contains(line, "real") && !triageLabel().MatchString(next) &&
		!strings.HasPrefix(line, "# ") && !strings.ContainsAny(next[:1], "#-|") && !strings.HasSuffix(line, ".")
}

// firstRatio reads the first thing in a passage that has a ratio's form, and says where it ends: at
// zero if there is none. It is not ok if that turns out to mean something else.
func firstRatio(text string, labelled, sweep bool) (c Ratio, end int, ok bool) {
	const reach = 400 // keeps a long line from being searched again for each ratio in it
	text = text[:min(len(text), reach)]
	forms := []*regexp.Regexp{realOfForm(), wereRealForm(), allRealForm(), hitsForm(), thenRealForm(), realFirstForm()}
	if labelled {
		forms = append(forms, bareForm())
	}
	at := slices.IndexFunc(forms, func(form *regexp.Regexp) bool { return form.MatchString(text) })
	if at < 0 {
		if len(text) == reach {
			return c, reach / 2, false
		}
		return c, 0, false
	}
	form := forms[at]
	m := form.FindStringSubmatchIndex(text)
	group := func(name string) string { i := form.SubexpIndex(name); return text[m[2*i]:m[2*i+1]] }
	phrase, after := text[m[0]:m[1]], text[m[1]:]

	c.Triaged = readCount(group("triaged"), 0)
	if form == thenRealForm() {
		c.Triaged = countPastPlaces(phrase, c.Triaged)
	}
	c.Real = readCount(group("real"), c.Triaged)
	if c.Real > c.Triaged && (form == bareForm() || form == wereRealForm()) && strings.Contains(phrase, "/") {
		c.Real, c.Triaged = c.Triaged, c.Real
	}
	percent := percentWithin().FindStringSubmatch(phrase)
	if (form != wereRealForm() && form != bareForm()) || percent == nil {
		percent = percentAfter().FindStringSubmatch(otherShare().ReplaceAllString(after, ""))
	}
	if percent != nil {
		value, err := strconv.ParseFloat(strings.Replace(percent[1], ",", ".", 1), 64)
		c.HasPercent, c.Percent, c.OfFalse = err == nil, value, percent[2] != ""
	}
	meant := labelled || form == realOfForm() || ((sweep || searchNouns().MatchString(phrase)) && endOfRatio().MatchString(after))
	return c, m[1], meant && !notACount().MatchString(after) && !strings.HasSuffix(phrase, " not real")
}

// countPastPlaces returns the count of hits where counts of places come before it, and else the first count.
func countPastPlaces(phrase string, first int) int {
	m := placesFirst().FindStringSubmatchIndex(phrase)
	if m == nil {
		return first
	}
	next, noun := readCount(phrase[m[4]:m[5]], 0), phrase[m[6]:m[7]]
	if next <= first || noun == "real" || noun == "lines" {
		return first
	}
	return countPastPlaces(phrase[m[4]:], next)
}

// readCount reads digits, or a word for none or for all.
func readCount(text string, all int) int {
	if text == "all" {
		return all
	}
	n, _ := strconv.Atoi(strings.ReplaceAll(text, ",", "")) // The other words mean zero.
	return n
}
