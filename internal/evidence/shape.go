package evidence

import (
	"bytes"

	"github.com/cespare/xxhash/v2"
)

// shape stands for a test's name without the parts that may differ from run to run. There are few
// enough of them to bound a map, and to fit a record's detail.
type shape uint32

const (
	fixedName shape = 0
	maxShapes       = 1 << 18
)

func (r *report) shapeOf(c testCase) shape {
	masked, suiteVaries := mask(r.scratch[:0], c.suite)
	masked, nameVaries := mask(append(masked, 0), c.name)
	r.scratch = masked
	if !suiteVaries && !nameVaries {
		return fixedName
	}
	return shape(xxhash.Sum64(masked)%maxShapes + 1)
}

// mask appends a name less its parameters in brackets, its temporary paths, and its words that hold
// a digit. The first word is an identifier, so `test_1` and `test_2` stay different tests.
func mask(out, name []byte) (masked []byte, varies bool) {
	for i := 0; i < len(name); {
		rest := name[i:]
		var size int
		switch c := rest[0]; {
		case i > 0 && (c == '[' || c == '(' || c == '{'):
			if size = bytes.LastIndexAny(rest, "])}") + 1; size == 0 {
				size = len(rest)
			}
		case (c == '/' || c == '\\') && isTemporary(rest[1:]):
			if size = bytes.IndexByte(rest, ' '); size < 0 {
				size = len(rest)
			}
		case isWord(c):
			digits := 0
			for ; size < len(rest) && (isWord(rest[size]) || i > 0 && rest[size] == '-'); size++ {
				if isDigit(rest[size]) {
					digits++
				}
			}
			if digits == 0 || i == 0 && !isDigit(c) && digits < generatedDigits {
				out, i = append(out, rest[:size]...), i+size
				continue
			}
		default:
			out, i = append(out, c), i+1
			continue
		}
		out, i, varies = append(out, '*'), i+size, true
	}
	return out, varies
}

// generatedDigits is how many digits show that a program, not a person, wrote an identifier.
const generatedDigits = 5

func isWord(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }

func isTemporary(path []byte) bool {
	return hasPrefix(path, "tmp") || hasPrefix(path, "Temp\\") || hasPrefix(path, "Temp/") ||
		hasPrefix(path, "_temp") || hasPrefix(path, "var/folders/")
}
