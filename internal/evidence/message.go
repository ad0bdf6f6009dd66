package evidence

import (
	"bytes"
	"strings"
)

const (
	maxMessage  = 300 // bytes of a failed test's message
	maxMessages = 50  // failed tests that keep theirs in rules.Evidence
	// maxRawMessage is how much text a message is made from, colours and indentation included.
	maxRawMessage = 2 << 10
)

// explain gives a failed test its message, unless that is empty.
func (r *report) explain(id testID, said []byte) {
	if test, named := r.names[id]; named && len(bytes.TrimSpace(said)) > 0 {
		test.Message = oneLine(said)
		r.names[id] = test
	}
}

// oneLine makes a short line of what a test said.
func oneLine(said []byte) string {
	said = said[:min(len(said), maxRawMessage)]
	if bytes.IndexByte(said, '\x1b') >= 0 {
		said = ansiCode().ReplaceAll(said, nil)
	}
	line := strings.ToValidUTF8(string(bytes.Join(bytes.Fields(said), []byte(" "))), "\uFFFD")
	if len(line) <= maxMessage {
		return line
	}
	return strings.ToValidUTF8(line[:maxMessage-len("…")], "") + "…"
}

// appendLine adds a line to a message that is being gathered, as far as there is room.
func appendLine(said, line []byte) []byte {
	line = bytes.TrimSpace(line)
	if room := maxRawMessage - len(said); room > 0 && len(line) > 0 {
		return append(append(said, line[:min(len(line), room)]...), '\n')
	}
	return said
}
