package decide

import (
	"maps"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// manyPulls is how many known pull requests make the reserve worth a round trip before the first paid request.
const manyPulls = 10

// Besides a request for each green, the reserve holds what a run may spend before it knows what to withdraw.
const (
	toSeeGreens = 15
	// leeway keeps a judgement that costs more than was thought from costing the greens.
	leeway = 5
)

// cost is about how many requests judging one pull request takes, and the part of them that comes after the commit.
type cost struct{ judging, publishing int }

func (d *Decision) cost() cost {
	if d.seen.Budget.ByGraphQL {
		return cost{judging: 10, publishing: 3}
	}
	return cost{judging: 20, publishing: 8}
}

// learnBudget asks what is left of the rate limit, of which GraphQL's answers say nothing.
func (d *Decision) learnBudget() error {
	if d.seen.Budget.Limited || d.Self.ReadOnly || len(d.index.Pulls) < manyPulls {
		return nil
	}
	_, err := collect.Quota().In(d.seen)
	return collect.Unread(err) // A server with no limit answers 404.
}

func (d *Decision) greens() (count int) {
	for _, e := range d.index.Pulls {
		if !d.Self.ReadOnly && e.Signal.State == state.Green {
			count++
		}
	}
	return count
}

// spareRequests is what is left once all that has been decided is published, and every green withdrawn.
func (d *Decision) spareRequests() int {
	spare := d.seen.Budget.Remaining - d.cost().publishing*len(d.turns.order) - len(d.restored)
	if greens := d.greens(); greens > 0 {
		return spare - greens - toSeeGreens - leeway
	}
	return spare
}

// keepReserve withdraws every green while that can still be paid for. Runs that must read by REST use up
// the reserve, as do the repository's other workflows, and after that nothing could take a green back.
func (d *Decision) keepReserve() error {
	budget := d.seen.Budget
	if !budget.Limited || d.policy.Observe || d.greens() == 0 || d.spareRequests()+leeway >= 0 {
		return nil
	}
	for _, number := range slices.Sorted(maps.Keys(d.index.Pulls)) {
		e := d.index.Pulls[number]
		if e.Signal.State != state.Green {
			continue
		}
		d.withdraw(number, &e, spentHold())
		holdUnjudged(&e, spentHold())
		e.Until = budget.Reset
		if d.index.Pulls[number] = e; d.turns.had(number) { // Its verdict must not be published.
			d.leaveUnjudged(number, &github.RateLimited{Reset: budget.Reset})
		}
	}
	return nil
}

// spentHold holds a pull request as the gate does, so that its green comes back for one request.
func spentHold() []rules.Finding {
	return []rules.Finding{{Next: rules.Wait, Message: "GitHub's hourly limit is nearly spent. The verdict comes back once that resets."}}
}

func (d *Decision) awaitsReset(e state.Entry) bool {
	return e.Hold == state.HoldDigest(spentHold()) && d.Now.Before(e.Until)
}

// affordable keeps enough requests in reserve to withdraw every green.
func (d *Decision) affordable(numbers []int) []int {
	budget, spare := d.seen.Budget, d.spareRequests()
	var affordable []int
	for _, number := range numbers {
		if !budget.Collected[number] {
			spare -= d.cost().judging
		}
		if !budget.Limited || spare >= 0 || budget.Collected[number] {
			affordable = append(affordable, number)
		} else {
			d.leaveUnjudged(number, &github.RateLimited{Reset: budget.Reset})
		}
	}
	return affordable
}
