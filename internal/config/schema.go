package config

import (
	"encoding/json"

	"github.com/wiggum/wiggum/health"
)

// schema is the part of JSON Schema that the policy needs.
type schema struct {
	Dialect              string            `json:"$schema,omitempty"`
	Title                string            `json:"title,omitempty"`
	Description          string            `json:"description,omitempty"`
	Type                 []string          `json:"type,omitempty"`
	Default              json.RawMessage   `json:"default,omitempty"`
	Enum                 []string          `json:"enum,omitempty"`
	Pattern              string            `json:"pattern,omitempty"`
	Minimum              *float64          `json:"minimum,omitempty"`
	Maximum              *float64          `json:"maximum,omitempty"`
	Items                *schema           `json:"items,omitempty"`
	Required             []string          `json:"required,omitempty"`
	Properties           map[string]schema `json:"properties,omitempty"`
	PatternProperties    map[string]schema `json:"patternProperties,omitempty"`
	AdditionalProperties *bool             `json:"additionalProperties,omitempty"`

	about string   // the allowed values, in words
	order []string // Properties, as they are declared
}

func literal[T any](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // Defaults are strings, finite numbers and lists of them.
	return encoded
}

// Schema returns the JSON Schema of amygdala.yml, for editors. It describes the usual spelling of
// each value; the reader also takes others, such as quoted numbers.
func Schema() ([]byte, error) {
	s := policyFile().schema(health.DefaultPolicy())
	s.Dialect, s.Title = "http://json-schema.org/draft-07/schema#", "amygdala.yml"
	encoded, err := json.MarshalIndent(s, "", "  ")
	return append(encoded, '\n'), err
}
