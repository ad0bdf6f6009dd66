package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/nesting"
	"github.com/wiggum/wiggum/internal/textfile"
)

func parseLines[T any](path string, data []byte, parse func([]byte) (T, error)) ([]T, error) {
	var lines []T
	number := 0
	for line := range bytes.Lines(textfile.Decode(data)) {
		number++
		// Files that were joined have byte order marks in the middle.
		if line = bytes.Trim(line, " \t\r\n\uFEFF"); len(line) == 0 {
			continue
		}
		parsed, err := parse(line)
		if err != nil && bytes.IndexByte(line, 0) >= 0 {
			return nil, &Corrupt{Path: path, Line: number, Err: errors.New("it holds zero bytes, as when Windows PowerShell's >> appends UTF-16; " +
				"write the lines from here on again in the encoding of those before")}
		}
		if err != nil {
			return nil, &Corrupt{Path: path, Line: number, Err: fmt.Errorf("%w; mend the line or remove it", err)}
		}
		lines = append(lines, parsed)
	}
	return lines, nil
}

func parseOutcome(line []byte) (health.Outcome, error) {
	var fields struct{ Time, Component, Outcome, ID, Reason scalar }
	if err := parseLine(line, &fields); err != nil {
		return health.Outcome{}, err
	}
	if fields.Component == "" {
		return health.Outcome{}, errors.New(`"component" is missing`)
	}
	grade, err := ParseGrade(string(fields.Outcome))
	when, _ := ParseTime(string(fields.Time)) // Order is file order, so a time that cannot be read is as good as none.
	return health.Outcome{Time: when, Component: string(fields.Component), Grade: grade, ID: string(fields.ID), Reason: string(fields.Reason)}, err
}

func parseTransition(line []byte) (health.Transition, error) {
	var fields struct{ Time, Component, From, To, Reason, By, Override, Lines scalar }
	if err := parseLine(line, &fields); err != nil {
		return health.Transition{}, err
	}
	allowed := componentStatuses()
	if fields.Component == "" {
		allowed = systemStatuses()
	}
	to, err := parseStatus("to", fields.To, allowed)
	// These two only place the change in the status page's picture.
	when, _ := ParseTime(string(fields.Time))
	lines, _ := strconv.Atoi(string(fields.Lines))
	return health.Transition{
		Time: when, Component: string(fields.Component), From: health.Status(strings.ToUpper(string(fields.From))), To: to,
		Reason: string(fields.Reason), By: string(fields.By), Override: fields.Override == "true", Lines: lines,
	}, err
}

func parseLine[T any](line []byte, fields *T) error {
	if !bytes.HasPrefix(line, []byte("{")) {
		return errors.New("not a JSON object")
	}
	if err := nesting.Check(line); err != nil {
		return err
	}
	if err := json.Unmarshal(line, fields); err != nil {
		return fmt.Errorf("not valid JSON (%w)", err)
	}
	return nil
}

// scalar is a JSON value as text, so that a number may be quoted and an id need not be. Null is empty.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	text := string(data)
	switch {
	case text == "null":
		text = ""
	case data[0] == '"':
		if err := json.Unmarshal(data, &text); err != nil {
			return err
		}
	}
	*s = scalar(strings.TrimSpace(text))
	return nil
}

// ParseGrade reads an outcome's word, in any letter case.
func ParseGrade(word string) (health.Grade, error) {
	grade := health.Grade(strings.ToLower(strings.TrimSpace(word)))
	if grade != health.Success && grade != health.Failure && grade != health.Void {
		return "", fmt.Errorf("the outcome is %.40q, but must be success, failure or void", word)
	}
	return grade, nil
}

// ParseTime reads a time as RFC 3339 has it, or with less: no zone means UTC.
func ParseTime(text string) (time.Time, error) {
	iso := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"Z07:00", "", "Z0700", " Z07:00", " Z0700", " UTC"} {
			// In UTC, the year must still have four digits, or the time could not be written back.
			if t, err := time.Parse(time.DateOnly+clock+zone, iso); err == nil && t.UTC().Year() >= 0 && t.UTC().Year() <= 9999 {
				return t.UTC(), nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is no time; write it like 2030-03-01T09:00:00Z", text)
}

func componentStatuses() []health.Status {
	return []health.Status{health.Active, health.Suspended, health.Requalifying}
}

func systemStatuses() []health.Status { return []health.Status{health.Active, health.SystemPaused} }

func parseStatus(key string, word scalar, allowed []health.Status) (health.Status, error) {
	status := health.Status(strings.ToUpper(string(word)))
	if !slices.Contains(allowed, status) {
		return "", fmt.Errorf("%q is %.40q, but must be one of %v", key, word, allowed)
	}
	return status, nil
}

func jsonLines[T any](values ...T) ([]byte, error) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return nil, err
		}
	}
	return lines.Bytes(), nil
}
