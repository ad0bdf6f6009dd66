package setup

import (
	"embed"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/wiggum/wiggum/rules"
)

//go:embed templates
var templates embed.FS

// fill renders a file of templates/. Its delimiters keep clear of a workflow's own.
func fill[T any](name string, data T) (string, error) {
	parsed, err := template.New(name).Delims("<%", "%>").
		Funcs(template.FuncMap{"scalar": scalar, "flow": flowList, "codes": codes}).ParseFS(templates, "templates/"+name)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = parsed.Execute(&out, data)
	return out.String(), err
}

// scalar writes a YAML string, with quotes wherever YAML could read something else.
func scalar(text string) string {
	if regexp.MustCompile(`^[A-Za-z][\w./-]*$`).MatchString(text) && !regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`).MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// flowList writes a YAML list on one line.
func flowList(items []string) string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = scalar(item)
	}
	return "[" + strings.Join(written, ", ") + "]"
}

func codes(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = rules.Code(item)
	}
	return strings.Join(quoted, ", ")
}
