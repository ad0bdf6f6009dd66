package page

import (
	"fmt"
	"strings"
)

// amount is how much there is of something, whose name is also its style.
type amount struct {
	class string
	count int
}

type day struct {
	date    string
	amounts []amount
}

// part is an amount as a share of the chart's height or width.
type part struct {
	Class   string
	Percent int
}

// chart is a stacked column for each day.
type chart struct {
	Label, First, Last string
	Peak               int
	Columns            []column
}

type column struct {
	Title string
	Parts []part
}

func chartOf(label string, days []day) chart {
	c := chart{Label: label, First: days[0].date, Last: days[len(days)-1].date}
	for _, d := range days {
		total := 0
		for _, a := range d.amounts {
			total += a.count
		}
		c.Peak = max(c.Peak, total)
	}
	for _, d := range days {
		var counts []string
		for _, a := range d.amounts {
			counts = append(counts, fmt.Sprintf("%s %d", a.class, a.count))
		}
		c.Columns = append(c.Columns, column{d.date + ": " + strings.Join(counts, ", "), parts(d.amounts, c.Peak)})
	}
	return c
}

// parts rounds up, so that a little never looks like nothing.
func parts(amounts []amount, whole int) []part {
	var all []part
	for _, a := range amounts {
		if a.count > 0 {
			all = append(all, part{a.class, (a.count*100 + whole - 1) / whole})
		}
	}
	return all
}
