// Package page writes the owner's page: what needs them, how each component stands, and the report's
// figures. It is one file that runs no script and loads nothing.
package page

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/status"
)

//go:embed page.html
var source string

type view struct {
	Headline, Subject, Moment string

	Needs   []need
	Groups  []group
	Figures *figures
}

type need struct {
	status.Need
	Place, URL string
	Urgent     bool
}

// Write draws what a survey found. Its links lead to the GitHub at the address web.
func Write(survey status.Survey, all []status.Surveyed, web string) ([]byte, error) {
	v := view{Subject: cmp.Or(all[0].Report.Repo, "A folder's state"), Moment: render.Moment(survey.Now)}
	if len(all) > 1 {
		v.Subject = fmt.Sprintf("%d repositories", len(all))
	}
	if slices.ContainsFunc(all, func(one status.Surveyed) bool { return one.Step != nil }) {
		v.Figures = figuresOf(survey, all)
		v.Headline = fmt.Sprintf("%d of %d merged unread", v.Figures.MergedUnread, v.Figures.Merged)
	}
	if survey.Status {
		for _, one := range all {
			at := place{web, one.Report.Repo}
			v.Needs, v.Groups = append(v.Needs, needsOf(one.Report, at)...), append(v.Groups, groupOf(survey, one, at))
		}
		slices.SortStableFunc(v.Needs, func(a, b need) int { return a.Kind.Rank() - b.Kind.Rank() })
		v.Headline = headline(len(v.Needs))
	}
	page, err := template.New("page").Funcs(template.FuncMap{"plain": render.Plain, "spans": render.Spans}).Parse(source)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, v)
	return out.Bytes(), err
}

func headline(needs int) string {
	switch needs {
	case 0:
		return "Nothing needs you"
	case 1:
		return "One thing needs you"
	}
	return fmt.Sprintf("%d things need you", needs)
}

func needsOf(report status.Report, at place) []need {
	var needs []need
	for _, n := range report.Needs {
		name := report.Repo
		if n.Pull != 0 {
			number := fmt.Sprintf("#%d", n.Pull)
			name, n.What = name+number, "It"+strings.TrimPrefix(n.What, number)
		}
		needs = append(needs, need{Need: n, Place: name, URL: at.url(n.Pull), Urgent: n.Kind.StopsEverything()})
	}
	return needs
}

// place is a repository on some GitHub, or with no name a folder.
type place struct{ web, repo string }

// url is the address of a pull request or, for zero, of the repository.
func (p place) url(pull int) string {
	switch {
	case p.repo == "":
		return ""
	case pull == 0:
		return p.web + "/" + p.repo
	}
	return fmt.Sprintf("%s/%s/pull/%d", p.web, p.repo, pull)
}
