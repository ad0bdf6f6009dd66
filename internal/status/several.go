package status

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/wiggum/wiggum/internal/render"
)

// Several is where several repositories stand, worst first.
type Several struct {
	Repos []Report `json:"repos"`
}

// OfSeveral gathers the reports of a survey.
func OfSeveral(all []Surveyed) Several {
	several := Several{Repos: []Report{}}
	for _, one := range all {
		several.Repos = append(several.Repos, one.Report)
	}
	return several
}

func worstFirst(a, b Report) int {
	return cmp.Or(a.worst()-b.worst(), len(b.Needs)-len(a.Needs), cmp.Compare(strings.ToLower(a.Repo), strings.ToLower(b.Repo)))
}

func (r Report) worst() int {
	worst := StaleSeam.Rank() + 1
	for _, need := range r.Needs {
		worst = min(worst, need.Kind.Rank())
	}
	return worst
}

// Unread is the report on a repository that could not be read.
func Unread(repo string, err error) Report {
	report := Report{Repo: repo, Error: err.Error(), System: unknown, Components: []Entry{}}
	report.need(Need{
		Kind: Unreadable, What: "It cannot be read: " + report.Error,
		Action: "Run " + report.command("doctor") + ".",
	})
	return report
}

// Err names each repository that could not be read whole.
func (s Several) Err() error {
	var errs []error
	for _, report := range s.Repos {
		if report.Error != "" {
			errs = append(errs, fmt.Errorf("%s: %s", report.Repo, report.Error))
		}
	}
	return errors.Join(errs...)
}

// String is two lines when nothing needs a person.
func (s Several) String() string {
	var out strings.Builder
	var calm []string
	for _, report := range s.Repos {
		if len(report.Needs) == 0 {
			calm = append(calm, render.Plain(report.Repo))
		} else {
			fmt.Fprintf(&out, "== %s\n%s\n\n", render.Plain(report.Repo), report)
		}
	}
	switch len(calm) {
	case len(s.Repos):
		return "Nothing needs you.\nRepositories: " + strings.Join(calm, ", ") + "."
	case 0:
		return strings.TrimSpace(out.String())
	}
	return out.String() + "Nothing needs you in " + strings.Join(calm, ", ") + "."
}
