// Package guard puts the reflex in front of a text or a stream of lines, and keeps the threat level.
package guard

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unsafe"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/read/similar"
	"github.com/wiggum/wiggum/internal/textfile"
	"github.com/wiggum/wiggum/rules/reflex"
)

// Guard scans inputs.
type Guard struct {
	Scanner reflex.Scanner
	// CommandsOnly takes phrases for data, and Patterns are the policy's own. Lines applies neither.
	CommandsOnly bool
	Patterns     []*regexp.Regexp
	// StateFile keeps the threat level between runs. Without one, each run starts calm.
	StateFile string
}

// Verdict is the answer to one input.
type Verdict struct {
	Veto   bool
	Hit    reflex.Hit    // the first, on a veto
	Threat health.Threat // after this input
	// Similar is the sentence that most resembles manipulation, if its Line is not zero. It is no veto.
	Similar similar.Match
}

// Text scans all of a reader as one input.
func (g Guard) Text(ctx context.Context, r io.Reader) (Verdict, error) {
	text, err := Read(r)
	if err != nil {
		return Verdict{}, err
	}
	v, err := g.Judge(ctx, string(text))
	v.Similar, _ = similar.Find(string(text))
	return v, err
}

// Read decodes an input, and refuses one that is too long to scan.
func Read(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), reflex.MaxInput+1))
	if err != nil {
		return nil, fmt.Errorf("reading the input: %w", err)
	}
	if len(data) > reflex.MaxInput {
		return nil, refused("the input", errTooLong)
	}
	return data, nil
}

var errTooLong = errors.New("it is longer than the limit of 10 MB")

func refused(what string, why error) error {
	return fmt.Errorf("%s was not scanned: %w; split or simplify it", what, why)
}

// Judge scans one input. A veto stands even with an error.
func (g Guard) Judge(ctx context.Context, text string) (v Verdict, err error) {
	hits, err := g.scan(text)
	if v.Veto = len(hits) > 0; v.Veto {
		v.Hit = hits[0]
	} else if err != nil {
		return v, refused("the input", err)
	}
	v.Threat, err = g.update(ctx, 0, func(level health.Threat) health.Threat {
		if v.Veto {
			return level.Spike()
		}
		return decay(level, 1)
	})
	return v, err
}

func (g Guard) scan(text string) (hits []reflex.Hit, err error) {
	if g.CommandsOnly {
		hits, err = g.Scanner.Commands(text)
	} else {
		hits, err = g.Scanner.Scan(text)
	}
	for i, pattern := range g.Patterns {
		number := 0
		// As in a pull request, a pattern is tried on each line.
		for line := range strings.Lines(text) {
			if number++; pattern.MatchString(strings.TrimRight(line, "\r\n")) {
				summary := fmt.Sprintf("a match of pattern %d of the policy's `rules.reflex.patterns`", i+1)
				return append(hits, reflex.Hit{Category: "policy", Summary: summary, Line: number}), err
			}
		}
	}
	return hits, err
}

// Lines scans each line as an input, and reports the vetoes as it goes, with Hit.Line counted in the
// stream. A line that is refused does not stop the scan, unless it is too long to read, but is an error.
func (g Guard) Lines(ctx context.Context, r io.Reader, report func([]Verdict) error) error {
	const batchSize = 64 << 10
	batches := bufio.NewScanner(textfile.NewReader(bufio.NewReaderSize(r, batchSize))) // The decoder alone reads 4 kB at a time.
	batches.Buffer(make([]byte, batchSize), reflex.MaxInput+len("\r\n"))
	batches.Split(wholeLines)
	var level health.Threat
	var refusal error
	done := 0
	for batches.Scan() {
		var vetoes []Verdict
		var clean []int // how many clean lines come just before each veto
		run := 0
		batch := batches.Bytes()
		// No hit holds any of the text, so the buffer needs no copy.
		for line := range strings.Lines(unsafe.String(unsafe.SliceData(batch), len(batch))) {
			done++
			hits, err := g.Scanner.Scan(strings.TrimSuffix(line, "\n"))
			switch {
			case len(hits) > 0:
				hits[0].Line = done
				match, _ := similar.Find(line)
				vetoes, clean, run = append(vetoes, Verdict{Veto: true, Hit: hits[0], Similar: match}), append(clean, run), 0
			case err == nil:
				run++
			case refusal == nil:
				refusal = refused(fmt.Sprint("line ", done), err)
			}
		}
		var err error
		level, err = g.update(ctx, level, func(level health.Threat) health.Threat {
			for i := range vetoes {
				level = decay(level, clean[i]).Spike()
				vetoes[i].Threat = level
			}
			return decay(level, run)
		})
		if err == nil && len(vetoes) > 0 {
			err = report(vetoes)
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	if err := batches.Err(); errors.Is(err, bufio.ErrTooLong) {
		return refused(fmt.Sprintf("line %d, and what follows,", done+1), errTooLong)
	} else if err != nil {
		return fmt.Errorf("reading the input: %w", err)
	}
	return refusal
}

// wholeLines splits off all the lines that have arrived, so that they share one update of the state.
func wholeLines(data []byte, atEOF bool) (int, []byte, error) {
	end := len(data)
	if !atEOF {
		end = bytes.LastIndexByte(data, '\n') + 1
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

func decay(level health.Threat, inputs int) health.Threat {
	const negligible = 1e-9 // Far smaller numbers are slow to multiply.
	for range inputs {
		if level = level.Decay(); level < negligible {
			return 0
		}
	}
	return level
}
