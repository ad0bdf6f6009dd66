package loop

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	keptInMemory = 1 << 20
	maxOutput    = 256 << 20 // the limit of a report
)

// errNotKept marks output that was lost through a fault of the machine, and not of the work.
var errNotKept = errors.New("it could not be kept; make room in the temporary folder, or name another with TMPDIR")

// output takes whatever a command prints, in bounded memory and disk. It always has the end.
type output struct {
	start []byte // set once there is more than is kept in memory
	end   []byte
	size  int64
	spool *os.File // all of it, once that is more than is kept in memory
	lost  error    // why only the start and the end are left
}

func (o *output) Write(data []byte) (int, error) {
	o.end = append(o.end, data...)
	if o.size += int64(len(data)); o.size > keptInMemory && o.lost == nil {
		if o.start == nil {
			o.start = append(bytes.Clone(o.end), '\n')
		}
		if o.lost = o.spill(data); o.lost != nil {
			o.discard()
		}
	}
	if len(o.end) > 2*keptInMemory {
		o.end = o.end[:copy(o.end, o.end[len(o.end)-keptInMemory:])]
	}
	return len(data), nil
}

func (o *output) spill(data []byte) (err error) {
	if o.size > maxOutput {
		return fmt.Errorf("it is larger than the limit of %d MB", maxOutput>>20)
	}
	if o.spool == nil {
		if o.spool, err = os.CreateTemp("", "wiggum-output-"); err != nil {
			return fmt.Errorf("%w: %w", errNotKept, err)
		}
		data = o.end
	}
	if _, err = o.spool.Write(data); err != nil {
		return fmt.Errorf("%w: %w", errNotKept, err)
	}
	return nil
}

// whole returns all that was printed, or only its start and its last lines if the rest is lost.
func (o *output) whole() io.Reader {
	if o.spool != nil {
		return io.NewSectionReader(o.spool, 0, o.size)
	}
	return io.MultiReader(bytes.NewReader(o.start), bytes.NewReader(o.lastLines()))
}

func (o *output) lastLines() []byte {
	if o.size <= keptInMemory {
		return o.end
	}
	_, lines, _ := bytes.Cut(o.end[len(o.end)-keptInMemory:], []byte("\n"))
	return lines
}

func (o *output) discard() {
	if o.spool != nil {
		_ = errors.Join(o.spool.Close(), os.Remove(o.spool.Name())) // The system clears its temporary folder in the end.
		o.spool = nil
	}
}
