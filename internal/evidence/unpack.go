package evidence

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
)

// maxDirectory bounds a zip's list of files, which is held in memory: about 100,000 names.
const maxDirectory = 16 << 20

var errTooManyFiles = errors.New("it holds too many files; upload the reports in an artifact of their own")

// Unpack gives add each file of an artifact, which is a zip or one bare file, in the order of their
// names. It passes over those for which add returns errUnrecognised, and stops at any other error.
func Unpack(artifact io.Reader, add func(name string, r io.Reader) error) error {
	in := bufio.NewReader(&limitedReader{r: artifact})
	start, err := in.Peek(4)
	if len(start) == 0 && errors.Is(err, io.EOF) {
		return errors.New("the artifact is empty; upload it again")
	}
	if !isZip(start) {
		return unlessUnrecognised(add("artifact", in))
	}
	// A zip is read from its end, so it waits on disk instead of in memory.
	spool, err := os.CreateTemp("", "wiggum-artifact-")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	size, err := io.Copy(spool, in)
	if err != nil {
		return err
	}
	return unzip(spool, size, add)
}

func isZip(start []byte) bool {
	return hasPrefix(start, "PK\x03\x04") || hasPrefix(start, "PK\x05\x06")
}

func unzip(file io.ReaderAt, size int64, add func(name string, r io.Reader) error) error {
	metered := &meteredReaderAt{r: file, left: maxDirectory}
	archive, err := zip.NewReader(metered, size)
	if errors.Is(err, errTooManyFiles) {
		return err
	} else if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // No name is used as a path.
		return fmt.Errorf("the archive is corrupt or cut short; upload it again: %w", err)
	}
	metered.left = 2 * maxBytes // Files that overlap cannot make the work larger than the archive.

	// The zip reader refuses a file that inflates past its declared size, so these sizes bind.
	var total uint64
	for _, f := range archive.File {
		if total += min(f.UncompressedSize64, maxBytes+1); total > maxBytes {
			return fmt.Errorf("unpacked, the archive is %w", errTooLarge)
		}
	}
	for _, f := range inReadingOrder(archive.File, func(f *zip.File) string { return f.Name }) {
		if f.FileInfo().IsDir() || strings.HasPrefix(path.Base(f.Name), "._") { // macOS adds the latter.
			continue
		}
		content, err := f.Open()
		if err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		err = unlessUnrecognised(add(f.Name, content))
		if err == nil {
			// Damage can make a report unrecognisable, and then only the checksum tells.
			if _, err = io.Copy(io.Discard, content); err != nil {
				err = fmt.Errorf("%s: %w", f.Name, err)
			}
		}
		if err := errors.Join(err, content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func unlessUnrecognised(err error) error {
	if errors.Is(err, errUnrecognised) {
		return nil
	}
	return err
}

// meteredReaderAt fails once it has given out its allowance.
type meteredReaderAt struct {
	r    io.ReaderAt
	left int64
}

func (m *meteredReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if m.left -= int64(len(p)); m.left < 0 {
		return 0, errTooManyFiles
	}
	return m.r.ReadAt(p, offset)
}
