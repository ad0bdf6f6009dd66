// Package lists has what package slices lacks.
package lists

import "slices"

// AppendNew adds an item unless the list has it.
func AppendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Keep returns the items that are wanted, and leaves the list as it is.
func Keep[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !wanted(item) })
}

// Last returns up to n items from the end of a list.
func Last[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }
