package policy

import (
	"strings"
	"time"
)

// Kind is a moment in a session. Its value is the host's camelCase name.
type Kind string

// The events that policies can listen to.
const (
	SessionStart       Kind = "sessionStart"
	PromptSubmitted    Kind = "userPromptSubmitted"
	PreToolUse         Kind = "preToolUse"
	PostToolUse        Kind = "postToolUse"
	PostToolUseFailure Kind = "postToolUseFailure"
	SubagentStart      Kind = "subagentStart"
	SubagentStop       Kind = "subagentStop"
	AgentStop          Kind = "agentStop"
	SessionEnd         Kind = "sessionEnd"
)

// Kinds lists every Kind in the order of a session.
var Kinds = []Kind{
	SessionStart, PromptSubmitted, PreToolUse, PostToolUse, PostToolUseFailure,
	SubagentStart, SubagentStop, AgentStop, SessionEnd,
}

// ParseKind accepts an event's camelCase or PascalCase name.
func ParseKind(name string) (Kind, bool) {
	for _, kind := range Kinds {
		if strings.EqualFold(name, string(kind)) || strings.EqualFold(name, kind.PascalCase()) {
			return kind, true
		}
	}
	return "", false
}

// PascalCase is the event's name in snake_case payloads.
func (k Kind) PascalCase() string {
	switch k {
	case PromptSubmitted:
		return "UserPromptSubmit"
	case AgentStop:
		return "Stop"
	default:
		return strings.ToUpper(string(k[:1])) + string(k[1:])
	}
}

// Event is a payload with the host's spellings and tool names decoded away.
// Its paths are absolute, with forward slashes.
type Event struct {
	Kind    Kind
	Time    time.Time
	Dir     string // the session's folder, which can change between events
	Session string // the session that the user started, in a subagent too
	Agent   string // a subagent's own id, or ""

	Prompt      string
	Resumed     bool // SessionStart: the session is an earlier one
	Continued   bool // AgentStop, SubagentStop: a hook has already sent the agent back
	EndedByUser bool // SessionEnd: by /clear or by leaving
	Transcript  string

	Call
}

// Call is what a tool does. It is zero for a tool that no policy knows.
type Call struct {
	Script     *Script
	Reads      []string // files whose content the model gets
	Search     *Search
	Writes     []Write
	Delegation *Delegation

	Result string // after the call: the text that the model gets, or the error
	Shell  ShellStatus
}

// ShellStatus is what a result says of a command, which may have been started by an earlier call.
type ShellStatus struct {
	ID       string
	Ended    bool
	ExitCode int
}

// describe says what the call was, without the text of any file.
func (c Call) describe() string {
	if c.Script != nil {
		return "$ " + c.Script.Text
	}
	var parts []string
	for _, write := range c.Writes {
		parts = append(parts, string(write.Op)+" "+write.Path)
	}
	for _, file := range c.Reads {
		parts = append(parts, "read "+file)
	}
	if c.Search != nil {
		parts = append(parts, "search "+strings.Join(c.Search.Paths, " "))
	}
	return strings.Join(parts, ", ")
}

// Dialect is the language of a [Script].
type Dialect string

// The dialects.
const (
	Bash       Dialect = "bash"
	PowerShell Dialect = "powershell"
)

// Script is text handed to a shell.
type Script struct {
	Dialect Dialect
	Text    string
}

// Search looks for text in files.
type Search struct {
	Paths      []string
	Glob       string // narrows the files, if not empty
	ShowsLines bool   // the model gets matching lines, not only names or counts
}

// WriteOp is what a [Write] does to its file.
type WriteOp string

// The operations.
const (
	Create WriteOp = "create"
	Edit   WriteOp = "edit"
	Delete WriteOp = "delete"
)

// Write is a change to one file.
type Write struct {
	Op      WriteOp
	Path    string
	MoveTo  string // where an edited file ends up, if elsewhere
	Added   string
	Removed string
}

// Target is where the file is after the write.
func (w Write) Target() string {
	if w.MoveTo != "" {
		return w.MoveTo
	}
	return w.Path
}

// Delegation hands work to a subagent.
type Delegation struct {
	AgentType  string
	Prompt     string
	Background bool
}
