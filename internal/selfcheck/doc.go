// Package selfcheck holds the tests that span packages: the golden cases under testdata/golden, the
// direction of imports, and the rule reference in docs/.
package selfcheck
