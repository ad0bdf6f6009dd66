package sandbox

import (
	"cmp"
	"net/http"
	"sync"
	"time"

	"github.com/wiggum/wiggum/internal/github/graphql/schema"
	"github.com/wiggum/wiggum/internal/sandbox/gql"
)

// GraphQLPath is the Path of a GraphQL request, also of one sent to /api/graphql.
const GraphQLPath = "/graphql"

// timeoutPenalty is what GitHub adds to the points of a query that timed out. It does not publish the number.
const timeoutPenalty = 10

// GraphQLMode is how much of GraphQL a server has.
type GraphQLMode int

// The modes. A sandbox starts with GraphQLServed.
const (
	GraphQLServed GraphQLMode = iota
	GraphQLAbsent             // answers 404, and is not logged
	GraphQLOlder              // an older Enterprise Server, which refuses a query that asks for a run's attempt
)

// QueryFault makes GraphQL fail in one of its own ways, all of which have the status 200.
type QueryFault struct {
	Operation string // its name; empty matches all
	Times     int    // 1 by default

	// Field, written as Type.name, is null with an error, beside the rest of the data.
	// With none, the operation times out: it has no data, and costs extra points.
	Field string
	Type  string // of the field's error, such as FORBIDDEN; an overloaded query's has none
}

// graphQLSettings is what a story has staged.
type graphQLSettings struct {
	mode   GraphQLMode
	faults []*QueryFault
}

// SetGraphQL says how much of GraphQL is served.
func (g *GitHub) SetGraphQL(mode GraphQLMode) {
	defer g.lock()()
	g.graphQL.mode = mode
}

// FailQuery arms a fault. Inject stages those of HTTP, by GraphQLPath.
func (g *GitHub) FailQuery(f QueryFault) {
	defer g.lock()()
	f.Times = cmp.Or(f.Times, 1)
	g.graphQL.faults = append(g.graphQL.faults, &f)
}

// SetPoints is SetQuota for GraphQL's budget.
func (g *GitHub) SetPoints(token string, remaining int, resetIn time.Duration) {
	defer g.lock()()
	who, known := g.tokens[token]
	if !known {
		impossible("no token %q", token)
	}
	q := g.pointsOf(who)
	q.limit, q.remaining, q.reset = max(q.limit, remaining), remaining, g.stamp().Add(resetIn)
}

func (g *GitHub) pointsOf(who credential) *quota {
	who.quota += " in GraphQL"
	return g.quotaOf(who)
}

var loadSchema = sync.OnceValue(func() *gql.Schema {
	loaded, err := gql.Load(schema.Definition)
	if err != nil {
		impossible("load GitHub's schema: %v", err)
	}
	return loaded
})

// graphQLRequest is a request to GraphQL's address: an operation, or the reason why it is none.
type graphQLRequest struct {
	operation *gql.Operation
	refusal   *gql.Error
	points    int // what it was charged
}

// readGraphQL returns nil for a request to any other address. It completes the entry for the log.
func readGraphQL(entry *Request, body []byte) *graphQLRequest {
	if entry.Method != http.MethodPost || entry.Path != GraphQLPath && entry.Path != "/api"+GraphQLPath {
		return nil
	}
	var r graphQLRequest
	entry.Path, entry.Write = GraphQLPath, false
	if r.operation, r.refusal = loadSchema().Prepare(body); r.refusal == nil {
		entry.Operation, entry.Write = r.operation.Name, r.operation.Mutation
	}
	return &r
}

func (g *GitHub) answerGraphQL(c *call) reply {
	who, known := g.authenticate(c.request.Header.Get("Authorization"))
	if !known || who.account == nil || who.jwt {
		return refuse(http.StatusUnauthorized, "Bad credentials")
	}
	c.credential = who
	budget := g.pointsOf(who)
	defer func() {
		budget.describe(c.header)
		c.header.Set("X-Ratelimit-Resource", "graphql")
	}()
	if budget.remaining <= 0 && !g.unlimited {
		return ok(refusedQuery(gql.Errorf("RATE_LIMITED", "API rate limit exceeded for %s", who.quota)))
	}
	answer, points := c.runOperation()
	if c.graphQL.points = points; !g.unlimited {
		budget.remaining = max(budget.remaining-points, 0)
	}
	return ok(answer)
}

func refusedQuery(why *gql.Error) gql.Answer { return gql.Answer{Errors: []*gql.Error{why}} }

func (c *call) runOperation() (answer gql.Answer, points int) {
	g, operation := c.hub, c.graphQL.operation
	switch {
	case operation == nil:
		g.complain("GitHub would refuse a query: %s", c.graphQL.refusal.Message)
		return refusedQuery(c.graphQL.refusal), 1
	case g.graphQL.mode == GraphQLOlder && operation.Asks("WorkflowRun.runAttempt"):
		return refusedQuery(gql.Invalid("undefinedField", "Field 'runAttempt' doesn't exist on type 'WorkflowRun'")), 1
	}
	const overloaded = "Something went wrong while executing your query. This may be the result of a timeout, or it could be a GitHub bug."
	fault := find(g.graphQL.faults, func(f *QueryFault) bool {
		return cmp.Or(f.Operation, operation.Name) == operation.Name && (f.Field == "" || operation.Asks(f.Field)) && spend(&f.Times)
	})
	if fault != nil && fault.Field == "" {
		return gql.Answer{Data: []byte("null"), Errors: []*gql.Error{{Message: overloaded}}}, operation.Points + timeoutPenalty
	}
	root := c.queryRoot()
	if operation.Mutation {
		root = c.mutationRoot()
	}
	answer = operation.Run(root, func(place string) *gql.Error {
		if fault != nil && fault.Field == place {
			return &gql.Error{Type: fault.Type, Message: overloaded}
		}
		return nil
	})
	for _, failure := range answer.Errors {
		if failure.Type == gql.LackingType {
			g.complain("%s: %s", operation.Name, failure.Message)
		}
	}
	return answer, operation.Points
}
