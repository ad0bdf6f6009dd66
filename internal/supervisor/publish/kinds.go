package publish

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// kinds lists the writes that can wait in the outbox, in the order in which a message applies them.
// The names are stored in index.json, so they never change.
func kinds() []kind {
	return []kind{
		kindOf[Park]("park"),
		kindOf[TellMerge]("merge").single(),
		kindOf[ClosePull]("close").single(),
		kindOf[Revert]("revert").single(),
		kindOf[GateIssue]("gate_red").single(),
		kindOf[CloseGateIssue]("gate_green").single(),
	}
}

type kind struct {
	name   string
	has    func(Write) bool
	decode func(json.RawMessage) (Write, error)
	// alone is set if a message has at most one, which is then stored without a list around it.
	alone bool
}

func kindOf[W Write](name string) kind {
	return kind{
		name: name,
		has:  func(write Write) bool { _, is := write.(W); return is },
		decode: func(data json.RawMessage) (Write, error) {
			var write W
			err := json.Unmarshal(data, &write)
			return write, err
		},
	}
}

func (k kind) single() kind {
	k.alone = true
	return k
}

// Enclose returns a message with some writes in it.
func Enclose(message state.Message, writes ...Write) (state.Message, error) {
	for _, write := range writes {
		if !slices.ContainsFunc(kinds(), func(k kind) bool { return k.has(write) }) {
			return message, fmt.Errorf("a bug in wiggum: %T is not in the list of kinds of write", write)
		}
	}
	message.Writes = map[string]json.RawMessage{}
	for _, k := range kinds() {
		var err error
		switch own := lists.Keep(writes, k.has); {
		case len(own) == 0:
		case k.alone:
			message.Writes[k.name], err = json.Marshal(own[0])
		default:
			message.Writes[k.name], err = json.Marshal(own)
		}
		if err != nil {
			return message, err
		}
	}
	return message, nil
}

// enclosed is a write with its place among those of its kind.
type enclosed struct {
	Write
	nth int
}

// writesIn passes over the kinds that only a newer wiggum knows.
func writesIn(message state.Message) ([]enclosed, error) {
	var writes []enclosed
	for _, k := range kinds() {
		data, has := message.Writes[k.name]
		if !has {
			continue
		}
		items := []json.RawMessage{data}
		if !k.alone {
			items = nil
			if err := json.Unmarshal(data, &items); err != nil {
				return nil, state.Unreadable("index.json", err)
			}
		}
		for nth, item := range items {
			write, err := k.decode(item)
			if err != nil {
				return nil, state.Unreadable("index.json", err)
			}
			writes = append(writes, enclosed{write, nth})
		}
	}
	return writes, nil
}
