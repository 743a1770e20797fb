package policy

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/jsontext"
)

// MaxPayload is the size of the largest payload that is read.
const MaxPayload = 32 << 20

// ErrTooLarge is for transports, which stop reading at [MaxPayload].
var ErrTooLarge = fmt.Errorf("it is over the limit of %d MiB", MaxPayload>>20)

// Decode reads a host's payload, in camelCase or in snake_case.
func Decode(kind Kind, payload string) (*Event, error) {
	fields, err := jsontext.Parse(strings.TrimPrefix(payload, jsontext.BOM))
	if err != nil {
		return nil, err
	}
	dir, err := sessionDir(fields.Get("cwd").Str)
	if err != nil {
		return nil, err
	}
	parent := fields.Get("parentAgentId", "parent_agent_id").Str
	e := &Event{
		Kind:        kind,
		Time:        decodeTime(fields.Get("timestamp")),
		Dir:         dir,
		Session:     cmp.Or(parent, fields.Get("sessionId", "session_id").Str),
		Agent:       fields.Get("agentId", "agent_id").Str,
		Prompt:      fields.Get("prompt", "initialPrompt", "initial_prompt").Str,
		Resumed:     fields.Get("source").Str == "resume",
		Continued:   fields.Get("stop_hook_active").Bool(),
		EndedByUser: fields.Get("reason").Str == "user_exit",
		Transcript:  fspath.Slashed(fields.Get("transcriptPath", "transcript_path").Str),
	}
	if kind == PreToolUse || kind == PostToolUse || kind == PostToolUseFailure {
		e.Call, err = DecodeCall(fields.Get("toolName", "tool_name"), fields.Get("toolArgs", "tool_input"), dir)
		e.Result = decodeResult(fields.Get("toolResult", "tool_result", "tool_response", "error"))
		e.Shell = decodeShellStatus(e.Result)
	}
	return e, err
}

// sessionDir falls back on our own folder, which the host sets to the project's.
func sessionDir(cwd string) (string, error) {
	if cwd = fspath.Slashed(cwd); fspath.IsAbs(cwd) {
		return fspath.Clean(cwd), nil
	}
	own, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("it names no folder: %w", err)
	}
	return fspath.Join(filepath.ToSlash(own), cwd), nil
}

func decodeTime(stamp gjson.Result) time.Time {
	if stamp.Type == gjson.Number {
		return time.UnixMilli(stamp.Int()).UTC()
	}
	parsed, _ := time.Parse(time.RFC3339Nano, stamp.Str) // No decision rests on the time.
	return parsed
}

func decodeResult(result gjson.Result) string {
	return cmp.Or(result.Str, jsontext.Members(result).Get("textResultForLlm", "text_result_for_llm").Str)
}

// decodeShellStatus reads the line with which the host ends a shell's output,
// such as "<shellId: 1 completed with exit code 3>".
func decodeShellStatus(result string) (status ShellStatus) {
	result = strings.TrimSpace(result)
	last := result[strings.LastIndexByte(result, '\n')+1:]
	if _, rest, ok := strings.Cut(last, "shellId: "); ok && strings.HasPrefix(last, "<") {
		status.ID = rest[:max(strings.IndexAny(rest, " >"), 0)]
		_, err := fmt.Sscanf(rest[len(status.ID):], " completed with exit code %d", &status.ExitCode)
		status.Ended = err == nil
	}
	return status
}
