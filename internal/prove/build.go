package prove

import (
	"bytes"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// brokenBuild matches what tools print when they cannot compile or load the tests.
var brokenBuild = lazy.Pattern(strings.Join([]string{
	`\[(build|setup) failed\]|\S+\.go:\d+:\d+: undefined: `, // Go
	`could not compile `, // Cargo
	`COMPILATION ERROR|Compilation (failed|error)|\.java:\d+: error: `, // Maven, Gradle, javac
	`error (TS|CS)\d+`, // TypeScript, C#
	`\.(c|cc|cpp|h|hpp|zig):\d+:\d+: (fatal )?error: |undefined reference to `,                                    // C and its kin
	`errors? during collection|ImportError while |Failed to import test module|^(Import|ModuleNotFound)Error: `,   // Python
	`ERR_MODULE_NOT_FOUND|Cannot find module |does not provide an export named|suite failed to run|Failed Suites`, // Node
	`cannot load such file|errors? occurred outside of examples`,                                                  // Ruby
}, "|"))

const (
	longestLine = 1000 // what is read of a line of output
	mostSigns   = 1000
)

// buildWatch collects the signs of a broken build from output as it passes.
type buildWatch struct {
	line  []byte
	signs []string
}

func (w *buildWatch) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		w.line = append(w.line, piece[:min(len(piece), longestLine-len(w.line))]...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			w.end()
		}
	}
	return len(data), nil
}

// end reads what is left of a line, and returns the signs so far.
func (w *buildWatch) end() []string {
	if sign := string(brokenBuild().Find(w.line)); sign != "" && len(w.signs) < mostSigns && !slices.Contains(w.signs, sign) {
		w.signs = append(w.signs, sign)
	}
	w.line = w.line[:0]
	return w.signs
}

// failsToBuild reports whether a run failed with a sign of a broken build. One that the run on the
// head shows too says nothing: a compiler's tests print such things.
func (p *prover) failsToBuild(run outcome) bool {
	return !run.OK() && slices.ContainsFunc(run.signs, func(sign string) bool { return !slices.Contains(p.onHead.signs, sign) })
}
