package sessionlog

import (
	"bufio"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"github.com/gustlock/gustlock/internal/jsontext"
)

// MaxLine is the longest line that is read. A longer one counts as damage.
const MaxLine = 128 << 20

// Cursor is how far a log has been read. The zero value is its start.
type Cursor struct {
	Offset  int64  `json:"offset,omitempty"`
	Check   uint32 `json:"check,omitempty"`   // of the bytes before Offset, since /rewind cuts a log, which then grows again
	Damaged int    `json:"damaged,omitempty"` // stretches before Offset that were not one whole event a line
}

// Reader yields the events of one log. An event can come again, in a log that
// was cut or whose last line was unfinished: tell by its [Event.Key].
type Reader struct {
	file   *os.File
	lines  *bufio.Reader
	cursor Cursor
	read   int64 // the end of the last line read
	queue  []Event
	ended  bool
	err    error

	stretch      strings.Builder // lines since the cursor that are no events
	stretchStart int64
}

// Open continues from the cursor, or starts again if the log is no longer what it was up to there.
func Open(path string, from Cursor) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{file: file}
	if check, err := r.checksum(from.Offset); err == nil && check == from.Check {
		r.cursor, r.read = from, from.Offset
	}
	r.lines = bufio.NewReaderSize(io.NewSectionReader(file, r.read, 1<<62), 64<<10)
	return r, nil
}

func (r *Reader) checksum(end int64) (uint32, error) {
	tail := make([]byte, max(min(end, 256), 0)) // It holds the last event's id.
	_, err := r.file.ReadAt(tail, end-int64(len(tail)))
	return crc32.ChecksumIEEE(tail), err
}

// Close returns the error that ended the reading, if one did.
func (r *Reader) Close() error { return errors.Join(r.err, r.file.Close()) }

// Cursor returns a place from which no event that has yet to be yielded is missed.
// It may only be taken when [Reader.Settled].
func (r *Reader) Cursor() Cursor {
	cursor := r.cursor
	cursor.Check, _ = r.checksum(cursor.Offset) // A wrong one only has the log read again.
	return cursor
}

// Settled reports that no event of the last line is waiting to be yielded.
func (r *Reader) Settled() bool { return len(r.queue) == 0 }

// Next returns false at the end of the log.
func (r *Reader) Next() (Event, bool) {
	for len(r.queue) == 0 {
		if r.ended {
			return Event{}, false
		}
		r.advance()
	}
	e := r.queue[0]
	r.queue = r.queue[1:]
	return e, true
}

func (r *Reader) advance() {
	start := r.read
	line, whole := r.line()
	r.ended = !whole
	trimmed := strings.TrimSpace(strings.TrimPrefix(line, jsontext.BOM))
	e, isEvent := parse(trimmed)
	if isEvent || strings.HasPrefix(trimmed, `{"type":`) || r.stretch.Len() > MaxLine {
		r.endStretch(start)
	}
	switch {
	case isEvent:
		e.offset = start
		r.queue, r.cursor.Offset = append(r.queue, e), r.read
	case r.stretch.Len() > 0:
		r.stretch.WriteString(line)
	case trimmed == "":
		r.cursor.Offset = r.read
	default:
		r.stretchStart = start
		r.stretch.WriteString(line)
	}
	switch {
	case !r.ended:
	case line == "" || strings.HasSuffix(line, "\x00"):
		r.endStretch(r.read)
	default: // The line may still be being written, so the cursor stays before it.
		r.salvage()
	}
}

func (r *Reader) endStretch(end int64) {
	if r.stretch.Len() > 0 {
		r.salvage()
		r.cursor.Offset = end
		r.cursor.Damaged++
	}
}

func (r *Reader) salvage() {
	for _, e := range salvage(r.stretch.String()) {
		e.offset += r.stretchStart
		r.queue = append(r.queue, e)
	}
	r.stretch.Reset()
}

// line splits at the byte 0x0A alone, since U+2028 stands raw in messages.
func (r *Reader) line() (line string, whole bool) {
	var parts [][]byte
	for size := 0; ; {
		part, err := r.lines.ReadSlice('\n')
		r.read += int64(len(part))
		if size += len(part); size > MaxLine {
			parts, part = nil, []byte("too long\n")
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			parts = append(parts, bytes.Clone(part))
			continue
		}
		if !errors.Is(err, io.EOF) {
			r.err = err
		}
		var joined strings.Builder
		joined.Grow(min(size, len(parts)*r.lines.Size()+len(part)))
		for _, earlier := range parts {
			joined.Write(earlier)
		}
		joined.Write(part)
		return joined.String(), err == nil
	}
}
