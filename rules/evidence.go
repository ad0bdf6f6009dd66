package rules

// Evidence is what the head's test and lint reports add up to. It is small whatever the size of the
// reports, since it is remembered between judgements: the counts are exact and the lists are capped.
type Evidence struct {
	TestReports int `json:"test_reports,omitempty"`
	LintReports int `json:"lint_reports,omitempty"`

	Passed  int `json:"passed,omitempty"`
	Failed  int `json:"failed,omitempty"`
	Skipped int `json:"skipped,omitempty"`
	Retried int `json:"retried,omitempty"`

	FailedTests  []Test `json:"failed_tests,omitempty"`  // sorted
	RetriedTests []Test `json:"retried_tests,omitempty"` // sorted

	// Compared is whether the base had test reports to compare with.
	Compared bool `json:"compared,omitempty"`
	// FailedOnBase counts the failed tests that fail in the base's reports too.
	FailedOnBase int `json:"failed_on_base,omitempty"`
	// Vanished holds tests that ran in the base's reports and are skipped or absent in the head's.
	Vanished      []Test `json:"vanished,omitempty"`
	VanishedCount int    `json:"vanished_count,omitempty"`
	// UnrunTests counts the base's tests in packages that did not run at all on the head, and that the
	// diff leaves alone. They are not among the vanished.
	UnrunTests    int      `json:"unrun_tests,omitempty"`
	UnrunPackages []string `json:"unrun_packages,omitempty"` // sorted

	// Lint and security findings count only where they fall on added lines.
	Warnings       int     `json:"warnings,omitempty"`
	ClippyWarnings int     `json:"clippy_warnings,omitempty"`
	Critical       int     `json:"critical,omitempty"`
	High           int     `json:"high,omitempty"`
	Security       []Alert `json:"security,omitempty"` // critical ones first

	// Proofs holds the reports of `wiggum prove` that are tied to this head.
	Proofs []Proof `json:"proofs,omitempty"`
	// ProofDetail is what else those of them say that pass on the head.
	ProofDetail ProofDetail `json:"proof_detail,omitzero"`
}

// Test names one test in a report.
type Test struct {
	Suite   string `json:"suite,omitempty"` // its class, package or file
	Name    string `json:"name"`
	Skipped bool   `json:"skipped,omitempty"` // of a vanished test: skipped rather than absent
	// Message is what a failed test said, on one short line. It varies from run to run, so it is
	// never part of a finding's id or of an error's digest.
	Message string `json:"message,omitempty"`
}

// String gives the test's full name.
func (t Test) String() string {
	if t.Suite == "" {
		return t.Name
	}
	return t.Suite + " " + t.Name
}

// Alert is a critical or high security finding on an added line.
type Alert struct {
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Rule     string `json:"rule"`
	Message  string `json:"message"`
	Critical bool   `json:"critical,omitempty"`
}

// Proof is the result of running the changed tests with and without the change.
type Proof struct {
	FailsOnBase  bool `json:"fails_on_base"`
	PassesOnHead bool `json:"passes_on_head"`
}
