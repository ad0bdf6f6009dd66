package boundaries

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

func (s *search) guards(files []*source.File) {
	files = slices.DeleteFunc(slices.Clone(files), func(f *source.File) bool { return !s.Paths.IsSource(f.Path) })
	guardedElsewhere := sync.OnceValue(func() func(*source.Part) bool { return newGuards(files) })
	for _, file := range files {
		if file.Change == diff.Added || file.Change == diff.Removed || !mayUnguard(file) {
			continue
		}
		s.report.Hit(1)
		base, head, ok := s.BothSides(file)
		if !ok {
			continue
		}
		for _, pair := range survivors(source.Outline(file.Path, base), source.Outline(file.Path, head)) {
			had, wasOpen := protection(pair.before)
			has, isOpen := protection(pair.after)
			lost, opened := diff.Unmatched(had, has, itself), diff.Unmatched(isOpen, wasOpen, itself)
			opened = append(opened, pair.openedPaths()...)
			crossing := Crossing{Path: file.Path, Line: pair.after.Head.Number, Content: fmt.Sprint(pair.after.Key, lost, opened)}
			subject := "this file"
			if pair.after.Name != "" {
				subject = tell.Code(pair.after.Name)
			}
			switch {
			case len(opened) > 0:
				crossing.Message = fmt.Sprintf("This opens %s to callers who have not signed in, with %s.", subject, tell.List(opened))
				crossing.Undo = "Leave it guarded"
			case len(lost) > 0 && !pair.isGuardedAnew() && !guardedElsewhere()(pair.after):
				crossing.Message = fmt.Sprintf("This takes the guard %s off %s, and puts none in its place.", tell.List(lost), subject)
				crossing.Undo = "Put the guard back"
			case strings.HasSuffix(file.Path, "_controller.rb") && pair.isLeftOutOfFilters() && !pair.isGuardedAnew():
				crossing.Message = fmt.Sprintf("This leaves %s out of the `before_action` that guarded it.", subject)
				crossing.Undo = "Leave it guarded"
			default:
				continue
			}
			s.add(crossing)
		}
	}
}

func itself(text string) string { return text }

// mayUnguard spares most files the reading of both their sides.
func mayUnguard(file *source.File) bool {
	for line := range file.Changed() {
		text := strings.TrimSpace(line.Text)
		if !hasAny(strings.ToLower(text), guardHints) {
			continue
		}
		if opener().MatchString(text) || line.Removed() && (guardsIn(text) != nil || namedMiddleware().MatchString(text)) {
			return true
		}
	}
	return false
}

// survivor is a part that both sides have.
type survivor struct {
	before, after *source.Part
	// outerGained is whether something around it has a guard that it did not have.
	outerGained bool
}

// survivors pairs parts by name. One that was renamed is known by an annotation with a string, such as its route.
func survivors(base, head []*source.Part) []survivor {
	was, is := byKey(base), byKey(head)
	renamed := map[string]*source.Part{}
	for _, part := range head {
		for _, annotation := range part.Annotations {
			if was[part.Key] == nil && strings.Contains(annotation.Code, "/") && strings.Contains(annotation.Masked, `"`) {
				renamed[annotation.Code] = part
			}
		}
	}
	var pairs []survivor
	gained, turn := map[*source.Part]bool{}, map[string]int{}
	for _, before := range base {
		var after *source.Part
		// Among parts of one name, one that is gone would shift the others.
		if namesakes := is[before.Key]; len(namesakes) == len(was[before.Key]) {
			after = namesakes[turn[before.Key]]
			turn[before.Key]++
		}
		for _, annotation := range before.Annotations {
			if is[before.Key] == nil {
				after = cmp.Or(after, renamed[annotation.Code])
			}
		}
		if after == nil {
			continue
		}
		outer := gained[after.Parent]
		gained[after] = outer || gains(mayBeGuard, mayGuard(before), mayGuard(after))
		pairs = append(pairs, survivor{before, after, outer})
	}
	return pairs
}

func byKey(parts []*source.Part) map[string][]*source.Part {
	keyed := map[string][]*source.Part{}
	for _, part := range parts {
		keyed[part.Key] = append(keyed[part.Key], part)
	}
	return keyed
}

// isGuardedAnew reports whether something on, in or around the part may have taken over from a lost guard.
func (s survivor) isGuardedAnew() bool {
	inIt := func(part *source.Part) (places []source.CodeLine) {
		for _, child := range part.Children {
			places = append(places, mayGuard(child)...)
		}
		return places
	}
	return s.outerGained || gains(mayBeGuard, mayGuard(s.before), mayGuard(s.after)) ||
		gains(mayBeGuard, inIt(s.before), inIt(s.after)) || gains(checkLike().MatchString, s.before.Body, s.after.Body)
}

// gains reports whether some lines use a kind of name more often than they did.
func gains(is func(name string) bool, before, after []source.CodeLine) bool {
	names := func(lines []source.CodeLine) (all []string) {
		for _, line := range lines {
			all = append(all, source.Identifiers(line.Masked)...)
		}
		return all
	}
	return slices.ContainsFunc(diff.Unmatched(names(after), names(before), itself), is)
}

// newGuards returns what says whether an added line guards a part from afar: by wrapping it, or the whole application.
func newGuards(files []*source.File) func(*source.Part) bool {
	wrapped, global := map[string]bool{}, false
	for _, file := range files {
		isBase := hasAny(strings.ToLower(file.Path), []string{"application_controller", "base_controller"})
		trimmed := func(line diff.Line) string { return strings.TrimSpace(source.WithoutComment(file.Path, line.Text)) }
		for _, line := range diff.Unmatched(slices.Collect(file.Added()), slices.Collect(file.Removed()), trimmed) {
			code := trimmed(line)
			masked, _ := source.Masked(file.Path, code)
			global = global || globalGuard().MatchString(code) && !strings.Contains(code, "import ")
			if !hasAny(strings.ToLower(masked), guardHints) || guardsIn(masked) == nil {
				continue
			}
			global = global || isBase || strings.HasPrefix(masked, "app.use(")
			for _, call := range wrapping().FindAllStringSubmatch(masked, -1) {
				if guardName().MatchString(call[1]) {
					for _, name := range source.Identifiers(call[2]) {
						wrapped[name] = true
					}
				}
			}
		}
	}
	return func(part *source.Part) bool { return global || wrapped[part.Name] }
}
