schema: schema/schema.graphql
operations: operations.graphql
generated: typed/generated.go
package: typed
bindings:
  # GitHub's ids of checks and runs are typed Int, and have outgrown 32 bits.
  Int: {type: int64}
  BigInt: {type: encoding/json.Number}
  Base64String: {type: "[]byte"}
  DateTime: {type: time.Time}
  GitObjectID: {type: string}
  URI: {type: string}
