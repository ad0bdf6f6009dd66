// Package textfile reads text as editors and shells really save it.
package textfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader yields UTF-8 with no byte order mark, from UTF-8 or from UTF-16 with or without one.
func NewReader(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	start, _ := buffered.Peek(4) // An error comes back at the first Read.
	utf16 := func(order unicode.Endianness) io.Reader {
		return transform.NewReader(buffered, unicode.UTF16(order, unicode.UseBOM).NewDecoder())
	}
	zero := func(i int) bool { return start[i] == 0 }
	switch {
	case bytes.HasPrefix(start, []byte("\xEF\xBB\xBF")):
		_, _ = buffered.Discard(3) // These bytes were just peeked.
	case bytes.HasPrefix(start, []byte("\xFF\xFE")), len(start) == 4 && !zero(0) && zero(1) && !zero(2) && zero(3):
		return utf16(unicode.LittleEndian)
	case bytes.HasPrefix(start, []byte("\xFE\xFF")), len(start) == 4 && zero(0) && !zero(1) && zero(2) && !zero(3):
		return utf16(unicode.BigEndian)
	}
	return buffered
}

// Decode is NewReader for text in memory.
func Decode(data []byte) []byte {
	if len(data) > 1 && data[0] != 0 && data[0] < utf8.RuneSelf && data[1] != 0 {
		return data // It can only be UTF-8, and needs no copy.
	}
	decoded, _ := io.ReadAll(NewReader(bytes.NewReader(data))) // Memory cannot fail, and bad UTF-16 is replaced.
	return decoded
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
