package command

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/testkit"
)

func TestParse(t *testing.T) {
	for comment, want := range map[string]string{
		"/wiggum": "[{help []}]",
		"Agreed.\r\n\r\n/Wiggum  PAUSE release week\r\n/wiggum status": "[{pause [release week]} {status []}]",
		"/wiggum waive `checks-12ab34` see `docs/a.md`":                "[{waive [checks-12ab34 see docs/a.md]}]",
		"/wiggum recheck\n---\nSent from my phone":                     "[{recheck []}]",
		"/wiggum pause `v2` ships\r\n/wiggum status\r\n===":            "[{pause [v2 ships]} {status []}]",
		"# /wiggum merge\n/wiggum status":                              "[{status []}]",
		"> /wiggum merge\n---":                                         "[]",
		"```\n/wiggum merge\n---\n```":                                 "[]",
		"[/wiggum merge](docs)":                                        "[]",
		"/wiggums merge":                                               "[]",
		"please /wiggum merge":                                         "[]",
		"`/wiggum merge`":                                              "[]",
		"`x` /wiggum merge":                                            "[]",
		"    /wiggum merge":                                            "[]",
		"> ok\n/wiggum merge":                                          "[]",
		"<pre>\n/wiggum merge</pre>":                                   "[]",
		"<!--\n/wiggum merge":                                          "[]",
	} {
		if got := fmt.Sprint(Parse(comment)); got != want {
			t.Errorf("%q holds %s, want %s", comment, got, want)
		}
	}
}

// FuzzRefusal holds that nothing which wiggum says of a command can be a command.
func FuzzRefusal(f *testing.F) {
	f.Add("/wiggum `\n/wiggum merge`")
	f.Add("/wiggum " + render.Marker)
	f.Fuzz(func(t *testing.T, comment string) {
		for _, call := range Parse(comment) {
			if reply := (publish.Refused{Command: call.name, Reason: "No."}).Error(); len(Parse(reply)) > 0 {
				t.Errorf("%q is answered with the command %q", comment, reply)
			}
		}
	})
}

func TestTheManualListsEveryCommand(t *testing.T) {
	const path, start, end = "../../docs/commands.md", "<!-- generated: commands -->\n", "<!-- end -->"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(page), start)
	_, after, _ := strings.Cut(rest, end)
	testkit.Golden(t, path, []byte(before+start+reference()+end+after))
	if calls := Parse(reference()); len(calls) > 0 {
		t.Errorf("the help holds the commands %v", calls)
	}
}
