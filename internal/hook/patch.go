package hook

import (
	"strings"

	"github.com/wiggum/wiggum/internal/hook/event"
)

// parsePatch reads the format of the apply_patch tool: a header for each file, then chunks of lines
// that start with "+", "-" or a space.
func parsePatch(patch string) (writes []write) {
	var old, changed strings.Builder
	endChunk := func() {
		if last := len(writes) - 1; last >= 0 && old.Len()+changed.Len() > 0 {
			writes[last].edits = append(writes[last].edits, event.Edit{Old: old.String(), New: changed.String()})
		}
		old.Reset()
		changed.Reset()
	}
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n") + "\n"
		if line[0] == '+' {
			changed.WriteString(line[1:])
			continue
		}
		// The tool allows white space around a header.
		switch header, path, _ := strings.Cut(strings.TrimSpace(line), ": "); {
		case header == "*** Add File", header == "*** Update File":
			endChunk()
			writes = append(writes, write{path: path, from: path, whole: header == "*** Add File"})
		case header == "*** Move to" && len(writes) > 0:
			writes[len(writes)-1].path = path
		case line[0] == '@', line[0] == '*':
			endChunk()
		case line[0] == '-':
			old.WriteString(line[1:])
		default:
			old.WriteString(strings.TrimPrefix(line, " "))
			changed.WriteString(strings.TrimPrefix(line, " "))
		}
	}
	endChunk()
	return writes
}
