package sessionlog

import (
	"encoding/json"
	"fmt"
	"strings"
)

// salvage finds the whole events in a stretch of lines that are none: an event
// glued to one that was cut off, or one that raw line breaks have split.
func salvage(stretch string) []Event {
	var events []Event
	text := escapeControls(stretch)
	// Nested openings that never close would each be read to the end.
	for at, budget := 0, 32*len(text); budget > 0; {
		next := strings.Index(text[at:], `{"`)
		if next < 0 {
			break
		}
		at += next
		rest := strings.NewReader(text[at:])
		var value json.RawMessage
		if json.NewDecoder(rest).Decode(&value) != nil {
			budget -= max(len(text)-at-rest.Len()-512, 0) // The decoder reads ahead that far.
			at++
			continue
		}
		// What merely sat inside a broken event, such as a tool's arguments, has no id and time.
		mayBeNested := at > 0 && strings.IndexByte(":[,", text[at-1]) >= 0
		if e, ok := parse(string(value)); ok && e.Data.IsObject() && (!mayBeNested || e.ID != "" && !e.Time.IsZero()) {
			e.offset = int64(at)
			events = append(events, e)
		}
		at += len(value)
	}
	return events
}

// escapeControls makes raw control characters legal in a string. Copilot puts none between values.
func escapeControls(text string) string {
	var escaped strings.Builder
	for i := range len(text) {
		switch c := text[i]; {
		case c >= ' ':
			escaped.WriteByte(c)
		case c == 0: // Left by a crash. It breaks the event that it is in, as it should.
			escaped.WriteByte('\n')
		default:
			fmt.Fprintf(&escaped, `\u%04x`, c)
		}
	}
	return escaped.String()
}
