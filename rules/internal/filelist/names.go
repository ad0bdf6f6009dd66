package filelist

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
)

// pathIndex finds changed paths by any way of writing them, without a search.
type pathIndex struct {
	all      []string
	exact    map[string]string   // all keys are composed, and all values as git has them
	byEnding map[string][]string // "b/c.go" and "c.go" for a/b/c.go
	byFolder map[string][]string // "a" and "a/b" for a/b/c.go
}

func indexPaths(files []*source.File) pathIndex {
	index := pathIndex{exact: map[string]string{}, byEnding: map[string][]string{}, byFolder: map[string][]string{}}
	for _, f := range files {
		for _, name := range f.Paths() {
			index.all = append(index.all, name)
			key := composed(name)
			index.exact[key] = name
			for ending := range endings(key) {
				index.byEnding[ending] = append(index.byEnding[ending], name)
			}
			for i, c := range key {
				if c == '/' {
					index.byFolder[key[:i]] = append(index.byFolder[key[:i]], name)
				}
			}
		}
	}
	return index
}

// endings yields a path, and then what is left as each leading folder is dropped.
func endings(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for more := true; more && yield(name); {
			_, name, more = strings.Cut(name, "/")
		}
	}
}

// mentions is the names and words of a title and body.
type mentions struct {
	text  string          // in lower case
	paths map[string]bool // changed paths that are written out; such a mention names no other file
	terms map[string]bool // file names as written, and in lower case
	words map[string]bool // by their roots
}

var (
	// boilerplate matches what any description may say: a tool's signature, or the words "pull request".
	boilerplate = lazy.Pattern(`(?im)^(?:co-authored-by|signed-off-by):.*$|\bgenerated (?:with|by) claude code\b|\bpull requests?\b`)
	agentAdvice = lazy.Pattern(`\b(?:agents?|ai|assistant|claude|copilot|cursor|gemini)(?:['’]s?)?[ -](?:\w+ )?(?:instructions?|guidance|guidelines|guide|rules|docs|documentation)\b`)
)

func readMentions(text string, index pathIndex) *mentions {
	text = strings.ReplaceAll(boilerplate().ReplaceAllString(composed(text), ""), `\`, "/")
	m := &mentions{text: strings.ToLower(text), paths: map[string]bool{}, terms: map[string]bool{}, words: map[string]bool{}}
	for token := range strings.FieldsFuncSeq(spacedOut(text), func(c rune) bool { return !source.IsWordRune(c) && !strings.ContainsRune("-./*", c) }) {
		token = strings.TrimPrefix(strings.TrimLeft(strings.TrimRight(token, ".-"), "-"), "./")
		if bare := strings.Trim(token, "*_"); index.exact[bare] != "" || !strings.Contains(token, "/") && strings.HasPrefix(token, "*") {
			token = strings.TrimRight(bare, ".")
		}
		switch slashed := strings.Contains(token, "/"); {
		case index.exact[token] != "" && (slashed || strings.Contains(token, ".")):
			m.paths[token], m.terms[strings.ToLower(token)] = true, true
		case slashed && (strings.HasSuffix(token, "/") || strings.Contains(token, "/*") || index.byFolder[token] != nil):
		default:
			m.learn(token, index)
		}
	}
	return m
}

func (m *mentions) learn(token string, index pathIndex) {
	if dir, name := path.Split(token); index.byFolder[strings.TrimSuffix(dir, "/")] != nil {
		token = name
	}
	name := path.Base(token)
	m.terms[name], m.terms[strings.ToLower(name)] = true, true
	// A word counts whole and in its parts, so that "OAuth" names both oauth.go and o_auth.go.
	for word := range strings.FieldsFuncSeq(token, func(c rune) bool { return !source.IsWordRune(c) || c == '_' }) {
		m.words[wordRoot(word)] = true
	}
	for _, word := range splitWords(token) {
		m.words[wordRoot(word)] = true
	}
}

// names reports whether a file is named: by its path, its file name, its stem, or all the words of its stem.
func (m *mentions) names(file string) bool {
	if m.spells(file) {
		return true
	}
	name := source.Stem(composed(file))
	// A number or date in front only puts files in order.
	words := slices.DeleteFunc(splitWords(strings.TrimLeft(name, "0123456789-_")), isFiller)
	return m.words[wordRoot(name)] || (len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !m.says(word) }))
}

func (m *mentions) says(word string) bool {
	return m.words[wordRoot(word)] || (strings.ContainsFunc(word, isUnspaced) && strings.Contains(m.text, word))
}

// spells reports whether a file's path or name is written out.
func (m *mentions) spells(file string) bool {
	file = composed(file)
	name := strings.ToLower(path.Base(file))
	if m.paths[file] || m.terms[name] {
		return true
	}
	odd := strings.ContainsFunc(name, func(c rune) bool { return !isSpacedWord(c) && c != '-' && c != '.' })
	return odd && containsWord(m.text, name)
}

// namesInstruction is names for a file such as CLAUDE.md, whose stem is in every other description.
func (m *mentions) namesInstruction(file string) bool {
	switch name := source.Stem(file); strings.ToLower(name) {
	case "agents", "claude", "claude.local", "gemini", "copilot-instructions", "cursorrules":
		return m.spells(file) || m.terms[strings.ToUpper(name)] || agentAdvice().MatchString(m.text)
	case "skill": // Every skill has this name, and is known by its folder's.
		return m.spells(file) || m.names(path.Dir(file))
	}
	return m.names(file)
}

func isSpacedWord(c rune) bool { return source.IsWordRune(c) && !isUnspaced(c) }

// containsWord reports whether text holds the phrase with no letter or digit on either side.
func containsWord(text, phrase string) bool {
	for from := 0; from < len(text); {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			break
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+at])
		after, _ := utf8.DecodeRuneInString(text[from+at+len(phrase):])
		if !isSpacedWord(before) && !isSpacedWord(after) {
			return true
		}
		from += at + 1
	}
	return false
}

var nameWord = lazy.Pattern(`\p{Lu}+\p{Ll}[\p{Ll}\pM]*|\p{Lu}[\p{Lu}\pM]*|[\p{Ll}\p{Lo}\p{Lm}\pM]+|\pN+`)

// splitWords parts a name at its punctuation, digits and changes of case: HTTPServer_v2 has four words.
func splitWords(name string) []string {
	var words []string
	for _, word := range nameWord().FindAllString(name, -1) {
		if lower := strings.IndexFunc(word, unicode.IsLower); lower > 0 {
			_, size := utf8.DecodeLastRuneInString(word[:lower])
			if acronym := word[:lower-size]; acronym != "" && word[lower:] != "s" {
				words, word = append(words, acronym), word[len(acronym):]
			}
		}
		words = append(words, word)
	}
	return words
}

// isFiller reports whether a word of a file's name only joins the others.
func isFiller(word string) bool {
	return slices.Contains([]string{"a", "an", "and", "the", "of", "to", "for"}, strings.ToLower(word))
}

// wordRoot is a word in lower case and in the singular.
func wordRoot(word string) string {
	word = strings.ToLower(word)
	if rest, ok := strings.CutSuffix(word, "ies"); ok && len(rest) > 2 {
		return rest + "y"
	}
	if len(word) > 3 && !strings.HasSuffix(word, "ss") {
		return strings.TrimSuffix(word, "s")
	}
	return word
}
