package decide

// account keeps what came of a pull request that has ended, for `wiggum report`.
func (d *Decision) account(j *Judged) error {
	if j.Header.IsOpen() {
		return nil
	}
	return d.files.KeepAccount(d.index, j.record, j.record.Account(j.Header), d.Now)
}
