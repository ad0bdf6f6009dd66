// Package schema holds the part of GitHub's GraphQL schema that wiggum's operations use. It comes from
// the npm package @octokit/graphql-schema 16.0.0, is GitHub's copyright, and is under LICENSE.md.
package schema

import _ "embed" // for the definition

// Definition is the schema in GraphQL's own language.
//
//go:embed schema.graphql
var Definition string
