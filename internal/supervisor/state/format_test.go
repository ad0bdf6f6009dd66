package state

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestEntriesKeepTheirFormat(t *testing.T) {
	for stored, want := range map[string]Entry{
		`{}`:                                {},
		`{"restless":true}`:                 {Todo: Judge},
		`{"merging":true,"confirmed":true}`: {Todo: AutoMerge, Publication: Confirmed},
		`{"landing":true}`:                  {Todo: AwaitLanding},
		`{"restless":true,"landing":true}`:  {Todo: RetryLanding},
		`{"repair":true,"owed":true}`:       {Repair: true, Publication: WithdrawalOwed},
	} {
		var got Entry
		if err := json.Unmarshal([]byte(stored), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s is read as %+v (%v)", stored, got, err)
		}
		if written, err := json.Marshal(want); string(written) != stored {
			t.Errorf("%s is written as %s (%v)", stored, written, err)
		}
	}
}

func TestMessagesKeepTheirFormatAndUnknownWrites(t *testing.T) {
	const stored = `{"key":"7","time":"2030-03-01T09:00:00Z","issue":1,"body":"Done.","react":7,"merge":true,"newer":[{"a":1}],"park":["Yen"]}`
	var message Message
	if err := json.Unmarshal([]byte(stored), &message); err != nil || len(message.Writes) != 3 || message.React != 7 {
		t.Fatalf("read as %+v (%v)", message, err)
	}
	if written, err := json.Marshal(message); string(written) != stored {
		t.Errorf("written as %s (%v)", written, err)
	}
}
