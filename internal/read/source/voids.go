package source

import (
	"slices"
	"sort"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Way is how a test's assertions lost their force.
type Way uint8

// The ways.
const (
	Removed Way = iota
	CommentedOut
	Returns
	NeverRuns
	Constant
	Swallowed
)

// void is a stretch of a test in which nothing can fail it.
type void struct {
	from, to int
	way      Way
	cause    *statement
}

// statementsIn lists those that start between two offsets.
func (e *excerpt) statementsIn(from, to int) []*statement {
	var found []*statement
	for i := sort.Search(len(e.spans), func(i int) bool { return e.spans[i].from >= from }); i < len(e.spans) && e.spans[i].from < to; i++ {
		if s := e.spans[i].statement; s != nil && s.start == e.spans[i].from {
			found = append(found, s)
		}
	}
	return found
}

// limit is where a statement ends, with the block under it.
func (s *statement) limit() int { return max(s.end, s.blockEnd) }

func (e *excerpt) head(s *statement) string { return strings.TrimSpace(e.flat(s.start, s.end)) }

// markVoids gives each use the outermost void that holds it.
func (e *excerpt) markVoids(uses []use, from, to int) {
	var voids []void
	for _, s := range e.statementsIn(from, to) {
		if e.standsInBlock(s) {
			voids = append(voids, e.voidsBy(s, uses)...)
		}
	}
	for _, u := range uses {
		if s := e.statementAt(u.offset); u.role == asserts && e.isConstant(s) {
			voids = append(voids, void{s.start, s.end, Constant, s})
		}
	}
	slices.SortStableFunc(voids, func(a, b void) int { return a.from - b.from })
	for i := range uses {
		for len(voids) > 0 && voids[0].to <= uses[i].offset {
			voids = voids[1:]
		}
		if len(voids) > 0 && voids[0].from <= uses[i].offset {
			uses[i].void = &voids[0]
		}
	}
}

var (
	// jumpedTo and hoisted match a statement that can run although the one before it returned.
	jumpedTo    = lazy.Pattern(`^(?:case\b|default\b|\w+:$|#(?:else|elif|endif))`)
	hoisted     = lazy.Pattern(`^(?:(?:async )?(?:function|fn)\b|(?:static )?(?:async )?(?:void|Task) \w+\()`)
	handlerHead = lazy.Pattern(`^(?:catch|except|rescue)\b`)
	tryHead     = lazy.Pattern(`^(?:try|begin)\b|\bdo\b|^def `)
	rethrows    = lazy.Pattern(`onFailure[^}]*\b(?:throw|fail)\b`)
	passesOn    = lazy.Pattern(`\b(?:done|reject|next|callback)\(\w`)
)

// voidsBy returns what a statement makes void: the rest of its block, its own block, or the block that it handles.
func (e *excerpt) voidsBy(s *statement, uses []use) []void {
	head := e.head(s)
	switch holds, constant, conditional := e.conditionOf(s, head); {
	case conditional && constant && !holds && !strings.Contains(head, " else "):
		return []void{{s.start, s.limit(), NeverRuns, s}}
	case e.alwaysLeaves(s, head):
		return e.unreached(s)
	case e.muffles(s, head):
		return []void{{s.start, s.limit(), Swallowed, s}}
	case handlerHead().MatchString(head) && e.catches(s, e.lang.catchesAll, e.lang.catchesFailure):
		first := sort.Search(len(uses), func(i int) bool { return uses[i].offset >= s.start })
		for _, u := range uses[first:] {
			if u.offset >= s.limit() {
				break
			} else if u.role >= helps && !e.isConstant(e.statementAt(u.offset)) {
				return nil
			}
		}
		tried := s.previous
		for n := 0; tried != nil && n < maxNesting && handlerHead().MatchString(e.head(tried)); n++ {
			tried = tried.previous
		}
		if tried != nil && tryHead().MatchString(e.head(tried)) && !passesOn().MatchString(e.masked[s.start:min(s.limit(), s.start+maxShortLiteral)]) {
			return []void{{tried.start, s.limit(), Swallowed, s}}
		}
	}
	return nil
}

func (e *excerpt) muffles(s *statement, head string) bool {
	if e.lang.muffles == nil || !e.lang.muffles().MatchString(head) {
		return false
	}
	end := e.masked[max(s.start, s.end-maxShortLiteral):s.end]
	return (e.lang.muffledEnd == nil || e.lang.muffledEnd().MatchString(end)) && !rethrows().MatchString(end)
}

func (e *excerpt) conditionOf(s *statement, head string) (holds, constant, found bool) {
	if !strings.Contains(head, "if") && !strings.Contains(head, "unless") {
		return false, false, false
	}
	return e.condition(s.start, head)
}

func (e *excerpt) alwaysLeaves(s *statement, head string) bool {
	if holds, constant, conditional := e.conditionOf(s, head); conditional {
		return constant && holds && !strings.HasPrefix(head, "el") && e.exitInside(s) != ""
	}
	return e.lang.leaves().MatchString(head)
}

// unreached returns the statements after one that leaves, up to the next that does.
func (e *excerpt) unreached(exit *statement) (voids []void) {
	for s := exit.next; s != nil; s = s.next {
		head := e.head(s)
		if !e.lang.indented && jumpedTo().MatchString(head) {
			break
		}
		if !hoisted().MatchString(head) {
			voids = append(voids, void{s.start, s.limit(), Returns, exit})
		}
		if e.alwaysLeaves(s, head) {
			break
		}
	}
	return voids
}

// catches reports whether a statement is the head of one of some kinds of handler.
func (e *excerpt) catches(s *statement, kinds ...pattern) bool {
	head := strings.Join(strings.Fields(e.masked[s.start:min(s.end, s.start+maxShortLiteral)]), " ")
	head, _, _ = strings.Cut(head, "{")
	return slices.ContainsFunc(kinds, func(kind pattern) bool { return kind != nil && kind().MatchString(strings.TrimSpace(head)) })
}

var afterCondition = lazy.Pattern(`^(?:(?:\} ?)?(?:else |el)?if ?\(_*\) +|(?:el)?if [^:]*: ?|(?:if|unless) .* then )`)

// exitInside returns the statement by which an `if` leaves its function, if it does whenever its condition holds.
func (e *excerpt) exitInside(s *statement) string {
	head := e.head(s)
	if rest := afterCondition().ReplaceAllString(head, ""); e.lang.leaves().MatchString(rest) {
		return e.written(s.start+len(head)-len(rest), s.end)
	}
	for _, inner := range e.statementsIn(s.start+1, min(s.limit(), s.start+4*maxShortLiteral)) {
		if text := e.head(inner); inner.parent == s && e.lang.leaves().MatchString(text) && !conditionHead().MatchString(text) {
			return e.written(inner.start, inner.end)
		}
	}
	return ""
}
