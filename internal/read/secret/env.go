package secret

import (
	"path"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

var (
	envName  = lazy.Pattern(`(?i)^\.env(rc)?($|[._-])|\.env$`)
	envModel = lazy.Pattern(`(?i)(^|[._-])(examples?|samples?|template|tmpl|tpl|dist|defaults?|schema|test(ing|s)?|ci|e2e|vault|enc|age|gpg|md|[cm]?[jt]s)($|[._-])`)

	assignment = lazy.Pattern(`\b([A-Za-z_]\w*)[ \t]*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"']\S*))`)
	secretName = lazy.Pattern(`(?i)(PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|(^|_)(PASS|PWD|PW|CREDENTIALS?)|` +
		`(API|SECRET|PRIVATE|ACCESS|ENCRYPTION|SIGNING|MASTER|APP|AUTH|ROLE)_?KEY(_BASE)?)$`)
	publicName  = lazy.Pattern(`(?i)PUBLIC|PUBLISHABLE|^(VITE|REACT_APP)_`)
	urlPassword = lazy.Pattern(`^[a-z][\w+.-]*://[^\s:/@]*:([^\s/@]+)@`)
	// noValue matches a reference, a path, a sentence, a number or a blank to fill in.
	noValue = lazy.Pattern(`(?i)^[$<\[{%(/~.*\x60]|\$[({]|\.\.\.|\s|^\d+$|^(encrypted:|ENC\[|\w+://)|\.(json|pem|key|txt)$|todo|replace|insert|xxx|^(sk|pk)_test_`)
	// plainWords matches the passwords of throwaway services, which are spelled in one letter case.
	plainWords = lazy.Pattern(`(?i)pass|secret|token|key|test|dev|local|admin|root|postgres|mysql|redis|mongo|minio|guest|docker|default|none|null|false|true|demo|unused|foo`)
)

// IsEnvFile reports whether a file holds an environment's own values, and is no model for one.
func IsEnvFile(file string) bool {
	name := path.Base(file)
	return envName().MatchString(name) && !envModel().MatchString(name)
}

// Values finds the secrets that a text assigns as an environment file does, less the placeholders.
func Values(text string) []Found {
	if !strings.Contains(text, "=") {
		return nil
	}
	var found []Found
	for _, at := range assignment().FindAllStringSubmatchIndex(text, -1) {
		name, start, end := text[at[2]:at[3]], max(at[4], at[6], at[8]), max(at[5], at[7], at[9])
		if inURL := urlPassword().FindStringSubmatchIndex(text[start:end]); inURL != nil {
			start, end = start+inURL[2], start+inURL[3]
		} else if !secretName().MatchString(name) || publicName().MatchString(name) {
			continue
		}
		if !isPlaceholder(text[start:end]) {
			found = append(found, Found{"a secret's value", start, end})
		}
	}
	return found
}

func isPlaceholder(value string) bool {
	const shortest = 6
	oneCase := value == strings.ToLower(value) || value == strings.ToUpper(value)
	return len(value) < shortest || noValue().MatchString(value) || madeUp().MatchString(value) || oneCase && plainWords().MatchString(value)
}
