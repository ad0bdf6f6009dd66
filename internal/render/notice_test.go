package render

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

var (
	aliveInSlack      = regexp.MustCompile(`[<>\n]|://|www\.`)
	aliveInSlackProse = regexp.MustCompile(`[*_~@\[]|:\w+:`)
)

func FuzzNotice(f *testing.F) {
	for _, odd := range append(oddTexts, "<!channel> <@U1> <https://example.com|x>") {
		f.Add(odd)
	}
	renderings := func(odd string) []string {
		result := filledWith(odd)
		return []string{Wake("Go on.", result), Markdown(append(Needs(result, result.Findings), Line{Text: odd + " k"}))}
	}
	harmless := renderings("harmless")
	f.Fuzz(func(t *testing.T, odd string) {
		odd = odd[:min(len(odd), 200)]
		for i, markdown := range renderings(odd) {
			if got := parse(markdown); !slices.Equal(got.structure, parse(harmless[i]).structure) || aliveOnGitHub.MatchString(got.prose) {
				t.Errorf("came alive:\n%s", markdown)
			}
		}
		chat := Slack(odd)
		for i, part := range strings.Split(chat, "`") {
			if aliveInSlack.MatchString(part) || i%2 == 0 && aliveInSlackProse.MatchString(part) {
				t.Errorf("came alive in Slack: %q", chat)
			}
		}
	})
}

func TestAWakeListsOnlyWhatTheAuthorCanCure(t *testing.T) {
	result := examples()["blocked"]
	result.Findings = append(result.Findings, finding("policy", rules.Block, rules.Human, "amygdala.yml", 1, "It changes the policy.", "Ask."))
	wake := Wake("@claude", result)
	if !strings.HasPrefix(wake, "@claude\n") || strings.Count(wake, "**Fix:**") != 2 || !strings.Contains(wake, "notes/plan.md") {
		t.Errorf("got\n%s", wake)
	}
	result.Findings = slices.Repeat(result.Findings[:1], 1000)
	if wake := Wake("@claude", result); len(wake) > maxWake+500 || !strings.Contains(wake, "more findings") {
		t.Errorf("%d bytes, ending %q", len(wake), wake[len(wake)-100:])
	}
}

func TestAPauseSaysWhoIsWaitedFor(t *testing.T) {
	running := finding("checks", rules.Block, rules.Wait, "", 0, "Running.", "")
	approval, unread := running, running
	approval.OnPerson, unread.Unknown = true, true
	gate := finding("gate", rules.Block, rules.Wait, "", 0, "Red.", "")
	for _, c := range []struct {
		want     string
		findings []rules.Finding
	}{
		{"the author", []rules.Finding{rider("a"), running}},
		{"a person", []rules.Finding{finding("policy", rules.Block, rules.Human, "", 0, "Changed.", "")}},
		{"a person", []rules.Finding{running, approval}},
		{"CI", []rules.Finding{gate, running}},
		{"CI on the default branch", []rules.Finding{gate}},
		{"wiggum to look again", []rules.Finding{unread}},
	} {
		result, says := held(health.Pause, c.findings[0].Next, "Why.", c.findings...), regexp.MustCompile("waiting for "+c.want+"(:|\n| to fix)")
		for _, text := range []string{Comment(result), Description(result), terminal(t, result, false)} {
			if !says.MatchString(text) {
				t.Errorf("does not wait for %s:\n%s", c.want, text)
			}
		}
	}
}
