package quarantine

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/script"
	"github.com/wiggum/wiggum/internal/read/settings"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// selections is what the runners' settings limited before the change, and what they limit after it.
type selections struct {
	before map[settingsGroup]script.Selection
	// known holds what any run excluded before, since a setting may move to another folder or come from a command.
	known map[string]bool
	// own and after are by file and group.
	own, after []map[string]script.Selection
}

type settingsGroup struct{ folder, name string }

func (o *outside) readSelections(tasks []*task) selections {
	s := selections{before: map[settingsGroup]script.Selection{}, known: map[string]bool{}, after: make([]map[string]script.Selection, len(o.files))}
	s.own = slices.Clone(s.after)
	know := func(limits script.Selection) {
		for _, l := range limits.With(script.Excludes) {
			s.known[l.Subject()] = true
		}
	}
	for _, t := range tasks {
		for _, gone := range t.gone {
			know(gone.selection)
		}
	}
	for i, f := range o.files {
		if !f.Touches(settings.HoldsRunnerSettings) {
			continue
		}
		before, baseErr := settings.Selections(f.BasePath(), f.base)
		after, headErr := settings.Selections(f.Path, f.head)
		if err := cmp.Or(headErr, baseErr); err != nil {
			o.unreadable(f, err)
			continue
		}
		for name, limits := range before {
			group := settingsGroup{path.Dir(f.Path), name}
			s.before[group] = append(s.before[group], limits...)
			know(limits)
		}
		for _, limits := range after {
			o.name(limits)
		}
		s.own[i], s.after[i] = before, after
	}
	return s
}

// checkSelections reports the settings that newly take tests out of every run.
func (o *outside) checkSelections(s selections) {
	for i, f := range o.files {
		for _, name := range slices.Sorted(maps.Keys(s.after[i])) {
			before := s.own[i][name]
			if len(before) == 0 { // It may have moved here from a file beside this one.
				before = s.before[settingsGroup{path.Dir(f.Path), name}]
			}
			limits := slices.DeleteFunc(o.unexplained(s.after[i][name].Narrowings(before), before), func(l script.Limit) bool {
				switch l.Effect {
				case script.Excludes:
					return s.known[l.Subject()]
				case script.Targets: // Where none was set, a pattern may only spell out where the tests are.
					return len(before.With(script.Targets)) == 0 && !l.IsOneFile()
				case script.Picks, script.Stops, script.Forgives:
				}
				return false
			})
			o.report.Hit(len(limits))
			if len(limits) > 0 && !o.startsARun(f) {
				content, finding := sayLimits(limits, "the run that this file sets up")
				finding.Path = f.Path
				o.report.Block(content, finding)
			}
		}
	}
}

// startsARun reports whether a file of settings is new and has no old run to limit: it is no runner's default
// one, or it comes with a project of its own.
func (o *outside) startsARun(f runFile) bool {
	if f.Change != diff.Added {
		return false
	}
	return !settings.IsFoundByDefault(f.Path) || (path.Dir(f.Path) != "." && !o.Paths.IsTest(f.Path) && o.addedUnder[path.Dir(f.Path)] > 1)
}

type threshold struct {
	settings.Threshold
	path string
}

// checkThresholds reports a demand for coverage that is lowered or removed.
func (o *outside) checkThresholds() {
	var before, after []threshold
	for _, f := range o.files {
		if f.Change == diff.Removed && path.Dir(f.Path) != "." && o.removedUnder[path.Dir(f.Path)] > 1 {
			continue // Its project went with it.
		}
		was, baseErr := settings.Thresholds(f.BasePath(), f.base)
		is, headErr := settings.Thresholds(f.Path, f.head)
		if err := cmp.Or(headErr, baseErr); err != nil {
			if !settings.HoldsRunnerSettings(f.Path) {
				o.unreadable(f, err)
			}
			continue
		}
		for _, t := range was {
			before = append(before, threshold{t, f.Path})
		}
		for _, t := range is {
			after = append(after, threshold{t, f.Path})
		}
	}
	unchanged := func(t threshold) threshold { t.Line = 0; return t }
	gone, fresh := diff.Unmatched(before, after, unchanged), diff.Unmatched(after, before, unchanged)
	// A threshold goes on under its own key or, if it moved, as the highest new one of its measure.
	type place struct{ path, key string }
	inPlace, moved := map[place][]threshold{}, map[string]threshold{}
	for _, t := range fresh {
		inPlace[place{t.path, t.Key}] = append(inPlace[place{t.path, t.Key}], t)
	}
	for _, t := range diff.Unmatched(fresh, gone, func(t threshold) place { return place{t.path, t.Key} }) {
		if best, ok := moved[t.Measure]; !ok || t.Percent > best.Percent {
			moved[t.Measure] = t
		}
	}
	for _, was := range gone {
		is, stays := moved[was.Measure]
		if here := (place{was.path, was.Key}); len(inPlace[here]) > 0 {
			is, stays, inPlace[here] = inPlace[here][0], true, inPlace[here][1:]
		}
		o.report.Hit(1)
		finding := tell.Finding{Path: was.path, Fix: "Put " + tell.Code(was.Name) + " back at " + percent(was) + ", and add the tests that reach it."}
		switch subject := "The coverage threshold " + tell.Code(was.Name); {
		case stays && is.Percent < was.Percent:
			finding.Path, finding.Line, finding.Message = is.path, is.Line, subject+" is lowered from "+percent(was)+" to "+percent(is)+"."
		case !stays && was.Percent != 0:
			finding.Message = subject + ", which was " + percent(was) + ", is removed."
		default:
			continue
		}
		o.report.Block(was.Key+finding.Message, finding)
	}
}

func percent(t threshold) string {
	const digits = 6
	return strconv.FormatFloat(t.Percent, 'g', digits, 64) + "%"
}
