// Command plant measures what the rules catch. Into each clone's last 300 changes it plants riders
// and each kind of shortcut, one at a time, and judges the result.
//
//	go run ./internal/replay/plant [-kind WORDS] [-missed] CLONE...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/wiggum/wiggum/rules"
)

const riders = "riders"

func main() {
	log.SetFlags(0)
	words := flag.String("kind", "", "plant only the kinds whose name holds these `words`")
	missed := flag.Bool("missed", false, "print each plant that was missed")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: plant [-kind WORDS] [-missed] CLONE...")
	}
	misses := io.Discard
	if *missed {
		misses = os.Stdout
	}
	if err := run(context.Background(), flag.Args(), *words, os.Stdout, misses); err != nil {
		log.Fatal(err)
	}
}

// score counts the plants of one kind.
type score struct{ caught, planted int }

func (s score) plus(other score) score {
	return score{s.caught + other.caught, s.planted + other.planted}
}

func (s score) String() string {
	if s.planted == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d (%d%%)", s.caught, s.planted, 100*s.caught/s.planted)
}

// run prints a table with a row for each kind, and a column for each clone.
func run(ctx context.Context, dirs []string, words string, out, misses io.Writer) error {
	chosen := slices.DeleteFunc(kinds(), func(k kind) bool { return !strings.Contains(k.name, words) })
	var rows []string
	for _, k := range chosen {
		rows = append(rows, k.name)
	}
	for i, k := range chosen {
		hasPeer := slices.ContainsFunc(chosen[:i], func(other kind) bool { return other.rule == k.rule })
		if hasPeer && !slices.Contains(rows, k.sum()) {
			rows = append(rows, k.sum())
		}
	}
	if strings.Contains(riders, words) {
		rows = append(rows, riders)
	}
	if len(rows) == 0 {
		return fmt.Errorf("no kind has %q in its name; run without -kind to see them", words)
	}
	var columns []map[string]score
	for _, dir := range dirs {
		scores, err := measure(ctx, dir, chosen, slices.Contains(rows, riders), misses)
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		columns = append(columns, scores)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "caught/planted\t%s\tall\n", strings.Join(shortNames(dirs), "\t"))
	for _, row := range rows {
		var total score
		fmt.Fprint(table, row)
		for _, scores := range columns {
			total = total.plus(scores[row])
			fmt.Fprint(table, "\t", scores[row])
		}
		fmt.Fprintf(table, "\t%s\n", total)
	}
	return table.Flush()
}

const allShortcuts = "all shortcuts"

// sum names the row that adds a kind up with the others of its rule.
func (k kind) sum() string {
	if k.rule == "" {
		return allShortcuts
	}
	return "all " + k.rule
}

func measure(ctx context.Context, dir string, chosen []kind, withRiders bool, misses io.Writer) (_ map[string]score, err error) {
	h, err := readHistory(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, h.repo.Close()) }()
	scores := map[string]score{}
	for _, k := range chosen {
		if scores[k.name], err = plantShortcuts(ctx, h, k, misses); err != nil {
			return nil, err
		}
		scores[k.sum()] = scores[k.sum()].plus(scores[k.name])
	}
	if withRiders {
		scores[riders] = plantRiders(h.changes, findDonors(h.changes), misses)
	}
	return scores, nil
}

// shortNames drops the folders that all the paths begin or end with.
func shortNames(dirs []string) []string {
	names := slices.Clone(dirs)
	for _, shared := range []string{`^[^/]*/`, `/[^/]*$`} {
		part := compiled(shared).FindString
		for len(names) > 1 && part(names[0]) != "" && !slices.ContainsFunc(names, func(name string) bool { return part(name) != part(names[0]) }) {
			for i, name := range names {
				names[i] = compiled(shared).ReplaceAllString(name, "")
			}
		}
	}
	return names
}

// only returns the default options with every other rule off.
func only(id string) rules.Options {
	options := rules.DefaultOptions()
	options.Levels = map[string]rules.Level{}
	for _, rule := range rules.All() {
		if rule.ID != id {
			options.Levels[rule.ID] = rules.Off
		}
	}
	return options
}

// blocking lists the findings that block for what they saw, and not for what they could not see.
func blocking(facts rules.Facts, options rules.Options) []rules.Finding {
	var findings []rules.Finding
	for _, result := range rules.Run(facts, options, time.Time{}) {
		findings = append(findings, result.Findings...)
	}
	return slices.DeleteFunc(findings, func(f rules.Finding) bool { return f.Level != rules.Block || f.Unknown })
}
