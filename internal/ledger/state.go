package ledger

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/textfile"
)

const (
	formatVersion = 1
	// maxArchives bounds the reads that a mistyped count can cause.
	maxArchives = 9999
)

// stateFile is amygdala_state.json: what it means, and all that it says.
type stateFile struct {
	amygdala health.Amygdala
	archives map[string]int // by log; a log that is not listed has not been counted

	top     object
	entries map[string]object
	// saved is the encoding of what the file holds, so that a person's layout alone causes no write.
	saved []byte
}

func (b *Book) loadState(ctx context.Context) error {
	if b.breakers.state != nil {
		return nil
	}
	data, err := b.Read(ctx, StateFile)
	if err == nil {
		b.breakers.state, err = parseState(data)
	}
	return err
}

func (b *Book) saveState(amygdala health.Amygdala) error {
	state := b.breakers.state
	state.amygdala = amygdala
	data, err := state.encode()
	if err != nil {
		return fmt.Errorf("encoding %s: %w", StateFile, err)
	}
	if !bytes.Equal(data, state.saved) {
		b.Write(StateFile, data)
		state.saved, b.breakers.redraw = data, true
	}
	return nil
}

// parseState reads the file, which is nil when it is missing.
func parseState(data []byte) (*stateFile, error) {
	state := &stateFile{
		amygdala: health.Amygdala{System: health.Active, Components: map[string]health.Breaker{}},
		archives: map[string]int{}, entries: map[string]object{},
	}
	if data == nil {
		return state, nil
	}
	data = textfile.Decode(data)
	err := state.decode(data)
	if err == nil {
		state.saved, err = state.encode()
	}
	if err == nil {
		return state, nil
	}
	corrupt := &Corrupt{Path: StateFile, Err: err}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		corrupt.Line = 1 + bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))
	}
	if !errors.Is(err, errNewer) {
		corrupt.Err = fmt.Errorf("%w; mend the file, or restore an earlier version of it", err)
	}
	return nil, corrupt
}

var errNewer = errors.New("a newer wiggum wrote it; upgrade this one")

func (s *stateFile) decode(data []byte) (err error) {
	var whole json.RawMessage
	if err := json.Unmarshal(data, &whole); err != nil {
		return fmt.Errorf("not valid JSON (%w)", err)
	}
	var fields struct{ Version, System scalar }
	if err := parseLine(whole, &fields); err != nil {
		return err
	}
	switch version, err := strconv.ParseFloat(string(cmp.Or(fields.Version, "1")), 64); {
	case err == nil && version > formatVersion:
		return fmt.Errorf("its version is %g, not %d: %w", version, formatVersion, errNewer)
	case err != nil || version != formatVersion:
		return fmt.Errorf(`"version" is %.40q, but must be %d`, fields.Version, formatVersion)
	}
	if s.top, err = parseObject(whole); err != nil {
		return err
	}
	if s.amygdala.System, err = parseStatus("system", cmp.Or(fields.System, scalar(health.Active)), systemStatuses()); err != nil {
		return err
	}
	if err := s.decodeArchives(); err != nil {
		return err
	}
	components, err := parseObject(s.top.get("components"))
	if err != nil {
		return fmt.Errorf(`"components": %w`, err)
	}
	for _, component := range components {
		if s.entries[component.key], err = parseObject(component.value); err == nil {
			s.amygdala.Components[component.key], err = parseBreaker(component.value)
		}
		if err != nil {
			return fmt.Errorf("agent %.40q: %w", component.key, err)
		}
	}
	return nil
}

func (s *stateFile) decodeArchives() error {
	var counts map[string]scalar
	if data := s.top.get("archives"); data != nil && json.Unmarshal(data, &counts) != nil {
		return errors.New(`"archives" must give a number for each log`)
	}
	for name, text := range counts {
		count, err := parseNumber(name, text, maxArchives)
		if err != nil {
			return fmt.Errorf(`"archives": %w`, err)
		}
		s.archives[strings.ToLower(name)] = int(count)
	}
	return nil
}

