package action

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/render"
)

const (
	maxSummary     = 1 << 20 // The runner discards a larger step summary whole.
	maxAnnotations = 10      // for each level
)

// severity is the level of an annotation.
type severity string

const (
	severityError   severity = "error"
	severityWarning severity = "warning"
	severityNotice  severity = "notice"
)

// annotation is a message that GitHub shows beside the run, and on a line of the diff if it has one.
type annotation struct {
	severity             severity
	title, message, path string
	line                 int
}

// runner speaks the runner's protocol. Nothing outside this file knows it.
type runner struct {
	log       io.Writer
	annotated map[severity]int
}

func newRunner(log io.Writer) *runner { return &runner{log: log, annotated: map[severity]int{}} }

func (*runner) input(name string) string {
	return strings.TrimSpace(os.Getenv("INPUT_" + strings.ToUpper(name)))
}

// setOutput uses a delimiter that no value can guess, so that no value can add an output.
func (*runner) setOutput(name, value string) error {
	delimiter := rand.Text()
	return appendTo("GITHUB_OUTPUT", name+"<<"+delimiter+"\n"+value+"\n"+delimiter+"\n")
}

// summarise takes at most maxSummary bytes of Markdown.
func (*runner) summarise(markdown string) error { return appendTo("GITHUB_STEP_SUMMARY", markdown) }

// annotate drops what the runner would not show; the log has it all.
func (r *runner) annotate(a annotation) {
	if r.annotated[a.severity]++; r.annotated[a.severity] > maxAnnotations {
		return
	}
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace
	properties := "title=" + property(render.Plain(a.title))
	if a.path != "" {
		properties += ",file=" + property(render.Plain(a.path))
		if a.line > 0 {
			properties += fmt.Sprintf(",line=%d", a.line)
		}
	}
	var lines []string
	for line := range strings.Lines(a.message) {
		lines = append(lines, strings.ReplaceAll(render.Plain(line), "%", "%25"))
	}
	fmt.Fprintf(r.log, "::%s %s::%s\n", a.severity, properties, strings.Join(lines, "%0A"))
}

// withCommandsStopped lets write put any text in the log, from any goroutine.
func (r *runner) withCommandsStopped(write func(log io.Writer)) {
	token := rand.Text()
	fmt.Fprintf(r.log, "::stop-commands::%s\n", token)
	defer fmt.Fprintf(r.log, "\n::%s::\n", token)
	write(&lockedWriter{w: r.log})
}

type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(data)
}

// appendTo adds to the file that a variable names. A runner that names none wants none.
func appendTo(variable, text string) error {
	path := os.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("writing to %s: %w", variable, err)
	}
	return nil
}
