package evidence

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var errNoResults = errors.New("wiggum cannot read this scan's results")

// sarifLog gathers the top-level keys that tell SARIF from other JSON.
type sarifLog struct {
	rep     *report
	version string
	hasRuns bool
	runs    int
}

func (l *sarifLog) member(d jsonStream, key string) error {
	if key == "runs" {
		l.hasRuns = true
		if strings.HasPrefix(l.version, "2.1") {
			l.rep.Format = formatSARIF
		}
		if l.rep.Format == formatSARIF && strings.HasPrefix(l.version, "1.") {
			return l.check()
		}
		return d.array(func() error {
			l.runs++
			return readSARIFRun(d, l.rep)
		})
	}
	var raw json.RawMessage
	err := d.Decode(&raw)
	value := strings.Trim(string(raw), `"`)
	if key == "version" {
		l.version = value
	}
	if key == "$schema" && strings.Contains(strings.ToLower(value), "sarif") || l.hasRuns && l.version == "2.1.0" {
		l.rep.Format = formatSARIF
	}
	return err
}

func (l *sarifLog) check() error {
	switch {
	case l.rep.Format != formatSARIF:
	case strings.HasPrefix(l.version, "1."):
		return fmt.Errorf("%w: it is SARIF %s; ask the tool for version 2.1", errNoResults, l.version)
	case l.runs == 0:
		return fmt.Errorf("%w: it has no runs; run the tool again", errNoResults)
	}
	return nil
}

type sarifProperties struct {
	Severity number `json:"security-severity"`
}

type sarifRule struct {
	ID                   string
	DefaultConfiguration struct{ Level string }
	Properties           sarifProperties
}

type sarifComponent struct {
	Name  string
	Rules []sarifRule
}

type sarifArtifact struct {
	URI       string
	URIBaseID string
	Index     number
}

type sarifSuppression struct{ Status, State string }

type sarifResult struct {
	RuleID    string
	RuleIndex number
	Rule      struct {
		ID            string
		Index         number
		ToolComponent struct{ Index number }
	}
	Kind, Level, BaselineState string
	Message                    struct{ Text string }
	Locations                  []struct {
		PhysicalLocation struct {
			ArtifactLocation sarifArtifact
			Region           struct{ StartLine number }
		}
	}
	Suppressions []sarifSuppression
	Properties   sarifProperties
}

// sarifRun holds back a result until it ends, if the rule or file that it refers to may still follow.
type sarifRun struct {
	tool struct {
		Driver     sarifComponent
		Extensions []sarifComponent
	}
	bases     map[string]sarifArtifact
	artifacts []struct{ Location sarifArtifact }
	results   []*sarifResult
	rules     map[string]sarifRule
}

func readSARIFRun(d jsonStream, rep *report) error {
	run := sarifRun{rules: map[string]sarifRule{}}
	var invocations []struct{ ExecutionSuccessful json.RawMessage }
	var hasList, hasResults bool
	err := d.object(func(key string) error {
		switch key {
		case "invocations":
			return d.Decode(&invocations)
		case "tool":
			err := d.Decode(&run.tool)
			if run.tool.Driver.Name != "" {
				rep.Format = formatSARIF
			}
			for _, component := range append(slices.Clone(run.tool.Extensions), run.tool.Driver) {
				for _, rule := range component.Rules {
					run.rules[rule.ID] = rule
				}
			}
			return err
		case "originalUriBaseIds":
			return d.Decode(&run.bases)
		case "artifacts":
			return d.Decode(&run.artifacts)
		case "results":
			return d.nested('[', func() error {
				hasList = true
				return d.elements(func() error {
					hasResults = true
					return run.readResult(d, rep)
				})
			})
		}
		return d.skip()
	})
	for _, result := range run.results {
		run.count(result, rep)
	}
	for _, invocation := range invocations {
		if err == nil && !hasResults && string(invocation.ExecutionSuccessful) == "false" {
			return fmt.Errorf("%w: the tool says that it failed to run; mend that, and run it again", errNoResults)
		}
	}
	if err == nil && !hasList { // A clean scan has an empty list.
		return fmt.Errorf("%w: a run has no `results`, which means that the tool did not finish; mend that, and run it again", errNoResults)
	}
	return err
}

func (run *sarifRun) readResult(d jsonStream, rep *report) error {
	result := new(sarifResult)
	if err := d.Decode(result); err != nil {
		return err
	}
	if result.RuleID != "" && result.Message.Text != "" {
		rep.Format = formatSARIF
	}
	suppressed := slices.ContainsFunc(result.Suppressions, func(s sarifSuppression) bool {
		return !isAnyOf([]byte(cmp.Or(s.Status, s.State)), "rejected", "underReview")
	})
	switch {
	case suppressed, result.BaselineState == "absent", isAnyOf([]byte(result.Kind), "pass", "notApplicable", "informational"):
	case run.canResolve(result):
		run.count(result, rep)
	default:
		run.results = append(run.results, result)
	}
	return nil
}

func (run *sarifRun) canResolve(result *sarifResult) bool {
	for _, location := range result.Locations {
		artifact := location.PhysicalLocation.ArtifactLocation
		if artifact.URI == "" && run.artifacts == nil || artifact.URIBaseID != "" && run.bases == nil {
			return false
		}
	}
	return run.tool.Driver.Name != ""
}

func (run *sarifRun) count(result *sarifResult, rep *report) {
	rule := run.ruleOf(result)
	f := finding{
		rule: cmp.Or(result.RuleID, result.Rule.ID, rule.ID), message: result.Message.Text,
		clippy: strings.EqualFold(run.tool.Driver.Name, "clippy"),
	}
	switch severity := cmp.Or(result.Properties.Severity, rule.Properties.Severity); {
	case severity.value >= 9:
		f.class = critical
	case severity.value >= 7:
		f.class = high
	case severity.given, !isWarning(cmp.Or(result.Level, rule.DefaultConfiguration.Level)):
		return
	}
	var places []place
	for _, location := range result.Locations {
		physical := location.PhysicalLocation
		artifact := physical.ArtifactLocation
		if listed, found := at(run.artifacts, artifact.Index); found && artifact.URI == "" {
			artifact = listed.Location
		}
		line := physical.Region.StartLine.int()
		places = append(places, place{sarifPath(artifact.URI), line})
		if base := run.bases[artifact.URIBaseID].URI; base != "" {
			places = append(places, place{sarifPath(strings.TrimSuffix(base, "/") + "/" + artifact.URI), line})
		}
	}
	rep.addFinding(f, places...)
}

func (run *sarifRun) ruleOf(result *sarifResult) sarifRule {
	component := run.tool.Driver
	if extension, found := at(run.tool.Extensions, result.Rule.ToolComponent.Index); found {
		component = extension
	}
	id := cmp.Or(result.RuleID, result.Rule.ID)
	indexed, found := at(component.Rules, cmp.Or(result.RuleIndex, result.Rule.Index))
	if named, known := run.rules[id]; known && (!found || indexed.ID != id) {
		return named // Some tools write an index of 0 for every result.
	}
	return indexed
}

// sarifPath unescapes a relative URI. An absolute one is unescaped when it is located.
func sarifPath(uri string) string {
	if strings.HasPrefix(uri, "file:") {
		return uri
	}
	return unescapeURI(uri)
}

func at[T any](list []T, index number) (item T, found bool) {
	if i := index.int(); index.given && i >= 0 && i < len(list) {
		return list[i], true
	}
	return item, false
}
