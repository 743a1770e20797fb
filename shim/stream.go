package shim

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/policy"
)

// head is how much of an oversized message is kept: enough to see its id and
// which hook it is, and so to answer it.
const head = 4 << 10

// stream frames messages for jsonrpc2 but keeps their parameters from it. The
// library would decode each one into maps, twice, and end the connection on
// one that it cannot decode, which leaves the session unguarded.
type stream struct {
	in     *bufio.Reader
	wanted func(method string, message gjson.Result) bool // of notifications

	writing sync.Mutex
	out     io.Writer

	// These describe the last message read. jsonrpc2 calls the handler before
	// it reads the next.
	params  gjson.Result
	tooLong bool
}

func (s *stream) ReadObject(v any) error {
	for {
		body, err := s.readFrame()
		if err != nil {
			return err
		}
		message := gjson.Parse(body)
		method := message.Get("method")
		if method.Type != gjson.String {
			if json.Unmarshal([]byte(body), v) == nil {
				return nil
			}
			continue
		}
		envelope := `{"method":` + method.Raw
		if id := message.Get("id"); id.Exists() {
			envelope += `,"id":` + id.Raw
		} else if !s.wanted(method.Str, message) {
			continue
		}
		s.params = message.Get("params")
		if json.Unmarshal([]byte(envelope+"}"), v) == nil {
			return nil
		}
	}
}

// take hands over the last message's parameters.
func (s *stream) take() (params gjson.Result, tooLong bool) {
	params, s.params = s.params, gjson.Result{}
	return params, s.tooLong
}

func (s *stream) readFrame() (string, error) {
	length, err := s.readHeader()
	if err != nil {
		return "", err
	}
	kept := length
	if s.tooLong = length > policy.MaxPayload; s.tooLong {
		kept = head
	}
	body := make([]byte, kept)
	if _, err := io.ReadFull(s.in, body); err != nil {
		return "", err
	}
	_, err = s.in.Discard(length - kept)
	return unsafe.String(unsafe.SliceData(body), kept), err // Nothing else holds body.
}

// readHeader does without net/textproto, which would bring package net and,
// with cgo, a slower dynamically linked start to every hook.
func (s *stream) readHeader() (length int, err error) {
	for {
		line, err := s.in.ReadSlice('\n')
		if err != nil {
			return 0, err
		}
		name, value, _ := strings.Cut(strings.TrimSpace(string(line)), ":")
		switch {
		case name == "" && length > 0:
			return length, nil
		case strings.EqualFold(name, "Content-Length"):
			if length, err = strconv.Atoi(strings.TrimSpace(value)); err != nil {
				return 0, err
			}
		}
	}
}

func (s *stream) WriteObject(v any) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := (jsonrpc2.VSCodeObjectCodec{}).WriteObject(s.out, v); err != nil {
		return fmt.Errorf("writing to Copilot: %w", err)
	}
	return nil
}

// Close has nothing to do: the process ends with the connection.
func (*stream) Close() error { return nil }
