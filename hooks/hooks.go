// Package hooks is the transport for hook files: one process for each event,
// with the payload on standard input and the answer on standard output.
package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/policy"
)

// answer is flat for Copilot CLI. VS Code reads only the nested copy.
type answer struct {
	policy.Output
	SystemMessage      string  `json:"systemMessage,omitempty"`
	HookSpecificOutput *nested `json:"hookSpecificOutput,omitempty"`
}

type nested struct {
	HookEventName string `json:"hookEventName"`
	policy.Output
}

// progress is the only way to put a line on Copilot CLI's screen.
type progress struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

// Serve answers one event. An event that it does not know passes.
func Serve(ctx context.Context, set policy.Set, event string, stdin io.Reader, stdout, stderr io.Writer) error {
	kind, known := policy.ParseKind(event)
	limit := set.Limit(kind)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it did not end within %v", limit))
	defer cancel()
	payload, err := policy.Guarded(ctx, func() (string, error) { return read(stdin) })
	if !known {
		return nil
	}
	var decision policy.Decision
	if err != nil {
		decision = set.Unreadable(kind, err)
	} else {
		decision = set.Handle(ctx, kind, payload)
	}
	for _, problem := range decision.Problems {
		fmt.Fprintln(stderr, "gustlock:", problem)
	}
	return write(stdout, kind, decision, payload)
}

// read returns what it got even on an error, so that the answer can take the
// payload's spelling.
func read(stdin io.Reader) (string, error) {
	content := make([]byte, 16<<10)
	n, err := io.ReadFull(stdin, content)
	if err == nil {
		// Pages that are never touched cost nothing, unlike growing and copying.
		content = append(make([]byte, 0, policy.MaxPayload+1), content...)[:policy.MaxPayload+1]
		var more int
		more, err = io.ReadFull(stdin, content[n:])
		n += more
	}
	if content = content[:n]; errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	if len(content) > policy.MaxPayload {
		// A host that cannot finish writing may never read the answer.
		_, _ = io.Copy(io.Discard, stdin)
		err = policy.ErrTooLarge
	}
	return unsafe.String(unsafe.SliceData(content), len(content)), err // Nothing else holds content.
}

func write(stdout io.Writer, kind policy.Kind, decision policy.Decision, payload string) error {
	reply, notice := answer{Output: decision.Output(kind)}, decision.Notice(kind)
	silent := reply.Output == policy.Output{}
	if silent && notice == "" {
		return nil
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetEscapeHTML(false)
	if isSnakeCase(payload) {
		reply.SystemMessage = notice
		reply.HookSpecificOutput = &nested{kind.PascalCase(), reply.Output}
	} else if notice != "" {
		if err := encoder.Encode(progress{"progress", notice}); err != nil || silent {
			return err
		}
	}
	return encoder.Encode(reply)
}

// isSnakeCase can tell from the start of a payload that is cut off.
func isSnakeCase(payload string) bool {
	for key := range gjson.Parse(strings.TrimPrefix(payload, jsontext.BOM)).ForEach {
		switch key.Str {
		case "hook_event_name", "hookEventName", "session_id", "tool_name":
			return true
		}
	}
	return false
}
