// Package secret finds credentials in text, by the formats that their providers give them.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Found is where a credential stands in a text.
type Found struct {
	Kind       string // as in "a GitHub token"
	Start, End int
}

// format describes one kind of token. Its pattern is tried only on text that has its mark, and captures the random part.
type format struct {
	kind, mark string
	pattern    func() *regexp.Regexp
}

var formats = sync.OnceValue(func() []format {
	token := func(kind, mark, expr string) format { return format{kind, mark, lazy.Pattern(`\b` + expr)} }
	var github []format
	for _, prefix := range []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"} {
		github = append(github, token("a GitHub token", prefix, prefix+`([A-Za-z0-9]{36,})`))
	}
	return append(github,
		token("a GitHub token", "github_pat_", `github_pat_(\w{60,})`),
		token("a GitLab token", "glpat-", `glpat-([\w-]{20,})`),
		token("an AWS access key", "AKIA", `AKIA([A-Z0-9]{16})\b`),
		token("an AWS secret key", "SECRET_ACCESS_KEY", `\w*SECRET_ACCESS_KEY["']?\s*[:=]\s*["']?([A-Za-z0-9/+]{40})(?:$|["'\s])`),
		token("an AWS secret key", "secret_access_key", `\w*secret_access_key["']?\s*[:=]\s*["']?([A-Za-z0-9/+]{40})(?:$|["'\s])`),
		token("an Azure storage key", "AccountKey=", `AccountKey=([A-Za-z0-9/+]{86}==)`),
		token("a Google API key", "AIza", `AIza([\w-]{35})`),
		token("a Slack token", "xox", `xox[abprs]-(?:\d+-)+([A-Za-z0-9]{20,})`),
		token("a Slack webhook", "hooks.slack.com", `hooks\.slack\.com/services/T\w+/B\w+/([A-Za-z0-9]{20,})`),
		token("a Stripe key", "k_live_", `[sr]k_live_([A-Za-z0-9]{24,})`),
		token("an Anthropic key", "sk-ant-", `sk-ant-[a-z]+\d\d-([\w-]{40,})`),
		token("an OpenAI key", "sk-", `sk-(?:(?:proj|svcacct|admin)-([\w-]{40,})|([A-Za-z0-9]{48})\b)`),
		token("an npm token", "npm_", `npm_([A-Za-z0-9]{36})\b`),
		token("a PyPI token", "pypi-AgE", `pypi-AgE([\w-]{50,})`),
		token("a RubyGems key", "rubygems_", `rubygems_([a-f0-9]{48})\b`),
		token("a Docker Hub token", "dckr_pat_", `dckr_pat_([\w-]{27,})`),
		token("a Hugging Face token", "hf_", `hf_([A-Za-z0-9]{34})\b`),
		token("a SendGrid key", "SG.", `SG\.([\w-]{22}\.[\w-]{43})`),
		token("a DigitalOcean token", "_v1_", `do[opr]_v1_([a-f0-9]{64})\b`),
		token("a Shopify token", "shp", `shp(?:at|ca|pa|ss)_([a-fA-F0-9]{32})\b`),
	)
})

// shortestToken is the length of the shortest format.
const shortestToken = 20

// Tokens finds the providers' tokens in a text, less the placeholders.
func Tokens(text string) []Found {
	if len(text) < shortestToken {
		return nil
	}
	var found []Found
	for _, f := range formats() {
		if !strings.Contains(text, f.mark) {
			continue
		}
		for _, at := range f.pattern().FindAllStringSubmatchIndex(text, -1) {
			if start, end := slices.Max([]int{at[2], at[len(at)-2]}), slices.Max(at[2:]); looksRandom(text[start:end]) {
				found = append(found, Found{f.kind, start, end})
			}
		}
	}
	return found
}

var (
	// madeUp also matches the start of the key that Azure publishes for its emulator.
	madeUp    = lazy.Pattern(`(?i)example|sample|dummy|fake|placeholder|redacted|your[-_]|[-_]here|change[-_]?(me|this)|not[-_]?(a[-_]?)?real|xxxx|^Eby8vdM02xNOcqFl`)
	testValue = lazy.Pattern(`(?i)test|mock|secret|token`)
)

// looksRandom tells what a machine drew from what a person typed: words, few characters, or a run such as abcdef.
func looksRandom(value string) bool {
	const fewestCharacters, longestRun, longestWorded = 6, 5, 100
	distinct, run := map[byte]bool{}, 1
	for i := range len(value) {
		distinct[value[i]] = true
		if run++; i == 0 || value[i] != value[i-1] && value[i] != value[i-1]+1 {
			run = 1
		}
		// A long value may have padding, and a short word by chance.
		if run > longestRun && len(value) <= longestWorded {
			return false
		}
	}
	return len(distinct) >= fewestCharacters && !madeUp().MatchString(value) && (len(value) > longestWorded || !testValue().MatchString(value))
}

const keyMark = "PRIVATE KEY"

var (
	keyHeader = lazy.Pattern(`-----BEGIN (?:[A-Z0-9]+ )*PRIVATE KEY(?: BLOCK)?-----`)
	keyBody   = lazy.Pattern(`^(?:[\s"'\x60+,.\\#*]|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*)*([A-Za-z0-9+/]{40,})`)
)

// KeyLines is how many lines from its header on are needed to know a private key.
const KeyLines = 5

// OpensKey reports whether a private key may start on a line.
func OpensKey(line string) bool { return strings.Contains(line, keyMark) }

// PrivateKeys finds the first line of each private key's body. A header with no body is none.
func PrivateKeys(text string) []Found {
	const reach = 400
	if !OpensKey(text) {
		return nil
	}
	var found []Found
	for _, header := range keyHeader().FindAllStringIndex(text, -1) {
		rest := text[header[1]:min(len(text), header[1]+reach)]
		if at := keyBody().FindStringSubmatchIndex(rest); at != nil && !madeUp().MatchString(rest[at[2]:at[3]]) {
			found = append(found, Found{"a private key", header[1] + at[2], header[1] + at[3]})
		}
	}
	return found
}

// Withhold returns a text without the credentials in it.
func Withhold(text string) string {
	// With a space before its value, an assignment is more likely code than an environment's.
	inCode := func(f Found) bool { return strings.HasSuffix(text[:f.Start], " ") }
	found := append(slices.DeleteFunc(Values(text), inCode), Tokens(text)...)
	for _, key := range PrivateKeys(text) {
		found = append(found, Found{key.Kind, key.Start, len(text)})
	}
	if len(found) == 0 {
		return text
	}
	slices.SortFunc(found, func(a, b Found) int { return a.Start - b.Start })
	var out strings.Builder
	done := 0
	for _, f := range found {
		if f.Start >= done {
			out.WriteString(text[done:f.Start] + "[withheld]")
		}
		done = max(done, f.End)
	}
	return out.String() + text[done:]
}
