package evidence

import (
	"archive/zip"
	"bytes"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// zipped stores files, given as name and content, and lets lie alter what each header says.
func zipped(t *testing.T, lie func(*zip.FileHeader), files ...string) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		content := []byte(files[i+1])
		size := uint64(len(content))
		header := &zip.FileHeader{Name: files[i], CRC32: crc32.ChecksumIEEE(content), CompressedSize64: size, UncompressedSize64: size}
		if lie != nil {
			lie(header)
		}
		w, err := archive.CreateRaw(header)
		if err == nil {
			_, err = w.Write(content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestUnpack(t *testing.T) {
	good := junit("a")
	for name, c := range map[string]struct {
		artifact string
		passed   int
		err      error
	}{
		"bare":              {good, 1, nil},
		"bare and no use":   {"hello", 0, nil},
		"mixed":             {zipped(t, nil, "../a.xml", good, "b", good, "index.html", "<html>", "empty.log", ""), 2, nil},
		"a cut report":      {zipped(t, nil, "a.xml", good[:30]), 0, errCutShort},
		"an empty report":   {zipped(t, nil, "junit.xml", ""), 0, errEmpty},
		"a cut archive":     {zipped(t, nil, "a.xml", good)[:80], 0, zip.ErrFormat},
		"too large in all":  {zipped(t, func(h *zip.FileHeader) { h.UncompressedSize64 = maxBytes/2 + 1 }, "a", good, "b", good), 0, errTooLarge},
		"larger than said":  {zipped(t, func(h *zip.FileHeader) { h.UncompressedSize64 = 5 }, "a", good), 0, zip.ErrFormat},
		"damaged past note": {zipped(t, func(h *zip.FileHeader) { h.CRC32++ }, "a", "<x>"+strings.Repeat(" ", 2*window)), 0, zip.ErrChecksum},
	} {
		tally := NewTally("", nil)
		if err := Unpack(strings.NewReader(c.artifact), tally.AddHead); !errors.Is(err, c.err) || tally.Evidence().Passed != c.passed {
			t.Errorf("%s: got %d passed, %v; want %d, %v", name, tally.Evidence().Passed, err, c.passed, c.err)
		}
	}
}

func TestWalk(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"out/a[1].xml": junit("a"), "out/deep/b.xml": junit("b"), "out/notes.txt": "hello", "other/empty": "",
		"all.zip": zipped(t, nil, "a", junit("a", "b", "c")),
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for pattern, passed := range map[string]int{
		"out": 2, "out/**": 2, "out/*.xml": 1, "out/a[1].xml": 1, "all.zip": 3,
		"out/notes.txt": 0, "other/empty": 0, "other": 0, "absent": 0, "out/*.trx": 0,
	} {
		tally := NewTally("", nil)
		if err := Walk(pattern, tally.AddHead); (err != nil) != (passed == 0) || tally.Evidence().Passed != passed {
			t.Errorf("%s: got %d passed, %v; want %d", pattern, tally.Evidence().Passed, err, passed)
		}
	}
}
