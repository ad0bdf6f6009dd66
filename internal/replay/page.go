package replay

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/render"
)

//go:embed page.html
var pageTemplate string

// Page returns the report as one HTML page that runs no script and loads nothing.
func (r Report) Page() ([]byte, error) {
	longest := 1
	for _, count := range r.Rules {
		longest = max(longest, count.Held+count.Noted)
	}
	page, err := template.New("page").Funcs(template.FuncMap{
		"caveat":  func() string { return caveat },
		"place":   place,
		"visible": render.Plain,
		"share":   func(n int) int { return (n*100 + longest - 1) / longest },
		// Every second part of a message is code.
		"parts":  func(message string) []string { return strings.Split(render.Plain(message), "`") },
		"isCode": func(part int) bool { return part%2 == 1 },
		"oldestFirst": func(pulls []Pull) []Pull {
			pulls = slices.Clone(pulls)
			slices.Reverse(pulls)
			return pulls
		},
	}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, r)
	return out.Bytes(), err
}
