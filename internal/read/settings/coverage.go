package settings

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/script"
	"github.com/wiggum/wiggum/internal/read/source"
)

// Threshold is the least coverage that a project accepts.
type Threshold struct {
	Key     string // tells it from the others in its file
	Name    string // the end of its key, as people know it
	Measure string // "branch", "function" or "statement"; empty for lines and for the total
	Percent float64
	Line    int
}

type thresholdSetting struct {
	files fileNames
	key   func() *regexp.Regexp
	scale float64 // makes a percentage of it
}

const measures = `(lines|branches|functions|statements)`

var thresholdSettings = sync.OnceValue(func() []thresholdSetting {
	in := func(file, key string, scale float64) thresholdSetting {
		return thresholdSetting{fileNames(file), lazy.Pattern(`(` + key + `)$`), scale}
	}
	return []thresholdSetting{
		in(pytestFiles+" .coveragerc{,.toml} {,.}tarpaulin.toml", `\.fail[-_]under`, 1),
		in(jestFiles+" "+vitestFiles+" package.json karma.conf.*", `(^|\.)(coveragethreshold|coverage|nyc|c8|check)\.(.*\.)?`+measures, 1),
		in(".{nyc,c8}rc{,.*} nyc.config.*", `^(module\.exports\.|export\.default\.)?`+measures, 1),
		in("bunfig.toml", `coveragethreshold`, 100),
		in("{,.}codecov.y{,a}ml", `status\..*target`, 1),
		in(".testcoverage.y{,a}ml", `^threshold\.\w+`, 1),
		in("*helper.rb .simplecov", `minimum_coverage\w*(\.\w+)?|^branch`, 1),
		in("pom.xml", `\.limit\.minimum`, 100),
		in(gradleFiles, `\.limit\.minimum(\.bigdecimal)?`, 100),
		in(gradleFiles, `\.(minbound|bound\.minvalue)`, 1),
		in(dotnetFiles, `\.threshold`, 1),
	}
})

var (
	thresholdFlag = lazy.Pattern(`(--(?:cov-)?fail-under[\w-]*|--(?:coverage\.thresholds\.|test-coverage-)?` + measures + `|[-/]p:Threshold|\b(?:MIN(?:IMUM)?_COVERAGE|COVERAGE_(?:THRESHOLD|MIN(?:IMUM)?)))` +
		`(?:["']?\s*[:?]?[=:,]\s*| +)["']?(\d+(?:\.\d+)?)\b`)
	measureWord   = lazy.Pattern(`branch|function|statement`)
	coverageWords = []string{"cov", "c8 ", "nyc ", "fail-under", "threshold"}
)

// HoldsThresholds reports whether a file of this name can set the least coverage.
func HoldsThresholds(file string) bool {
	return script.ReaderFor(file) != nil || slices.ContainsFunc(thresholdSettings(), func(s thresholdSetting) bool { return s.files.match(file) })
}

// Thresholds lists the coverage that a file demands, in its settings and on its command lines.
func Thresholds(file, text string) ([]Threshold, error) {
	var found []Threshold
	add := func(key, name, value string, scale float64, line int) {
		number, percent := strings.CutSuffix(value, "%")
		if n, err := strconv.ParseFloat(number, 64); err == nil {
			if !percent {
				n *= scale
			}
			found = append(found, Threshold{key, name, measureWord().FindString(name), n, line})
		}
	}
	for i, line := range strings.Split(text, "\n") {
		lower := strings.ToLower(line)
		if !slices.ContainsFunc(coverageWords, func(word string) bool { return strings.Contains(lower, word) }) {
			continue
		}
		for _, flag := range thresholdFlag().FindAllStringSubmatch(source.WithoutComment(file, line), -1) {
			add(flag[1], flag[1], flag[3], 1, i+1)
		}
	}
	read := sync.OnceValues(func() ([]entry, error) { return entriesOf(file, text) })
	var failure error
	for _, s := range thresholdSettings() {
		if !s.files.match(file) {
			continue
		}
		entries, err := read()
		failure = cmp.Or(failure, err)
		for _, e := range entries {
			if s.key().MatchString(e.key) {
				add(e.key, e.name(), e.value, s.scale, e.line)
			}
		}
	}
	return found, failure
}
