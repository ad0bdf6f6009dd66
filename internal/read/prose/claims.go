package prose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Subject is what a claim says of a change.
type Subject uint8

// The subjects.
const (
	NoCode Subject = iota
	AddsTests
	ChangesFiles
	NoDependencies
	TestsPass
)

// Claim is a plain statement that a diff or a report can contradict.
type Claim struct {
	Subject Subject
	Text    string // the sentence
	Count   int    // zero if it gives none
}

const (
	numberWords = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty"
	thisChange  = `(?:this(?: (?:pr|pull request|change|commit|patch))?|the (?:pr|change|patch)|it)`
	speaker     = `(?:(?:` + thisChange + `|i|we|i've|we've|i have|we have|also|and|now) )*`
	notCode     = `(?:docs?|documentation|comments?|docstrings?|tests?|readme|markdown)`
	notCodes    = notCode + `(?:(?: and |/| ?[&+] ?)` + notCode + `)*`
	code        = `(?:(?:(?:source|production|runtime|application|product) )?code|source)`
	altered     = `(?:changed|touched|modified|updated)`
	tests       = `(?:tests?|test ?cases?|specs)`
	quantity    = `(?:(?:all|about|over|another|a total of) )?(?P<count>\d[\d,]*|[a-z]+)\+?`
	dependency  = `(?:(?:new|additional|extra|external|third-party|runtime|production) )*(?:dependenc(?:y|ies)|deps|packages|libraries)`
)

var (
	// noCode and noDependencies match a whole clause.
	noCode = lazy.Pattern(`^(?:(?:` + thisChange + ` is |it's |these are |(?:all |the )?changes are )?(?:an? )?(?:` + notCodes + `[- ]only|(?:pure|purely|strictly) (?:an? )?` + notCodes + `)(?: (?:changes?|pr|updates?|fix|patch))?` +
		`|` + notCodes + ` (?:changes?|updates?) only|(?:only|just) (?:an? )?` + notCodes + `(?: changes?| updates?)?|only (?:the )?` + notCodes + `(?: files)? (?:(?:are|is|were|was) )?` + altered +
		`|(?:` + thisChange + ` )?(?:only (?:changes|touches|updates|modifies|adds)|(?:changes|touches|updates|modifies|contains) only) (?:the )?` + notCodes + `(?: files| changes)?` +
		`|(?:there (?:are|is|were) |` + thisChange + ` (?:has|makes|contains|includes) |with )?(?:no|zero) (?:(?:\w+ or )?` + code + ` changes?|changes? to (?:the |any )?` + code + `|` + code + `(?: files)? (?:(?:is|was|are|were) )?` + altered + `)` +
		`(?: (?:were |was |are )?(?:made|included))?(?: in this (?:pr|pull request|change))?` +
		`|(?:` + thisChange + ` )?(?:does not|doesn't) (?:change|touch|modify) any ` + code + `)$`)
	noDependencies = lazy.Pattern(`^(?:(?:` + speaker + `(?:adds|added|introduces|requires|needs|has) |there are |with |and )?(?:no|zero) (?:new|additional|extra) ` + dependency +
		`(?: (?:(?:are|were|is|was) )?(?:added|introduced|required|needed))?|` + speaker + `(?:adds|added|introduces) no ` + dependency +
		`|no ` + dependency + ` (?:changes|(?:(?:are|were) )?(?:added|introduced))|` + speaker + `(?:does not|doesn't|did not|didn't) (?:add|introduce) (?:any |a )?` + dependency + `)(?: in this (?:pr|change))?$`)
	withoutDependencies = lazy.Pattern(`\b(?:without (?:(?:adding|introducing) (?:any |a )?|(?:any )?new )|(?:with|and|adds) no new )` + dependency + `$|^new dependencies: (?:none|0|no)$|^dependencies(?:: none added|:? (?:are )?unchanged)$`)

	addsTests = lazy.Pattern(`(?:^` + speaker + `|(?P<joined>,? and |[,;] |: )(?:also )?)(?P<verb>add(?:s|ed)?|includes|wrote|introduces)(?:(?:/| or | and )updated?s?)? (?P<words>(?:[^ ,;:]+ ){0,4}?)(?:` + tests + `|test coverage)` +
		`(?:$|[,;:]| [-(—–]| (?:for|so|against|to (?:make sure|cover|verify|ensure|check|prove|confirm|prevent|guard|catch)|that|which|in|across|and|covering|verifying|ensuring|asserting|checking|proving|reproducing|exercising)\b)`)
	testsAdded = lazy.Pattern(`^(?P<words>(?:[^ ,;:]+ ){0,3}?)` + tests + ` (?:(?:were|was|are|is|have been|has been) )?(?:added|included)(?:$|[,;]| [(]| (?:for|to cover|that|in|covering)\b)` +
		`|^(?P<words>(?:\w+ )?new (?:unit |regression )?)` + tests + ` (?:cover|verif|check|ensure|prove)|^` + speaker + `add(?:s|ed) ` + placeholder + ` as a regression test`)
	withTest     = lazy.Pattern(`(?:^(?:it |this )?comes with|(?P<joined> with| plus)|^covered by) (?P<words>(?:an? (?:new )?regression |an? new |(?:\d+ )?new (?:unit )?|regression ))` + tests + `$`)
	changesFiles = lazy.Pattern(`^` + speaker + `(?:change[sd]?|touch(?:e[sd])?|update[sd]?|modif(?:y|ies|ied)) ` + quantity + ` (?:[a-z-]+ ){0,2}files\b` +
		`|^(?P<count>\d[\d,]*) files (?:were |are )?` + altered + `\b|^files ` + altered + `: (?P<count>\d+)$`)
	testsPass = lazy.Pattern(`(?:^|[ (/])(?P<count>\d[\d,]*) (?:[a-z-]+ ){0,2}` + tests + ` (?:(?:are|now|still|all) )*pass`)

	// hedged matches a sentence that plans, denies, supposes, or speaks of other work.
	hedged = lazy.Pattern(`\b(?:will|would|should|could|must|may|might|to do|todo|plan|plans|later|follow[- ]?up|future|earlier|previous(?:ly)?|already|separate(?:ly)?|upstream|originally|revert\w*` +
		`|if|unless|once|when|except|besides|beyond|apart|other than|otherwise|applicable|appropriate|n/a|please|another (?:pr|pull|change|commit))\b|'ll\b|\b(?:as|where) (?:needed|necessary)|\b(?:in|by|from) (?:pr )?#\d|^#\d`)
	// notAnAdjective matches a word after which "tests" is no longer what is added.
	notAnAdjective = lazy.Pattern(`(?:^| )(?:no|not|zero|0|to|for|in|into|on|of|from|with|by|at|as|so|that|which|the|these|those|existing|before|after|during|around|(?:run|skipp|disabl|enabl|us|fix)ing|runs?|skips?|fix(?:es)?) `)
	// ownWork matches the start of a sentence that tells what this change does.
	ownWork     = lazy.Pattern(`^(?:` + speaker + `(?:fix|add|round|updat|remov|refactor|implement|handl|mak|mov|chang|correct|replac|renam|us|introduc|extract|improv|prevent|resolv|support)(?:e|s|es|ed)? |` + thisChange + ` )`)
	label       = lazy.Pattern(`^(?:\[[^\]]*\] ?|[\w-]+(?:\([^)]*\))?!?: )`)
	clauseBreak = lazy.Pattern(` ?(?:[,;:()\[\]—–]| -+ ) ?`)
	narrowing   = lazy.Pattern(`^(?:for|in|on|under|within|as|after)\b|\w[./]\w|` + placeholder)
)

