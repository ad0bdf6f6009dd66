package evidence

import (
	"bytes"
	"encoding/json"
)

type syntax uint8

const (
	lineSyntax syntax = iota
	xmlSyntax
	jsonSyntax
	binarySyntax
)

// maxPreamble is how many lines of chatter, such as npm's banner, may precede a document.
const maxPreamble = 20

var (
	eventStart    = pattern(`^\{[ \t]*"(Time|Action|ImportPath|Package|reason|protocolVersion|\$message_type)"`)
	jsonStart     = pattern(`^(\{\s*["}]|\[\s*[{\]])`)
	documentStart = pattern(`^(<\?xml|<testsuite|<checkstyle|<TestRun|<test-r|<assemblies|\[\s*\{\s*"filePath"|\{\s*"(Issues|\$schema|version|runs|stats|examples)")`)
	streamStart   = pattern(`^(TAP version |1\.\.\d|(not )?ok \d|running \d+ test|\{"(Time|Action|reason|protocolVersion)")`)
	reportName    = pattern(`(?i)\.(trx|tap|sarif)$|(junit|test|result|report)[^/\\]*\.xml$`)
)

// sniff tells from the start of a file how to read it, and from where.
func sniff(start []byte) (syntax, int) {
	rest := bytes.TrimLeft(start, " \t\r\n\uFEFF")
	switch {
	case hasPrefix(rest, "<"):
		return xmlSyntax, len(start) - len(rest)
	case bytes.IndexByte(rest[:min(len(rest), 16)], 0) >= 0:
		return binarySyntax, 0
	case isJSONLines(rest):
		return lineSyntax, 0
	case jsonStart().Match(rest):
		return jsonSyntax, len(start) - len(rest)
	}
	for range maxPreamble {
		line, after, found := bytes.Cut(rest, []byte("\n"))
		if !found || streamStart().Match(line) {
			break
		}
		if rest = after; documentStart().Match(rest) {
			if rest[0] == '<' {
				return xmlSyntax, len(start) - len(rest)
			}
			return jsonSyntax, len(start) - len(rest)
		}
	}
	return lineSyntax, 0
}

func isJSONLines(start []byte) bool {
	first, rest, _ := bytes.Cut(start, []byte("\n"))
	return eventStart().Match(first) || hasPrefix(first, "{") && hasPrefix(rest, "{") && json.Valid(first)
}

// namedLikeReport decides the one case that content cannot: whether an empty file is a lost report.
func namedLikeReport(name string) bool { return reportName().MatchString(name) }
