package decide

import (
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// send commits a message with some writes, and has it delivered afterwards. Its key must be its own.
func (d *Decision) send(message state.Message, writes ...publish.Write) error {
	message, err := publish.Enclose(message, writes...)
	if err == nil {
		d.post(message)
	}
	return err
}

// post is send for a message with no writes.
func (d *Decision) post(message state.Message) {
	message.Time = d.Now
	d.index.Outbox = append(d.index.Outbox, message)
	d.plan.Messages = append(d.plan.Messages, message)
}

// sortOutbox drops earlier runs' messages that have arrived, and has the rest delivered again.
func (d *Decision) sortOutbox() error {
	for _, message := range d.index.Outbox {
		switch arrived, earlier := d.Arrived[message.Key]; {
		case arrived:
			d.commit.cleared = append(d.commit.cleared, message.Key)
		case earlier:
			d.plan.Messages = append(d.plan.Messages, message)
		}
	}
	return nil
}
