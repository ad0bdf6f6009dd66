package render

import (
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
)

// The picture's measures, in pixels. Steps are evenly spaced, since outcomes come in bursts and need not have a time.
const (
	pictureWidth = 830
	margin       = 16
	nameWidth    = 130
	stepWidth    = 18
	bandHeight   = 26
	laneHeight   = 54
	legendHeight = 32
	bandLeft     = margin + nameWidth
	bandRight    = pictureWidth - margin
	// The last stretch of a band is left free for the name of the present status.
	stepsShown = (bandRight - bandLeft - 96) / stepWidth
)

// The picture has a background of its own, so it is legible even where the page's theme is not the system's.
const timelineStyle = `<style>
text{font:12px system-ui,sans-serif;fill:#1f2328} .name{font-size:14px;font-weight:600} .faint{font-size:11px;fill:#59636e}
.status{font-size:11px;font-weight:600} .paper{fill:#fff;stroke:#d1d9e0}
.ACTIVE{fill:#dafbe1} .SUSPENDED{fill:#ffcecb} .REQUALIFYING{fill:#fae17d}
.success{fill:#1a7f37} .failure{fill:none;stroke:#a40e26;stroke-width:2.5;stroke-linecap:round} .change{stroke:#1f2328;stroke-width:2}
@media (prefers-color-scheme:dark){
text{fill:#f0f6fc} .faint{fill:#9198a1} .paper{fill:#0d1117;stroke:#3d444d}
.ACTIVE{fill:#12361f} .SUSPENDED{fill:#67161c} .REQUALIFYING{fill:#5c4400}
.success{fill:#56d364} .failure{stroke:#ffa198} .change{stroke:#f0f6fc}
}
</style>
`

// step is an outcome or, with no grade, a change of status.
type step struct {
	time   time.Time
	grade  health.Grade
	status health.Status // the component's, once the step is taken
}

// Timeline draws each component's latest outcomes over its states, as SVG.
func Timeline(state health.Amygdala, history health.History) string {
	var svg canvas
	height := margin + len(state.Components)*laneHeight + legendHeight
	svg.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`, pictureWidth, height)
	svg.add("%s\n<title>Each agent's latest outcomes and states, oldest first</title>\n%s", StatusMarker, timelineStyle)
	svg.add(`<rect class="paper" x="0.5" y="0.5" width="%d" height="%d" rx="6"/>`, pictureWidth-1, height-1)
	top := margin
	for _, name := range slices.Sorted(maps.Keys(state.Components)) {
		svg.lane(top, name, state.Breaker(name).Status, steps(name, history))
		top += laneHeight
	}
	svg.legend(top + legendHeight/2 - 4)
	svg.add("</svg>")
	return svg.String()
}

// steps merges a component's outcomes that count with its changes of status.
func steps(component string, history health.History) []step {
	var changes []health.Transition
	for _, change := range history.Transitions {
		if strings.EqualFold(change.Component, component) && change.From != change.To {
			changes = append(changes, change)
		}
	}
	var all []step
	status, counted, line := health.Active, history.Counted(component, health.Place{}), 0
	takeChanges := func(due func(health.Transition) bool) {
		for ; len(changes) > 0 && due(changes[0]); changes = changes[1:] {
			status = changes[0].To
			all = append(all, step{time: changes[0].Time, status: status})
		}
	}
	for _, outcome := range history.Outcomes {
		if !strings.EqualFold(outcome.Component, component) {
			continue
		}
		line++
		takeChanges(func(change health.Transition) bool { return change.Lines < line || change.Time.Before(outcome.Time) })
		if len(counted) > 0 && counted[0] == outcome {
			all, counted = append(all, step{time: outcome.Time, grade: outcome.Grade, status: status}), counted[1:]
		}
	}
	takeChanges(func(health.Transition) bool { return true })
	return all[max(0, len(all)-stepsShown):]
}

type canvas struct{ strings.Builder }

func (c *canvas) add(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *canvas) text(class, anchor string, x, y int, text string) {
	c.add(`<text class="%s" x="%d" y="%d" text-anchor="%s">%s</text>`, class, x, y, anchor, html.EscapeString(text))
}

func (c *canvas) band(status health.Status, x, y, width, height int) {
	c.add(`<rect class="%s" x="%d" y="%d" width="%d" height="%d"/>`, html.EscapeString(string(status)), x, y, width, height)
}

// mark tells the grades apart by shape as well as by colour.
func (c *canvas) mark(grade health.Grade, x, y int) {
	if grade == health.Success {
		c.add(`<circle class="success" cx="%d" cy="%d" r="5"/>`, x, y)
	} else {
		c.add(`<path class="failure" d="M%d %dl8 8m0-8l-8 8"/>`, x-4, y-4)
	}
}

func (c *canvas) lane(top int, name string, now health.Status, steps []step) {
	middle := top + bandHeight/2
	c.text("name", "start", margin, middle+5, clip(visible(name), 14))
	// Each band runs to the right edge, and the next is painted over it.
	painted := health.Status("")
	paint := func(status health.Status, x int) {
		if status != painted {
			c.band(status, x, top, bandRight-x, bandHeight)
			painted = status
		}
	}
	if len(steps) > 0 {
		paint(steps[0].status, bandLeft)
	}
	var times []time.Time
	for i, step := range steps {
		x := bandLeft + i*stepWidth + stepWidth/2
		if step.grade != "" {
			c.mark(step.grade, x, middle)
		} else {
			paint(step.status, x)
			c.add(`<path class="change" d="M%d %dv%d"/>`, x, top-2, bandHeight+4)
		}
		if !step.time.IsZero() {
			times = append(times, step.time)
		}
	}
	paint(now, bandLeft+len(steps)*stepWidth)
	c.text("status", "end", bandRight-6, middle+4, string(now))
	if len(times) > 0 {
		span := slices.Compact([]string{Moment(slices.MinFunc(times, time.Time.Compare)), Moment(slices.MaxFunc(times, time.Time.Compare))})
		c.text("faint", "start", bandLeft, top+bandHeight+15, strings.Join(span, " to "))
	}
}

func (c *canvas) legend(y int) {
	x := bandLeft
	label := func(text string) {
		c.text("faint", "start", x+22, y+4, strings.ToLower(text))
		x += 44 + 6*len(text)
	}
	for _, grade := range []health.Grade{health.Success, health.Failure} {
		c.mark(grade, x+9, y)
		label(string(grade))
	}
	for _, status := range []health.Status{health.Active, health.Suspended, health.Requalifying} {
		c.band(status, x, y-6, 16, 12)
		label(string(status))
	}
}
