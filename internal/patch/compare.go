package patch

import (
	"bytes"

	"github.com/wiggum/wiggum/rules"
)

// magicBytes is how much of an added binary file is kept to tell its kind.
const magicBytes = 512

// Side is a file before or after a change. The zero value is one that does not exist.
type Side struct {
	Data     []byte // at most its start when TooLarge
	TooLarge bool
}

// Compare fills in a file's diff from its two sides. It reports false for text that is too large to read.
func Compare(file *rules.File, before, after Side) bool {
	wasBinary := IsBinary(before.Data)
	if wasBinary {
		before = Side{} // Text that replaces a binary file is all new.
	}
	switch {
	case IsBinary(after.Data), wasBinary && file.Change == rules.Removed:
		file.Binary = true
		if file.Change == rules.Added {
			file.Magic = bytes.Clone(after.Data[:min(len(after.Data), magicBytes)])
		}
	case before.TooLarge || after.TooLarge:
		return false
	default:
		file.Hunks = Between(before.Data, after.Data)
	}
	return true
}
