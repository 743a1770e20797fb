package sessionlog

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/jsontext"
)

// Event is one whole event. Its strings share memory with its line, so clone what is kept.
type Event struct {
	Type  string
	ID    string
	Agent string    // the subagent whose event it is, or ""
	Time  time.Time // zero if the event has none
	Data  gjson.Result

	offset int64
}

// IsUnique reports an id that no other event has, but for its copy in a fork:
// /fork starts a new log with all the events of the old.
func (e Event) IsUnique() bool { return len(e.ID) >= 32 }

// Key tells the event from others of the same time, wherever and however often it is read.
func (e Event) Key(session string) int64 {
	switch {
	case e.IsUnique():
		return Digest(e.ID)
	case e.ID != "":
		return Digest(session + " " + e.Type + " " + e.ID)
	}
	return Digest(fmt.Sprint(session, " ", e.Type, " ", e.offset))
}

// Digest stands for a text that must be recognised without being kept.
func Digest(text string) int64 {
	sum := sha256.Sum256([]byte(text))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// parse reports whether text is one whole event.
func parse(text string) (Event, bool) {
	const shallow = 64 << 10 // No shorter text can nest deep enough to matter to the validator's stack.
	if len(text) > shallow && jsontext.CheckDepth(text) != nil || !gjson.Valid(text) {
		return Event{}, false
	}
	members := jsontext.Members(gjson.Parse(text))
	e := Event{Type: members.Get("type").Str, ID: members.Get("id").Str, Agent: members.Get("agentId").Str, Data: members.Get("data")}
	if stamp := members.Get("timestamp"); stamp.Type == gjson.Number {
		e.Time = time.UnixMilli(stamp.Int())
	} else {
		e.Time, _ = time.Parse(time.RFC3339, stamp.Str) // A bad time is none.
	}
	return e, e.Type != ""
}
