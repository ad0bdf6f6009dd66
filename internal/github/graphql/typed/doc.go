// Package typed is what genqlient makes of the operations: a function for each, and the types of their answers.
package typed
