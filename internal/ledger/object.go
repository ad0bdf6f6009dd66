package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// object is a JSON object that keeps its keys' order and spelling, and the values that nobody asks for.
// Keys match in any letter case.
type object []member

type member struct {
	key   string
	value json.RawMessage
}

// parseObject takes valid JSON. Nothing, or null, is an empty object.
func parseObject(data json.RawMessage) (object, error) {
	if len(data) == 0 || string(data) == "null" {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return nil, errors.New("it must be a JSON object")
	}
	var o object
	seen := map[string]bool{}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		next := member{key: fmt.Sprint(token)}
		if seen[strings.ToLower(next.key)] {
			return nil, fmt.Errorf("%.40q stands twice", next.key)
		}
		seen[strings.ToLower(next.key)] = true
		if err := decoder.Decode(&next.value); err != nil {
			return nil, err
		}
		o = append(o, next)
	}
	return o, nil
}

func (o object) index(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return strings.EqualFold(m.key, key) })
}

func (o object) get(key string) json.RawMessage {
	if i := o.index(key); i >= 0 {
		return o[i].value
	}
	return nil
}

// overlay returns the object with the keys that fields encodes to. A key that it gives as null is removed.
func overlay[T any](o object, fields T) (object, error) {
	data, err := jsonLines(fields)
	if err != nil {
		return nil, err
	}
	members, err := parseObject(data)
	if err != nil {
		return nil, err
	}
	o = slices.Clone(o)
	next := len(o) // A new key stands after the one before it in fields.
	for _, m := range members {
		switch i, null := o.index(m.key), string(m.value) == "null"; {
		case i >= 0 && null:
			o = slices.Delete(o, i, i+1)
			if i < next {
				next--
			}
		case i >= 0:
			o[i], next = m, i+1
		case !null:
			o, next = slices.Insert(o, next, m), next+1
		}
	}
	return o, nil
}

func (o object) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(o))
	for i, m := range o {
		key, err := jsonLines(m.key)
		if err != nil {
			return nil, err
		}
		members[i] = slices.Concat(key, []byte(":"), m.value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}
