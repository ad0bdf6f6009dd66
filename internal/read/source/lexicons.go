package source

import (
	"path"
	"strings"
	"sync"
)

// minor is a kind of file whose comments can be read, though not its tests.
type minor struct {
	// names holds extensions, and whole names in lower case.
	names   string
	program bool
	lexicon
}

var minors = sync.OnceValue(func() map[string]*minor {
	quotes := []quoting{oneLine(`"`), oneLine(`'`)}
	script := lexicon{comment: "#", afterSpace: true, layout: true, quotes: quotes}
	markup := lexicon{blockComment: [2]string{"<!--", "-->"}}
	page := markup
	page.afterSpace = true
	page.moreComments = []quoting{{open: "//"}, verbatim("/*", "*/"), verbatim("{{/*", "*/}}"), verbatim("{#", "#}"), verbatim("<%#", "%>"), verbatim("@*", "*@")}
	hashToo := cLike()
	hashToo.moreComments = []quoting{{open: "# "}}
	byName := map[string]*minor{}
	for _, m := range []*minor{
		{".c .cc .cpp .cxx .h .hpp .m .mm .swift .scala .dart .zig .proto .y .scss .fs .groovy", true, cLike(manyLines(`"""`))},
		{".php", true, hashToo},
		{".css", true, lexicon{blockComment: [2]string{"/*", "*/"}, quotes: quotes}},
		{".sql", true, lexicon{comment: "--", blockComment: [2]string{"/*", "*/"}, quotes: []quoting{verbatim("'", "'"), oneLine(`"`)}}},
		{".lua", true, lexicon{comment: "--", moreComments: []quoting{verbatim("--[[", "]]")}, quotes: quotes}},
		{".hs", true, lexicon{comment: "--", blockComment: [2]string{"{-", "-}"}, layout: true, quotes: quotes[:1]}},
		{".erl", true, lexicon{comment: "%", quotes: quotes[:1]}},
		{".clj", true, lexicon{comment: ";", quotes: []quoting{manyLines(`"`)}}},
		{".sh .bash .ps1 .pl .ex .exs", true, script},
		{".vue .svelte .html .tmpl .erb .cshtml .razor", true, page},
		{".yml .yaml .toml .mk .cmake .pyi .rake .gemspec .graphql .zsh makefile dockerfile containerfile gemfile rakefile codeowners", false, script},
		{".ini .cfg .properties", false, lexicon{comment: "#", moreComments: []quoting{{open: ";"}}, afterSpace: true, layout: true}},
		{".gradle .kts .json .jsonc .json5 .less", false, cLike(manyLines(`"""`))},
		{".tf .hcl", false, hashToo},
		{".xml .csproj .props .runsettings .svg", false, markup},
		{".md .mdx .markdown", false, lexicon{blockComment: markup.blockComment}},
	} {
		for name := range strings.FieldsSeq(m.names) {
			byName[name] = m
		}
	}
	return byName
})

func minorOf(file string) *minor {
	name := strings.ToLower(path.Base(file))
	if m := minors()[path.Ext(name)]; m != nil {
		return m
	}
	stem, _, _ := strings.Cut(name, ".")
	return minors()[stem]
}

// anyLexicon guesses at a file of an unknown kind.
var anyLexicon = lexicon{
	comment: "#", blockComment: [2]string{"/*", "*/"}, afterSpace: true, layout: true,
	moreComments: []quoting{{open: "//"}, {open: "-- "}, {open: "; "}, verbatim("<!--", "-->"), verbatim("{#", "#}"), verbatim("{{/*", "*/}}")},
}

func lexiconOf(file string) *lexicon {
	if lang := languageOf(file); lang != nil {
		return &lang.lexicon
	}
	if m := minorOf(file); m != nil {
		return &m.lexicon
	}
	return &anyLexicon
}
