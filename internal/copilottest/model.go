package copilottest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// Done is the model's reply once its script has run out.
const Done = "SCRIPT-DONE"

// Step is one answer of the model: tool calls, or else a reply.
type Step struct {
	Calls []Call
	Reply string
}

// Call is a tool call. Args is a patch for apply_patch, and JSON otherwise.
type Call struct{ Tool, Args string }

// Tool calls one tool, with arguments given as names and values in turn.
func Tool(name string, pairs ...string) Step {
	args := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i]] = pairs[i+1]
	}
	encoded, _ := json.Marshal(args) // Strings always encode.
	return Step{Calls: []Call{{name, string(encoded)}}}
}

// Bash runs a command. The CLI really does run it unless it is stopped, so it
// must be one that can touch only the test's own scratch folder.
func Bash(command string) Step { return Tool("bash", "command", command, "description", "run") }

// Patch calls apply_patch, which only GPT models are given.
func Patch(patch string) Step { return Step{Calls: []Call{{"apply_patch", patch}}} }

// Subagent has a subagent take the steps.
func Subagent(steps ...Step) []Step {
	start := Tool("task", "description", "help", "prompt", "help out", "agent_type", "general-purpose", "name", "worker")
	return append(append([]Step{start}, steps...), Step{Reply: "helped"})
}

// Model serves /v1/chat/completions from a script, and keeps what it is told.
// It bills a token each way and a quarter of an AI credit for each call.
type Model struct {
	mu      sync.Mutex
	steps   []Step
	next    int
	results map[string]string // by call id
	heard   map[string]bool
}

// NewModel plays the steps in order.
func NewModel(steps ...Step) *Model {
	return &Model{steps: steps, results: map[string]string{}, heard: map[string]bool{}}
}

// Result is what the model got back from the first call of a step.
func (m *Model) Result(step int) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.results[callID(step, 0)]
}

// Heard reports whether any message to the model held the text.
func (m *Model) Heard(text string) bool { return m.Count(text) > 0 }

// Count is how often the text stood in the distinct messages to the model.
func (m *Model) Count(text string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	count := 0
	for message := range m.heard {
		count += strings.Count(message, text)
	}
	return count
}

func callID(step, call int) string { return fmt.Sprintf("call_%d_%d", step, call) }

type toolCall struct {
	ID       string    `json:"id"`
	Type     string    `json:"type"`
	Function *callBody `json:"function,omitempty"`
	Custom   *callBody `json:"custom,omitempty"`
}

type callBody struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments,omitempty"`
	Input     string `json:"input,omitempty"`
}

type message struct {
	Role      string     `json:"role"`
	Content   string     `json:"content"`
	ToolCalls []toolCall `json:"tool_calls,omitempty"`
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body json.RawMessage
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply, finish := m.answer(gjson.ParseBytes(body)), "stop"
	if len(reply.ToolCalls) > 0 {
		finish = "tool_calls"
	}
	encoded, _ := json.Marshal(reply) // Strings always encode.
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"id":"r","object":"chat.completion","model":"scripted","choices":[{"index":0,"message":%s,"finish_reason":%q}],`+
		`"usage":{"prompt_tokens":1,"completion_tokens":1,"total_tokens":2},"copilot_usage":{"token_details":[],"total_nano_aiu":250000000}}`, encoded, finish)
}

func (m *Model) answer(request gjson.Result) message {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, said := range request.Get("messages").Array() {
		content := said.Get("content").String()
		if id := said.Get("tool_call_id").Str; id != "" {
			m.results[id] = content
		}
		m.heard[content] = true
	}
	// A request without tools is an aside, such as naming the session.
	if !request.Get("tools.0").Exists() || m.next == len(m.steps) {
		return message{Role: "assistant", Content: Done}
	}
	reply := message{Role: "assistant", Content: m.steps[m.next].Reply}
	for i, call := range m.steps[m.next].Calls {
		made := toolCall{ID: callID(m.next, i), Type: "function", Function: &callBody{Name: call.Tool, Arguments: call.Args}}
		if call.Tool == "apply_patch" {
			made.Type, made.Function, made.Custom = "custom", nil, &callBody{Name: call.Tool, Input: call.Args}
		}
		reply.ToolCalls = append(reply.ToolCalls, made)
	}
	m.next++
	return reply
}
