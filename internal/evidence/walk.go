package evidence

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Walk gives add the reports that a pattern names: a file, a zip, a folder or a glob. A file that is
// named outright must be a report. Among several, those that are none are passed over, but one must be.
func Walk(pattern string, add func(name string, r io.Reader) error) error {
	reports := 0
	counting := func(name string, r io.Reader) error {
		err := add(name, r)
		if err == nil {
			reports++
		}
		return err
	}
	info, err := os.Stat(pattern)
	if err == nil && !info.IsDir() {
		err = addFile(pattern, true, counting)
	} else {
		err = addAll(pattern, err == nil, counting)
	}
	if err == nil && reports == 0 {
		return fmt.Errorf("%s holds no report; check the path, and that the step which writes it ran", pattern)
	}
	return err
}

func addAll(pattern string, isFolder bool, add func(name string, r io.Reader) error) error {
	roots := []string{pattern}
	if !isFolder {
		var err error
		if roots, err = doublestar.FilepathGlob(pattern, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow()); err != nil {
			return fmt.Errorf("%s: %w", pattern, err)
		}
		if len(roots) == 0 {
			return fmt.Errorf("%s: no such report; check the path, and that the step which writes it ran", pattern)
		}
	}
	var files []string
	for _, root := range roots {
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			root += string(filepath.Separator) // so that a link to a folder is entered
		}
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if info, statErr := os.Stat(path); statErr == nil && info.Mode().IsRegular() {
				files = append(files, filepath.Clean(path))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	files = inReadingOrder(files, func(file string) string { return file })
	for _, file := range slices.Compact(files) { // A glob may match a folder and its files.
		if err := unlessUnrecognised(addFile(file, false, add)); err != nil {
			return err
		}
	}
	return nil
}

// addFile opens a zip only if it was named outright: those in a folder are traces, jars and the like.
func addFile(path string, outright bool, add func(name string, r io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !outright || !info.Mode().IsRegular() {
		return add(path, file)
	}
	if info.Size() > maxBytes {
		return fmt.Errorf("%s: %w", path, errTooLarge)
	}
	start := make([]byte, 4)
	if _, err := file.ReadAt(start, 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !isZip(start) {
		return add(path, file)
	}
	if err := unzip(file, info.Size(), add); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
