// Package logtest makes up session logs in the form that Copilot CLI 1.0.102 writes.
package logtest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/testrepo"
)

// Data is the data of an event.
type Data = map[string]any

// Log is a log in the making. Each event takes a second.
type Log struct {
	Session string
	Time    time.Time
	Agent   string // the subagent whose events follow, or ""

	text   strings.Builder
	events int
}

// ID makes a UUID of any seed.
func ID(seed ...any) string {
	sum := sha256.Sum256(fmt.Append(nil, seed...))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// Start begins a session on the branch main of the checkout at dir.
func Start(session, dir string, at time.Time) *Log {
	l := &Log{Session: session, Time: at}
	return l.Event("session.start", Data{"sessionId": session, "version": 1, "context": Data{"cwd": dir, "gitRoot": dir, "branch": "main"}})
}

// Event adds any event.
func (l *Log) Event(kind string, data Data) *Log {
	l.events++
	encoder := json.NewEncoder(&l.text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // Tests give only what encodes.
		Type      string `json:"type"`
		Data      Data   `json:"data"`
		Agent     string `json:"agentId,omitempty"`
		ID        string `json:"id"`
		Timestamp string `json:"timestamp"`
		Parent    string `json:"parentId"`
	}{kind, data, l.Agent, ID(l.Session, l.events), l.Time.UTC().Format("2006-01-02T15:04:05.000Z"), ID(l.Session, l.events-1)})
	l.Time = l.Time.Add(time.Second)
	return l
}

// Prompt adds what the user typed.
func (l *Log) Prompt(text string) *Log {
	return l.Event("user.message", Data{"content": text, "transformedContent": "<current_datetime>now</current_datetime>\n\n" + text})
}

// Reply adds what the model answered.
func (l *Log) Reply(text string) *Log {
	return l.Event("assistant.message", Data{"content": text, "model": "gpt-5.4", "toolRequests": []any{}})
}

// Usage adds one model call that the user set off.
func (l *Log) Usage(model string, input, output int, credits float64) *Log {
	return l.Event("session.usage_record", Data{"usage": Data{
		"model": model, "inputTokens": input, "outputTokens": output, "cost": 1, "initiator": "user",
		"copilotUsage": Data{"totalNanoAiu": int64(credits * 1e9)},
	}})
}

// Tool adds a call and its end.
func (l *Log) Tool(name string, arguments any, success bool) *Log {
	call := fmt.Sprint("call_", l.events)
	l.Event("tool.execution_start", Data{"toolCallId": call, "toolName": name, "arguments": arguments})
	return l.Event("tool.execution_complete", Data{"toolCallId": call, "success": success})
}

// Subagent adds a prompt to a subagent, and its replies.
func (l *Log) Subagent(name, prompt string, replies ...string) *Log {
	l.Agent = ID(l.Session, "agent", l.events)
	l.Event("subagent.started", Data{"agentName": name}).Event("user.message", Data{"content": prompt, "source": "agent-" + l.Session})
	for _, reply := range replies {
		l.Reply(reply)
	}
	l.Event("subagent.completed", Data{"agentName": name}).Agent = ""
	return l
}

// Raw adds bytes as they are.
func (l *Log) Raw(text string) *Log {
	l.text.WriteString(text)
	return l
}

func (l *Log) String() string { return l.text.String() }

// Path is where Copilot would keep the log.
func (l *Log) Path(home copilot.Home) string {
	return filepath.Join(home.Sessions(), l.Session, "events.jsonl")
}

// Save writes all of the log so far.
func (l *Log) Save(t testrepo.Failer, home copilot.Home) *Log {
	t.Helper()
	err := os.MkdirAll(filepath.Dir(l.Path(home)), 0o700)
	if err == nil {
		err = os.WriteFile(l.Path(home), []byte(l.String()), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return l
}
