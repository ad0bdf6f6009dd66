package sandbox

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// identity is how GitHub's JSON begins for most things.
type identity struct {
	ID      int64  `json:"id"`
	NodeID  string `json:"node_id"`
	URL     string `json:"url,omitempty"`
	HTMLURL string `json:"html_url,omitempty"`
}

func identify(id int64, url, htmlURL string) identity {
	return identity{id, fmt.Sprint("N_", id), url, htmlURL}
}

// null is a field that GitHub always sends and the sandbox never fills.
type null = *struct{}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		impossible("encode %T: %v", value, err)
	}
	return data
}

// withLinks encodes an object with a NAME_url field below base for each of the
// space-separated names. GitHub sends dozens of these, and no client of ours follows them.
func withLinks(object any, base, names string) json.RawMessage {
	data := encode(object)
	data = data[:len(data)-1]
	for name := range strings.FieldsSeq(names) {
		data = fmt.Appendf(data, `,"%s_url":%s`, name, encode(base+"/"+name))
	}
	return append(data, '}')
}

// orNull encodes a zero value as null.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// each maps items. Its result is never nil, so that it encodes as a list.
func each[T, J any](items []T, render func(T) J) []J {
	rendered := make([]J, len(items))
	for i, item := range items {
		rendered[i] = render(item)
	}
	return rendered
}

func itself[T any](item T) T { return item }

func where[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func find[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

func reversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

func containsFold(values []string, wanted string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(value, wanted) })
}

func oneOf(value, choices string) bool { return slices.Contains(strings.Fields(choices), value) }