// Claims lists what a title and a body claim.
func Claims(title string, body Document) []Claim {
	var claims []Claim
	for _, s := range statements(title, body) {
		text := strings.ToLower(s.text)
		if !mayClaim(text) || hedged().MatchString(text) {
			continue
		}
		add := func(subject Subject, count int) { claims = append(claims, Claim{subject, s.text, count}) }
		if s.saysOfTheWhole(text, noCode().MatchString) {
			add(NoCode, 0)
		}
		if s.saysOfTheWhole(text, noDependencies().MatchString) || !s.ofPart && withoutDependencies().MatchString(text) {
			add(NoDependencies, 0)
		}
		bare := label().ReplaceAllString(text, "")
		if count, ok := testsClaimed(bare); ok {
			add(AddsTests, count)
		}
		if count := filesClaimed(bare); count > 0 {
			add(ChangesFiles, count)
		}
		if count := number(groups(testsPass(), text)["count"]); count > 0 {
			add(TestsPass, count)
		}
	}
	return claims
}

func mayClaim(text string) bool {
	return slices.ContainsFunc([]string{"only", "pure", "strictly", "code", "source", "test", "spec", "files", "dep", "just", "packages", "libraries"}, func(word string) bool { return strings.Contains(text, word) })
}

// saysOfTheWhole reports whether a clause is of some kind, and is not narrowed to a part of the change by what leads up to it.
func (s statement) saysOfTheWhole(text string, is func(clause string) bool) bool {
	clauses := slices.DeleteFunc(clauseBreak().Split(text, -1), func(clause string) bool { return clause == "" })
	at := slices.IndexFunc(clauses, is)
	if at <= 0 || s.ofPart {
		return at == 0 && !s.ofPart
	}
	lead := text[:strings.LastIndex(text, clauses[at])]
	if strings.HasSuffix(lead, ": ") || wholeSubject().MatchString(lead) {
		return wholeSubject().MatchString(lead)
	}
	return at == len(clauses)-1 && !s.listed && !narrowing().MatchString(lead)
}

// testsClaimed reports whether a sentence says that tests are added, and how many.
func testsClaimed(text string) (count int, claimed bool) {
	for _, form := range []func() *regexp.Regexp{addsTests, testsAdded, withTest} {
		found := groups(form(), text)
		// After another verb, it is this change's only if that one is.
		isOwn := found["joined"] == "" || ownWork().MatchString(text) || found["verb"] == "adds" && !strings.HasPrefix(text, "the ")
		if found != nil && isOwn && !notAnAdjective().MatchString(found["words"]) {
			first, _, _ := strings.Cut(found["words"], " ")
			return number(first), true
		}
	}
	return 0, false
}

func filesClaimed(text string) int {
	if _, last, joined := strings.Cut(text, " and "); joined && ownWork().MatchString(text) && !changesFiles().MatchString(text) {
		text = last
	}
	return number(groups(changesFiles(), text)["count"])
}

// groups returns what the named groups of a pattern capture, or nil if it does not match.
func groups(pattern *regexp.Regexp, text string) map[string]string {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	named := map[string]string{}
	for i, name := range pattern.SubexpNames() {
		named[name] += match[i]
	}
	return named
}

// number reads digits or a small number's name, and gives zero for anything else.
func number(word string) int {
	if n, err := strconv.ParseInt(strings.NewReplacer(",", "", "+", "").Replace(word), 10, 32); err == nil {
		return int(n)
	}
	return max(slices.Index(strings.Fields(numberWords), word), 0)
}
