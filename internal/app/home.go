package app

import (
	"cmp"
	_ "embed"
	"html/template"
	"net/http"
	"strings"

	"github.com/wiggum/wiggum/internal/version"
)

//go:embed home.html
var homePage string

// home says what the server is. GitHub links it as the App's website, so it shows nobody's data.
func home() http.HandlerFunc {
	page := template.Must(template.New("").Parse(homePage))
	published, _, _ := strings.Cut(version.Action(), "@")
	manual := "https://github.com/" + cmp.Or(published, "wiggum/wiggum") + "#readme"
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = page.Execute(w, manual) // Only a visitor who has left makes it fail.
	}
}
