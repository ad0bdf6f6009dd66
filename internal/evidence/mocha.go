package evidence

// mochaLog reads the lists of Mocha's JSON reporter by result, since only those hold the hooks that failed.
type mochaLog struct {
	rep             *report
	counted, listed bool // failures
}

func (m *mochaLog) member(d jsonStream, key string) error {
	if key == "stats" {
		var stats struct{ Passes, Failures, PassPercent number }
		err := d.loosely(&stats)
		if stats.Passes.given && stats.Failures.given && !stats.PassPercent.given { // The last is mochawesome's.
			m.rep.Format, m.counted = formatMocha, stats.Failures.value > 0
		}
		return err
	}
	return d.array(func() error {
		var test struct {
			FullTitle, File string
			CurrentRetry    number
			Err             struct{ Message anyText }
		}
		if err := d.loosely(&test); err != nil {
			return err
		}
		if test.FullTitle != "" {
			m.rep.Format = formatMocha
		}
		c := testCase{name: []byte(test.FullTitle), file: []byte(test.File), message: test.Err.Message}
		switch {
		case key == "failures":
			c.outcome, m.listed = failed, true
		case key == "pending":
			c.outcome = skipped
		case test.CurrentRetry.value > 0:
			c.outcome = retried
		}
		m.rep.addCase(c)
		return nil
	})
}

func (m *mochaLog) end() {
	if m.counted && !m.listed {
		m.rep.addBrokenSuite(nil, nil)
	}
}
