package evidence

import "encoding/json"

// readESLintFiles reads the results of ESLint from an array that is open.
func readESLintFiles(d jsonStream, rep *report) error {
	files := 0
	err := d.elements(func() error {
		files++
		var path string
		var messages []eslintMessage
		err := d.object(func(key string) error {
			switch key {
			case "filePath":
				return d.Decode(&path)
			case "messages":
				if path != "" {
					rep.Format = formatESLint
				}
				return d.Decode(&messages)
			}
			return d.skip()
		})
		if path != "" && messages != nil {
			rep.Format = formatESLint
		}
		if rep.Format != formatESLint && err == nil {
			return errUnrecognised
		}
		for _, m := range messages {
			if m.Severity.int() > 0 {
				rep.addFinding(finding{rule: m.RuleID, message: m.Message}, place{path, m.Line.int()})
			}
		}
		return err
	})
	if err == nil && files == 0 && d.InputOffset() <= int64(len("[\r\n]")) {
		rep.Format = formatESLint // A bare `[]` is what --quiet leaves of a clean run.
	}
	return err
}

type eslintMessage struct {
	RuleID, Message string
	Severity, Line  number
}

func readGolangciIssues(d jsonStream, rep *report) error {
	issues := 0
	err := d.array(func() error {
		issues++
		var issue struct {
			FromLinter, Text, Severity string
			Pos                        struct {
				Filename string
				Line     number
			}
		}
		var raw json.RawMessage
		if err := d.Decode(&raw); err != nil {
			rep.Format = formatGolangci
			return err
		}
		err := json.Unmarshal(raw, &issue)
		if issue.FromLinter != "" || issue.Pos.Filename != "" {
			rep.Format = formatGolangci
		}
		if isWarning(issue.Severity) {
			rep.addFinding(finding{rule: issue.FromLinter, message: issue.Text}, place{issue.Pos.Filename, issue.Pos.Line.int()})
		}
		return err
	})
	if err == nil && issues == 0 {
		rep.Format = formatGolangci
	}
	return err
}
