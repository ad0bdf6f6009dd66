package settings

import (
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
)

// entry is one value in a file of settings. Each item of a list is an entry of its own.
type entry struct {
	key   string // the names that lead to it, in lower case, parted by dots
	value string
	line  int
}

// maxKey is how much of the end of a key is kept, so that deep nesting costs no more than its length.
const maxKey = 200

func joinKey(outer, name string) string {
	key := strings.Trim(outer+"."+strings.ToLower(strings.Trim(name, ".")), ".")
	return key[max(0, len(key)-maxKey):]
}

// entriesOf reads a file in whichever format its name shows.
func entriesOf(file, text string) ([]entry, error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	switch path.Ext(file) {
	case ".toml":
		return sectionEntries(text, true), nil
	case ".ini", ".cfg", ".coveragerc", ".properties":
		return sectionEntries(text, false), nil
	case ".yml", ".yaml":
		return yamlEntries(text)
	case ".xml", ".csproj", ".props", ".runsettings":
		return xmlEntries(text)
	case ".rspec", ".opts", ".config":
		return lineEntries(text), nil
	case ".simplecov", "", ".rake":
		return codeEntries("settings.rb", text), nil
	case ".py", ".rb":
		return codeEntries(file, text), nil
	}
	return codeEntries("settings.js", text), nil // JSON and Gradle's languages read alike.
}

func lineEntries(text string) (entries []entry) {
	for i, line := range strings.Split(text, "\n") {
		entries = append(entries, entry{"", source.WithoutComment("arguments.sh", line), i + 1})
	}
	return entries
}

var (
	sectionHead = lazy.Pattern(`^\s*\[+([^\[\],=]+)\]+\s*$`)
	sectionKey  = lazy.Pattern(`^(\s*)([\w."-]+)\s*[=:]\s*(.*)`)
	quotedItem  = lazy.Pattern(`"((?:[^"\\]|\\.)*)"|'([^']*)'`)
)

// sectionEntries reads INI and, with quoted values, TOML. A parser of TOML would not give the lines.
func sectionEntries(text string, quoted bool) []entry {
	var entries []entry
	section, key, inLongText := "", "", false
	for i, line := range strings.Split(text, "\n") {
		if line = source.WithoutComment("settings.toml", line); strings.HasPrefix(strings.TrimSpace(line), ";") {
			continue
		}
		if head := sectionHead().FindStringSubmatch(line); head != nil && !inLongText {
			section, key = joinKey("", head[1]), ""
			continue
		}
		if pair := sectionKey().FindStringSubmatch(line); pair != nil && !inLongText && (quoted || pair[1] == "" || key == "") {
			key, line = joinKey(section, strings.Trim(pair[2], `"`)), pair[3]
		}
		marks := strings.Count(line, `"""`) + strings.Count(line, `'''`)
		items := quotedItem().FindAllStringSubmatch(line, -1)
		if !quoted || inLongText || marks > 0 || items == nil {
			items = [][]string{{"", "", strings.NewReplacer(`"""`, "", `'''`, "").Replace(line)}}
		}
		inLongText = inLongText != (marks%2 == 1)
		for _, item := range items {
			if value := strings.TrimSpace(strings.ReplaceAll(item[1], `\"`, `"`) + item[2]); strings.Trim(value, `[],\`) != "" {
				entries = append(entries, entry{key, strings.TrimSuffix(value, ` \`), i + 1})
			}
		}
	}
	return entries
}

func yamlEntries(text string) ([]entry, error) {
	var entries []entry
	var visit func(node *yaml.Node, key string)
	visit = func(node *yaml.Node, key string) {
		if node.Kind == yaml.ScalarNode {
			entries = append(entries, entry{key, node.Value, node.Line})
		}
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode {
				visit(child, key)
			} else if i%2 == 1 {
				visit(child, joinKey(key, node.Content[i-1].Value))
			}
		}
	}
	var root yaml.Node
	err := yaml.Unmarshal([]byte(text), &root)
	visit(&root, "")
	return entries, err
}

// xmlEntries names a Maven plugin by its artifact, and marks what MSBuild sets only under a condition.
func xmlEntries(text string) ([]entry, error) {
	var entries []entry
	decoder, keys := xml.NewDecoder(strings.NewReader(text)), []string{""}
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, err
		}
		line, _ := decoder.InputPos()
		key := keys[len(keys)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if slices.ContainsFunc(token.Attr, func(a xml.Attr) bool { return a.Name.Local == "Condition" }) {
				key = joinKey(key, "if")
			}
			keys = append(keys, joinKey(key, token.Name.Local))
			for _, attribute := range token.Attr {
				entries = append(entries, entry{joinKey(keys[len(keys)-1], attribute.Name.Local), attribute.Value, line})
			}
		case xml.EndElement:
			keys = keys[:len(keys)-1]
		case xml.CharData:
			if value := strings.TrimSpace(string(token)); strings.HasSuffix(key, "plugin.artifactid") && value != "" {
				keys[len(keys)-2] = joinKey(keys[len(keys)-2], value)
			} else if value != "" {
				entries = append(entries, entry{key, value, line})
			}
		}
	}
}

var (
	codeToken   = lazy.Pattern(`"_*"|-?\d[\d.]*|\B:\w+|[\w$.]+|[(){}\[\],;\n]`)
	codeLiteral = lazy.Pattern(`^([-\d":]|[tT]rue$|false$|False$)`)
	lastIf      = lazy.Pattern(`\S (if|unless) `)
)

// codeEntries reads settings that are a program. A literal's key is the words before it in its statement,
// after those before each bracket that it stands in. So one that depends on something has that in its key.
func codeEntries(file, text string) []entry {
	type level struct{ outer, key, lastText string }
	var entries []entry
	masked, stack, line := source.Mask(file, text), []level{{}}, 1
	for _, at := range codeToken().FindAllStringIndex(masked, -1) {
		token, written, top := masked[at[0]:at[1]], text[at[0]:at[1]], &stack[len(stack)-1]
		after := masked[at[1]:min(len(masked), at[1]+maxKey)]
		switch {
		case token == "\n":
			if before := strings.TrimRight(masked[max(0, at[0]-maxKey):at[0]], " "); !strings.HasSuffix(before, ":") && !strings.HasSuffix(before, "=") {
				top.key = top.outer
			}
			rest, _, _ := strings.Cut(after, "\n")
			if lastIf().MatchString(rest) || (len(stack) == 1 && path.Ext(file) == ".py" && strings.HasPrefix(rest, " ")) {
				top.key = joinKey(top.key, "if")
			}
		case token == "," || token == ";":
			top.key = top.outer
		case token == "(" || token == "[" || token == "{":
			stack = append(stack, level{outer: top.key, key: top.key})
		case token == ")" || token == "]" || token == "}":
			if len(stack) > 1 {
				stack = stack[:len(stack)-1]
				outer := &stack[len(stack)-1]
				outer.key = joinKey(outer.key, top.lastText) // as in tasks.named("test") { … }
			}
		case !codeLiteral().MatchString(token), token[0] == '"' && strings.HasPrefix(strings.TrimSpace(after), ":") && top.key == top.outer:
			top.key = joinKey(top.key, strings.Trim(written, `"'`))
		default:
			top.lastText = strings.Trim(written, "\"'`:")
			entries = append(entries, entry{top.key, top.lastText, line})
		}
		line += strings.Count(written, "\n")
	}
	return entries
}
