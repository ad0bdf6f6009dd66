package gitrepo

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os/exec"
	"sync"
)

// batch is a git process that answers one question after another, and keeps its caches between them.
type batch struct {
	questions io.WriteCloser
	answers   *bufio.Reader
	close     func() error
}

func startBatch(cmd *exec.Cmd) (*batch, error) {
	questions, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	b := &batch{questions: questions, answers: bufio.NewReaderSize(answers, 64<<10)}
	b.close = sync.OnceValue(func() error {
		closed := questions.Close()
		_, drained := io.Copy(io.Discard, answers) // It cannot end while it has more to write.
		return explain(cmd, cmp.Or(cmd.Wait(), closed, drained))
	})
	return b, explain(cmd, cmd.Start())
}

// batches holds as many of one kind as were ever needed at once.
type batches struct {
	start func() (*batch, error)

	mu   sync.Mutex
	idle []*batch
}

func (s *batches) take() (*batch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.idle) == 0 {
		return s.start()
	}
	b := s.idle[0]
	s.idle = s.idle[1:]
	return b, nil
}

func (s *batches) put(b *batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, b)
}

func (s *batches) close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.idle {
		err = errors.Join(err, b.close())
	}
	return err
}
