// Package workday has only tests. They play a busy repository's day to the Action and to the App,
// and count what each asks of GitHub.
package workday
