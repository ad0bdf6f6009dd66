package evidence

import (
	"errors"
	"fmt"

	"github.com/wiggum/wiggum/rules"
)

// ProofVersion is the version of the report that `wiggum prove` writes.
const ProofVersion = 1

// Proof is the report of `wiggum prove`.
type Proof struct {
	Version int    `json:"wiggum_prove"`
	HeadSHA string `json:"head_sha"`
	BaseSHA string `json:"base_sha"`
	rules.Proof
	Command []string `json:"command"`
	// Tests lists the test files that the change adds, edits or removes.
	Tests []string `json:"tests"`
	// Unproven lists source files whose own tests changed. Those tests cannot run without the change.
	Unproven []string `json:"unproven"`

	results int // how many of the two results a report gave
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
	return nil
}
