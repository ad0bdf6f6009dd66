package evidence

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
)

var (
	cargoStart  = pattern(`^running \d+ tests?$`)
	cargoLaunch = pattern(`^Running($| unittests| tests[/\\]| target[/\\])`)
	cargoOutput = pattern(`^---- (.+) stdout ----$`)
	cargoPanic  = pattern(`^thread '(.*)' (?:\(\d+\) )?panicked at `)
	cargoResult = pattern(`^test result: \w+\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored`)
)

// cargoReader takes its counts from the `test result:` lines, and only names from the rest. Names
// have no suite, since cargo says which binary runs on another stream, which may be absent or out of step.
type cargoReader struct {
	rep        *report
	sum        Summary
	unfinished int
	named      int
	// launched counts the binaries that cargo said it runs, less those that began. justLaunched is
	// whether that was the last thing said: a binary with a harness of its own says something else.
	launched     int
	justLaunched bool
	// listing is set in the list of failures that ends a binary's output.
	listing bool
	// listed holds that list, and announced is whether the failures were named before it.
	listed    [][]byte
	announced bool
	// said holds by name what the failed tests of this binary said. section is the test whose captured
	// output this is, and speaker the one whose message goes on.
	said             map[string][]byte
	section, speaker string
}

// listen gathers a failed test's panic, or else the start of its output.
func (c *cargoReader) listen(text []byte) {
	if c.said == nil {
		c.said = map[string][]byte{}
	}
	switch {
	case hasPrefix(text, "---- "):
		if match := cargoOutput().FindSubmatch(text); match != nil {
			c.section, c.speaker = string(match[1]), string(match[1])
		}
		return
	case hasPrefix(text, "thread '"):
		if match := cargoPanic().FindSubmatch(text); match != nil {
			c.speaker, text = cmp.Or(c.section, string(match[1])), text[len(match[0]):]
			delete(c.said, c.speaker)
		}
	case c.listing, hasPrefix(text, "note: run with"), hasPrefix(text, "stack backtrace:"), hasPrefix(text, "test "):
		c.speaker = ""
	}
	if c.speaker != "" && len(c.said) < maxNamed {
		c.said[c.speaker] = appendLine(c.said[c.speaker], text)
	}
}

func (c *cargoReader) line(text []byte) error {
	if c.listing && hasPrefix(text, "    ") {
		if len(c.listed) < maxNamed {
			c.listed = append(c.listed, bytes.Clone(bytes.TrimSpace(text)))
		}
		return nil
	}
	text = bytes.TrimLeft(text, " ")
	if c.listing = string(text) == "failures:"; c.listing {
		c.listed = nil
	}
	if c.unfinished > 0 {
		c.listen(text)
	}
	if len(text) > 0 {
		c.justLaunched = hasPrefix(text, "Running") && cargoLaunch().Match(text) || hasPrefix(text, "Doc-tests ")
	}
	switch {
	case len(text) > 0 && c.justLaunched:
		c.launched++
	case hasPrefix(text, "running ") && cargoStart().Match(text):
		c.launched--
		c.rep.Format = formatCargo
		c.unfinished++
	case hasPrefix(text, "test result: "):
		c.result(text)
	case hasPrefix(text, "test ") && c.unfinished > 0:
		c.test(text[len("test "):])
	}
	return nil
}

func (c *cargoReader) test(text []byte) {
	name, verdict, found := bytes.Cut(text, []byte(" ..."))
	if !found {
		return
	}
	o := passed // also when its own output has displaced the verdict
	if hasPrefix(verdict, " ignored") {
		o = skipped
	} else if hasPrefix(verdict, " FAILED") {
		o, c.announced = failed, true
	}
	c.named++
	c.rep.addCase(testCase{name: bytes.TrimSuffix(bytes.TrimSpace(name), []byte(" - should panic")), outcome: o})
}

func (c *cargoReader) result(text []byte) {
	match := cargoResult().FindSubmatch(text)
	if match == nil {
		return
	}
	c.rep.Format = formatCargo
	for i, sum := range []*int{&c.sum.Passed, &c.sum.Failed, &c.sum.Skipped} {
		n, _ := strconv.Atoi(string(match[i+1])) // The pattern allows only numbers that fit.
		*sum += n
	}
	if !c.announced { // as with --quiet and --nocapture
		for _, name := range c.listed {
			c.rep.addCase(testCase{name: name, outcome: failed})
		}
	}
	for name, said := range c.said {
		c.rep.explain(c.rep.recordOf(testCase{name: []byte(name)}).id(), said)
	}
	c.said, c.section, c.speaker = nil, "", ""
	c.unfinished, c.listed, c.announced = max(0, c.unfinished-1), nil, false
}

func (c *cargoReader) end() error {
	if c.unfinished > 0 {
		return fmt.Errorf("a `running N tests` has no `test result:`, as when a test binary crashes: %w", errCutShort)
	}
	if c.justLaunched && c.launched > 0 {
		return fmt.Errorf("it ends as a test binary starts: %w", errCutShort)
	}
	c.rep.countCases(separateTests)
	c.rep.Passed, c.rep.Failed, c.rep.Skipped = c.sum.Passed, c.sum.Failed, c.sum.Skipped
	c.rep.nameless = c.named < c.sum.Passed+c.sum.Failed+c.sum.Skipped
	return nil
}
