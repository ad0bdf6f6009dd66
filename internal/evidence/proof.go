package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/wiggum/wiggum/rules"
)

// ProofVersion is the version of the report that `wiggum prove` writes.
const ProofVersion = 1

// mostUnproven caps the hunks that are remembered of a head.
const mostUnproven = 100

// Proof is the report of `wiggum prove`.
type Proof struct {
	Version int    `json:"wiggum_prove"`
	HeadSHA string `json:"head_sha"`
	BaseSHA string `json:"base_sha"`
	rules.Proof
	Command []string `json:"command"`
	// Tests lists the test files that the change adds, edits or removes.
	Tests []string `json:"tests"`
	// InlineTests lists source files whose own tests changed. Those tests cannot run without the change.
	InlineTests []string `json:"inline_tests"`
	// BaseBuildFails is whether the run on the base failed to build, so that perhaps no test ran.
	BaseBuildFails bool `json:"base_build_fails"`
	// Unproven lists the hunks without which the command still passes or, without Deep, InlineTests.
	Unproven []Unproven `json:"unproven"`
	Deep

	results int // how many of the two results a report gave
}

// Deep is what `prove --deep` adds to a report.
type Deep struct {
	OldTests OldTests `json:"old_tests,omitempty"` // empty without --deep
	// Without a hunk of Needed a test fails, and without one of BreakBuild the build does.
	Needed     []rules.Place `json:"hunks_needed,omitempty"`
	BreakBuild []rules.Place `json:"hunks_breaking_build,omitempty"`
	Left       int           `json:"hunks_left,omitempty"` // how many were not tried
}

// OldTests is how the base's tests fare on the head's source.
type OldTests string

// The values of OldTests.
const (
	OldTestsPass OldTests = "pass"
	OldTestsFail OldTests = "fail"
)

// Unproven is a hunk or, with no line, a whole file. In JSON a file is only its path.
type Unproven rules.Place

// MarshalJSON implements json.Marshaler.
func (u Unproven) MarshalJSON() ([]byte, error) {
	if u.Line == 0 {
		return json.Marshal(u.Path)
	}
	return json.Marshal(rules.Place(u))
}

// UnmarshalJSON implements json.Unmarshaler.
func (u *Unproven) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &u.Path)
	}
	return json.Unmarshal(data, (*rules.Place)(u))
}

// UnprovenHunks returns the hunks among Unproven.
func (p *Proof) UnprovenHunks() (hunks []rules.Place) {
	for _, u := range p.Unproven {
		if u.Line > 0 {
			hunks = append(hunks, rules.Place(u))
		}
	}
	return hunks
}

// detailOf adds up the proofs that pass on the head. Each may run other tests, so a hunk is unproven
// only if none of them needs it.
func detailOf(proofs []*Proof) (detail rules.ProofDetail) {
	var unproven []rules.Place
	settled := map[rules.Place]bool{}
	for _, p := range proofs {
		if !p.PassesOnHead {
			continue
		}
		detail.BaseBuildFails = detail.BaseBuildFails || p.BaseBuildFails
		detail.OldTestsFail = detail.OldTestsFail || p.OldTests == OldTestsFail
		detail.HunksLeft = max(detail.HunksLeft, p.Left)
		unproven = append(unproven, p.UnprovenHunks()...)
		for _, hunk := range slices.Concat(p.Needed, p.BreakBuild) {
			settled[hunk] = true
		}
	}
	for _, hunk := range unproven {
		if !settled[hunk] && len(detail.Unproven) < mostUnproven {
			settled[hunk], detail.Unproven = true, append(detail.Unproven, hunk)
		}
	}
	return detail
}

func (p *Proof) member(d jsonStream, key string) error {
	switch key {
	case "wiggum_prove":
		return d.Decode(&p.Version)
	case "head_sha":
		return d.Decode(&p.HeadSHA)
	case "base_sha":
		return d.Decode(&p.BaseSHA)
	case "command":
		return d.Decode(&p.Command)
	case "tests":
		return d.Decode(&p.Tests)
	case "unproven":
		return d.Decode(&p.Unproven)
	case "inline_tests":
		return d.Decode(&p.InlineTests)
	case "base_build_fails":
		return d.Decode(&p.BaseBuildFails)
	case "old_tests":
		return d.Decode(&p.OldTests)
	case "hunks_needed":
		return d.Decode(&p.Needed)
	case "hunks_breaking_build":
		return d.Decode(&p.BreakBuild)
	case "hunks_left":
		return d.Decode(&p.Left)
	case "fails_on_base":
		p.results++
		return d.Decode(&p.FailsOnBase)
	case "passes_on_head":
		p.results++
		return d.Decode(&p.PassesOnHead)
	}
	return d.skip()
}

func (p *Proof) check() error {
	if p.Version != ProofVersion {
		return fmt.Errorf("a proof of version %d, where this wiggum reads version %d", p.Version, ProofVersion)
	}
	if p.HeadSHA == "" || p.results != 2 {
		return errors.New("a proof without its head or its results")
	}
	if !slices.Contains([]OldTests{"", OldTestsPass, OldTestsFail}, p.OldTests) {
		return fmt.Errorf("a proof whose old_tests is %.20q, and neither pass nor fail", p.OldTests)
	}
	return nil
}