func parseBreaker(data []byte) (breaker health.Breaker, err error) {
	var fields struct {
		Status      scalar
		SuspendedAt scalar `json:"suspended_at"`
		ResumeAfter scalar `json:"resume_after"`
		Condition   scalar `json:"resume_condition"`
		Threat      scalar `json:"threat_level"`
		Entered     struct{ Status, Time, Lines, Last scalar }
	}
	if json.Unmarshal(data, &fields) != nil {
		return breaker, errors.New(`"entered" is not as wiggum wrote it, and may be removed`)
	}
	lines, linesErr := parseNumber("lines", fields.Entered.Lines, math.MaxInt32)
	entered, timeErr := optionalTime("time", fields.Entered.Time)
	if err := cmp.Or(linesErr, timeErr); err != nil {
		return breaker, fmt.Errorf(`"entered": %w`, err)
	}
	breaker.Entered = health.Place{
		Status: health.Status(strings.ToUpper(string(fields.Entered.Status))), Time: entered,
		Lines: int(lines), Last: strings.ToLower(string(fields.Entered.Last)),
	}
	if breaker.Status, err = parseStatus("status", cmp.Or(fields.Status, scalar(health.Active)), componentStatuses()); err != nil {
		return breaker, err
	}
	if breaker.SuspendedAt, err = optionalTime("suspended_at", fields.SuspendedAt); err != nil {
		return breaker, err
	}
	if breaker.ResumeAfter, err = optionalTime("resume_after", fields.ResumeAfter); err != nil {
		return breaker, err
	}
	threat, err := parseNumber("threat_level", fields.Threat, 1)
	if err != nil {
		return breaker, err
	}
	breaker.Threat, breaker.LacksResume = health.Threat(threat), fields.Condition == ""
	if !breaker.LacksResume {
		breaker.Resume, err = health.ParseCondition(string(fields.Condition))
	}
	return breaker, err
}

// parseNumber reads a number from 0 to most. One that is missing is 0.
func parseNumber(key string, text scalar, most float64) (float64, error) {
	number, err := strconv.ParseFloat(string(cmp.Or(text, "0")), 64)
	if inRange := number >= 0 && number <= most; err != nil || !inRange {
		return 0, fmt.Errorf("%.40q is %.40q, but must be a number from 0 to %.0f", key, text, most)
	}
	return number, nil
}

func optionalTime(key string, text scalar) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	t, err := ParseTime(string(text))
	if err != nil {
		return t, fmt.Errorf("%q: %w", key, err)
	}
	return t, nil
}

func (s *stateFile) encode() ([]byte, error) {
	components := map[string]object{}
	for name, breaker := range s.amygdala.Components {
		entry, err := encodeBreaker(s.entries[name], breaker)
		if err != nil {
			return nil, err
		}
		components[name] = entry
	}
	top, err := overlay(s.top, struct {
		Version    int               `json:"version"`
		System     health.Status     `json:"system"`
		Components map[string]object `json:"components"`
		Archives   map[string]int    `json:"archives"`
	}{formatVersion, s.amygdala.System, components, s.archives})
	if err != nil {
		return nil, err
	}
	compact, err := jsonLines(top)
	if err != nil {
		return nil, err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, compact, "", "  ")
	return indented.Bytes(), err
}

func encodeBreaker(entry object, breaker health.Breaker) (object, error) {
	condition := ""
	if !breaker.LacksResume && breaker.Status != health.Active {
		condition = breaker.Resume.String()
	}
	return overlay(entry, struct {
		Status      health.Status `json:"status"`
		SuspendedAt *time.Time    `json:"suspended_at"`
		ResumeAfter *time.Time    `json:"resume_after"`
		Condition   *string       `json:"resume_condition"`
		Threat      health.Threat `json:"threat_level"`
		Entered     *health.Place `json:"entered"`
	}{breaker.Status, orNull(breaker.SuspendedAt), orNull(breaker.ResumeAfter), orNull(condition), breaker.Threat, orNull(breaker.Entered)})
}

func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
