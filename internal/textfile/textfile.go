// Package textfile reads text as editors and shells really save it.
package textfile

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader yields UTF-8 with no byte order mark, from UTF-8 or from UTF-16 with or without one.
// Bytes in any other encoding pass unchanged.
func NewReader(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	start, _ := buffered.Peek(4) // An error comes back at the first Read.
	return transform.NewReader(buffered, decoder(start))
}

// Decode is NewReader for text in memory.
func Decode(data []byte) []byte {
	decoded, _, _ := transform.Bytes(decoder(data), data) // It cannot fail: bad UTF-16 is replaced.
	return decoded
}

// decoder goes by the byte order mark. Without one, UTF-16 shows in the zero bytes of its first two characters.
func decoder(start []byte) transform.Transformer {
	var unmarked transform.Transformer = transform.Nop
	switch zero := func(i int) bool { return start[i] == 0 }; {
	case len(start) < 4:
	case !zero(0) && zero(1) && !zero(2) && zero(3):
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case zero(0) && !zero(1) && zero(2) && !zero(3):
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	}
	return unicode.BOMOverride(unmarked)
}

// Read decodes a file, and refuses one of more than limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MB; make it smaller", path, limit>>20)
	}
	return Decode(data), nil
}
