package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/sessionlog"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// stored is the one way by which text from a log gets into the store. The copy lets go of the line.
func stored(raw string) string {
	return strings.Clone(secrets.Mask(strings.ToValidUTF8(raw, "\uFFFD")))
}

// entry is what one event adds to the store.
type entry struct {
	key      int64
	keyTime  int64 // the event's own, which may be none
	time     int64
	place    Place
	messages []said
	usage    map[string]Usage // by model
	actions  []action
	call     string // the tool call that the actions belong to
	failed   bool   // and which turned out not to happen
}

// said is a message on its way into the store.
type said struct {
	speaker                         Speaker
	origin, model, thread, subagent string
	text                            string
	grams                           string
}

func (e *entry) say(message said, raw string) {
	if strings.TrimSpace(raw) != "" {
		message.text = stored(raw)
		message.grams = tokensOf(message.text)
		e.messages = append(e.messages, message)
	}
}

type action struct{ kind, text string }

const (
	actionCommand = "command"
	actionFile    = "file"
)

func (e *entry) do(kind, raw string) {
	const longest = 4 << 10 // Beyond that, a command is a file in a heredoc.
	if raw != "" {
		e.actions = append(e.actions, action{kind, strings.Clone(text.Clip(stored(raw), longest))})
	}
}

// transcript is what must be remembered of a log to understand its later events. It is stored as JSON.
type transcript struct {
	Place     Place               `json:"place"`
	Time      int64               `json:"time"`
	Subagents map[string]subagent `json:"subagents,omitempty"`
	Ledger    ledger              `json:"ledger,omitzero"`
	Counted   int64               `json:"counted,omitempty"` // in a log that is read again, the time up to which the ledger has it
}

type subagent struct {
	Name   string `json:"name"`
	Nested bool   `json:"nested,omitempty"` // another subagent started it
}

// read returns what the event adds, and whether that is anything.
func (t *transcript) read(event sessionlog.Event) (entry, bool) {
	var e entry
	if event.Time.Unix() > 0 {
		e.keyTime = event.Time.UnixMilli()
		t.Time = e.keyTime
	}
	var data jsontext.Object
	if !text.Words("hook.start hook.end system.message").Has(event.Type) { // Most of a log's bytes.
		data = jsontext.Members(event.Data)
	}
	switch event.Type {
	case "session.start", "session.resume":
		t.move(event, data.Get("context"))
	case "session.context_changed":
		t.move(event, event.Data)
	case "subagent.started":
		if t.Subagents == nil {
			t.Subagents = map[string]subagent{}
		}
		t.Subagents[stored(cmp.Or(event.Agent, data.Get("toolCallId").Str))] = subagent{stored(data.Get("agentName").Str), data.Get("parentId").Str != ""}
	case "user.message":
		e.say(t.prompt(event, data), data.Get("content").Str)
	case "assistant.message":
		e.say(t.reply(event, data), data.Get("content").Str)
	case "session.task_complete": // Autopilot's answer is in no message.
		e.say(t.reply(event, data), data.Get("summary").Str)
	case "system.notification":
		e.say(t.inThread(System, event.Agent), data.Get("content").Str)
	case "human_response.recorded":
		t.dialog(&e, event, data)
	case "tool.execution_start":
		t.call(&e, data)
	case "tool.user_requested":
		e.do(actionCommand, data.Get("arguments").Get("command").Str)
	case "tool.execution_complete":
		if e.failed = data.Get("success").Type == gjson.False && !data.Get("shellExecution").Exists(); e.failed {
			e.call = stored(data.Get("toolCallId").Str)
		}
	case "session.usage_record":
		if t.Time > t.Counted {
			e.usage = t.Ledger.record(jsontext.Members(data.Get("usage")))
		}
	case "session.shutdown":
		if t.Time > t.Counted {
			e.usage = t.Ledger.settle(data)
		}
		for _, file := range data.Get("codeChanges").Get("filesModified").Array() {
			e.do(actionFile, cleanPath(file.Str))
		}
	}
	e.time, e.place = t.Time, t.Place
	return e, len(e.messages)+len(e.usage)+len(e.actions) > 0 || e.failed
}

func (t *transcript) move(event sessionlog.Event, context gjson.Result) {
	if dir := context.Get("cwd").Str; dir != "" && event.Agent == "" {
		t.Place = placeIn(context.Get("gitRoot").Str, dir, context.Get("branch").Str)
	}
}

func (t *transcript) inThread(speaker Speaker, thread string) said {
	thread = stored(thread)
	return said{speaker: speaker, thread: thread, subagent: t.Subagents[thread].Name}
}

// prompt tells who is behind a "user.message", which most often is not the user.
func (t *transcript) prompt(event sessionlog.Event, data jsontext.Object) said {
	source := data.Get("source").Str
	typed, fromAgent := source == "" || source == "user", strings.HasPrefix(source, "agent-")
	speaker := System
	switch {
	case data.Get("isAutopilotContinuation").Bool():
	case event.Agent != "" && (typed || fromAgent) && !t.Subagents[event.Agent].Nested:
		speaker = Agent
	case fromAgent || event.Agent != "" && typed:
		speaker = Subagent
	case typed && !isInjected(data.Get("content").Str):
		speaker = Human
	}
	return t.inThread(speaker, event.Agent)
}

// isInjected knows Copilot's own prompts by their text, for where nothing else marks them.
func isInjected(prompt string) bool {
	prompt = strings.TrimSpace(prompt)
	return strings.HasPrefix(prompt, "You have not yet marked the task as complete using the task_complete tool.") ||
		slices.ContainsFunc([]string{"skill-context", "system_reminder", "system_notification"}, func(tag string) bool {
			return strings.HasPrefix(prompt, "<"+tag) && strings.HasSuffix(prompt, "</"+tag+">")
		})
}

func (t *transcript) reply(event sessionlog.Event, data jsontext.Object) said {
	message := said{speaker: Agent}
	if thread := cmp.Or(event.Agent, data.Get("parentToolCallId").Str); thread != "" {
		message = t.inThread(Subagent, thread)
	}
	message.model = stored(data.Get("model").Str)
	return message
}

// dialog keeps a question or plan that the agent put to the user, and the answer.
func (t *transcript) dialog(e *entry, event sessionlog.Event, data jsontext.Object) {
	response := jsontext.Members(data.Get("response"))
	e.say(t.reply(event, nil), response.Get("message", "question", "planContent", "summary").Str)
	answers := []string{response.Get("answer", "feedback").Str}
	response.Get("content").ForEach(func(field, value gjson.Result) bool {
		answers = append(answers, field.Str+": "+value.String()) // With its name, a password is known for one.
		return true
	})
	speaker := Human
	if data.Get("actor").Str == "host_automation" {
		speaker = System
	}
	e.say(t.inThread(speaker, event.Agent), strings.TrimSpace(strings.Join(answers, "\n")))
}

func (t *transcript) call(e *entry, data jsontext.Object) {
	call, _ := policy.DecodeCall(data.Get("toolName"), data.Get("arguments"), t.Place.Dir) // What cannot be read was refused.
	if call.Script != nil {
		e.do(actionCommand, call.Script.Text)
	}
	for _, write := range call.Writes {
		e.do(actionFile, write.Path)
		e.do(actionFile, write.MoveTo)
	}
	e.call = stored(data.Get("toolCallId").Str)
}
