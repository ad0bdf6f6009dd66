package evidence

import "strings"

// rspecLog reads the output of `rspec --format json`.
type rspecLog struct {
	rep     *report
	listed  bool   // a failure
	trouble []byte // what it said of an error outside the examples
	summary struct {
		Examples number `json:"example_count"`
		Failures number `json:"failure_count"`
		Errors   number `json:"errors_outside_of_examples_count"`
	}
}

func (r *rspecLog) member(d jsonStream, key string) error {
	switch key {
	case "summary":
		err := d.loosely(&r.summary)
		if r.summary.Examples.given {
			r.rep.Format = formatRSpec
		}
		return err
	case "messages":
		return d.array(func() error {
			var message string
			err := d.loosely(&message)
			if len(r.trouble) == 0 && strings.Contains(message, "error occurred") {
				r.trouble = appendLine(nil, []byte(message))
			}
			return err
		})
	}
	return d.array(func() error { return r.example(d) })
}

func (r *rspecLog) example(d jsonStream) error {
	var example struct {
		Name      string `json:"full_description"`
		File      string `json:"file_path"`
		Status    string
		Exception struct{ Message anyText }
	}
	if err := d.loosely(&example); err != nil {
		return err
	}
	if example.Name != "" && example.Status != "" {
		r.rep.Format = formatRSpec
	}
	c := testCase{suite: []byte(strings.TrimPrefix(example.File, "./")), name: []byte(example.Name), message: example.Exception.Message}
	switch example.Status {
	case "passed":
	case "pending":
		c.outcome = skipped
	default:
		c.outcome, r.listed = failed, true
	}
	r.rep.addCase(c)
	return nil
}

func (r *rspecLog) end() {
	if r.summary.Errors.value > 0 || r.summary.Failures.value > 0 && !r.listed {
		r.rep.addBrokenSuite(nil, r.trouble)
	}
}
