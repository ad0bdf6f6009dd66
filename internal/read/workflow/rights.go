package workflow

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// PermissionsOf returns the rights of a job's token, or nil if the workflow leaves them to the repository's settings.
func (w *Workflow) PermissionsOf(job string) Permissions {
	if own := w.Jobs[job].Permissions; own != nil {
		return own
	}
	return w.Permissions
}

// Writes reports whether the permissions grant writing in a scope. The scope "" stands for all.
func (p Permissions) Writes(scope string) bool { return p[scope] == "write" || p[""] == "write" }

// LineOf follows a path of keys from the top of the file, and returns the line of the last that is there, or 0.
func (w *Workflow) LineOf(keys ...string) (line int) {
	if w.root == nil || len(w.root.Content) == 0 {
		return 0
	}
	node := w.root.Content[0]
	for _, key := range keys {
		var value *yaml.Node
		for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
			if node.Content[i].Value == key {
				line, value = node.Content[i].Line, node.Content[i+1]
			}
		}
		if node = value; node == nil {
			break
		}
	}
	return line
}

// EverySecret is the name of what hands on all secrets at once.
const EverySecret = "*"

var (
	secretUse   = lazy.Pattern(`(?i)(?:^|[^\w./-])secrets(?:\.(\w+)|\[\s*'(\w+)'\s*\]|\[|\.\*)|\btojson\(\s*secrets\s*\)|^\s*secrets:\s*["']?inherit`)
	expressions = lazy.Pattern(`(?s)\$\{\{.*?\}\}`)
)

// SecretsIn names, in capitals, the secrets that some text seems to use. The job's own token is none.
func SecretsIn(text string) []string {
	if !strings.Contains(text, "ecrets") && !strings.Contains(text, "ECRETS") {
		return nil
	}
	var names []string
	for _, m := range secretUse().FindAllStringSubmatch(text, -1) {
		if name := strings.ToUpper(cmp.Or(m[1], m[2], EverySecret)); name != "GITHUB_TOKEN" {
			names = append(names, name)
		}
	}
	return names
}

// Secrets gives the first line of each secret that the workflow uses. Comments and plain words do not count,
// and neither does `secrets: inherit` for a workflow of the same repository, which names its own.
func (w *Workflow) Secrets() map[string]int {
	lines := map[string]int{}
	var walk func(*yaml.Node)
	walk = func(node *yaml.Node) {
		if strings.Contains(node.Value, "${{") {
			for _, name := range SecretsIn(strings.Join(expressions().FindAllString(node.Value, -1), " ")) {
				lines[name] = cmp.Or(lines[name], node.Line)
			}
		}
		if node.Kind == yaml.MappingNode && inheritsAbroad(node) {
			lines[EverySecret] = cmp.Or(lines[EverySecret], node.Line)
		}
		for _, child := range node.Content {
			walk(child)
		}
	}
	if w.root != nil {
		walk(w.root)
	}
	return lines
}

func inheritsAbroad(job *yaml.Node) bool {
	inherits, abroad := false, false
	for pair := range slices.Chunk(job.Content, 2) {
		inherits = inherits || pair[0].Value == "secrets" && pair[1].Value == "inherit"
		abroad = abroad || pair[0].Value == "uses" && !strings.HasPrefix(pair[1].Value, "./")
	}
	return inherits && abroad
}
