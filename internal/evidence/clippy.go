package evidence

import (
	"bytes"
	"fmt"
)

// clippyReader reads cargo's --message-format=json.
type clippyReader struct {
	rep    *report
	events eventDecoder
	seen   map[clippyKey]bool
	// building is set between a message of a cargo that always says when it has finished, and that word.
	building bool
	// unfiltered is set by what a filter that keeps only findings would have dropped, as it drops that word.
	unfiltered bool
}

type cargoMessage struct {
	Reason       string
	ManifestPath string `json:"manifest_path"`
	Message      struct {
		Message, Level string
		Code           struct{ Code string }
		Spans          []clippySpan
	}
}

type clippySpan struct {
	File    string `json:"file_name"`
	Line    int    `json:"line_start"`
	Column  int    `json:"column_start"`
	Primary bool   `json:"is_primary"`
}

// clippyKey identifies a finding, which cargo repeats for each target that compiles its file.
type clippyKey struct {
	finding
	span clippySpan
}

func (c *clippyReader) line(text []byte) error {
	if hasPrefix(text, "error") || hasPrefix(text, "warning") {
		c.unfiltered = true
	}
	if len(text) == 0 || text[0] != '{' || c.rep.Format == "" && !bytes.Contains(text, []byte(`"reason"`)) {
		return nil
	}
	if hasPrefix(text, `{"reason":"compiler-`) {
		c.rep.Format = formatClippy // even if it breaks off
	}
	var m cargoMessage
	if ok, err := decode(&c.events, text, &m); !ok {
		return err
	}
	switch m.Reason {
	case "compiler-message":
		c.message(m)
	case "compiler-artifact":
		c.unfiltered = true
	case "build-finished":
	default:
		return nil
	}
	c.rep.Format, c.building = formatClippy, m.ManifestPath != "" || c.building && m.Reason != "build-finished"
	return nil
}

func (c *clippyReader) message(m cargoMessage) {
	spans := m.Message.Spans
	if len(spans) == 0 || !isWarning(m.Message.Level) {
		return
	}
	key := clippyKey{finding{rule: m.Message.Code.Code, message: m.Message.Message, clippy: true}, spans[0]}
	var places []place
	for _, span := range spans {
		if span.Primary {
			key.span = span
			places = append(places, place{span.File, span.Line})
		}
	}
	if c.seen[key] {
		return
	}
	if c.seen == nil {
		c.seen = map[clippyKey]bool{}
	}
	c.seen[key] = true
	c.rep.addFinding(key.finding, append(places, place{key.span.File, key.span.Line})...)
}

func (c *clippyReader) end() error {
	if c.building && c.unfiltered {
		return fmt.Errorf("it has no build-finished message: %w", errCutShort)
	}
	return c.events.end()
}
