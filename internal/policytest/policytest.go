// Package policytest plays the host for a policy's tests, on a real repository.
package policytest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/policy"
)

// Agent is one Copilot session.
type Agent struct {
	T       *testing.T
	Home    *testrepo.Home
	Set     policy.Set
	Session string
	Dir     string
}

// Start begins a session in the project.
func Start(t *testing.T, h *testrepo.Home, set policy.Set, session string) *Agent {
	t.Helper()
	a := &Agent{t, h, set, session, h.App}
	a.Send(policy.Event{Kind: policy.SessionStart})
	return a
}

// Send runs the policies on an event of this session, and fails the test if one breaks.
func (a *Agent) Send(e policy.Event) policy.Decision {
	a.T.Helper()
	e.Session, e.Dir = a.Session, a.Dir
	if e.Time.IsZero() {
		time.Sleep(time.Millisecond) // Events are told apart by their time.
		e.Time = time.Now()
	}
	decision := a.Set.Run(a.T.Context(), &e)
	if len(decision.Failures)+len(decision.Problems) > 0 {
		a.T.Errorf("%s: %v %v", e.Kind, decision.Failures, decision.Problems)
	}
	return decision
}

// Bash is a shell call.
func Bash(command string) policy.Call {
	return policy.Call{Script: &policy.Script{Dialect: policy.Bash, Text: command}}
}

// Ask returns the verdict on a command, which is not run.
func (a *Agent) Ask(command string) policy.Decision {
	a.T.Helper()
	return a.Send(policy.Event{Kind: policy.PreToolUse, Call: Bash(command)})
}

// Call takes a call that must pass through its two events, with work between.
// It returns what the model is told afterwards.
func (a *Agent) Call(call policy.Call, work func(*policy.Call)) string {
	a.T.Helper()
	if decision := a.Send(policy.Event{Kind: policy.PreToolUse, Call: call}); decision.Verdict != policy.Pass {
		a.T.Fatalf("%+v is stopped: %s", call.Script, decision.Reason())
	}
	return a.Finish(call, work)
}

// Finish is the second half of [Agent.Call].
func (a *Agent) Finish(call policy.Call, work func(*policy.Call)) string {
	a.T.Helper()
	work(&call)
	return a.Send(policy.Event{Kind: policy.PostToolUse, Call: call}).Output(policy.PostToolUse).AdditionalContext
}

// Run really runs a command, so it must be one that touches only the scratch home.
func (a *Agent) Run(command string) string {
	a.T.Helper()
	return a.Call(Bash(command), a.Shell)
}

// Shell is the work of a shell call.
func (a *Agent) Shell(call *policy.Call) {
	cmd := a.Home.Command("bash", "-c", call.Script.Text)
	cmd.Dir = a.Dir
	_ = cmd.Run() // The status goes into the call.
	call.Shell = policy.ShellStatus{ID: "0", Ended: true, ExitCode: cmd.ProcessState.ExitCode()}
}

// Write writes a file with an edit tool.
func (a *Agent) Write(name, content string) {
	a.T.Helper()
	write := policy.Write{Op: policy.Edit, Path: a.Home.Path(name), Added: content}
	if a.Home.Read(name) == "" {
		write.Op = policy.Create
	}
	a.Call(policy.Call{Writes: []policy.Write{write}}, func(*policy.Call) { a.Home.Write(name, content) })
}

// Expect reads lines of the form "RULE COMMAND", where RULE may be "pass" and ⏎
// is a line break. The commands are not run.
func (a *Agent) Expect(table string) {
	a.T.Helper()
	for line := range strings.Lines(table) {
		want, command, ok := strings.Cut(strings.TrimSpace(line), " ")
		if !ok {
			continue
		}
		decision, got := a.Ask(strings.ReplaceAll(strings.TrimSpace(command), "⏎", "\n")), "pass"
		if len(decision.Rulings) > 0 {
			got = decision.Rulings[0].Rule
		}
		if got != want {
			a.T.Errorf("%s: want %s, got %s", command, want, fmt.Sprint(decision.Rulings))
		}
	}
}

// Says checks a message for each text; one that starts with "!" must be absent.
func (a *Agent) Says(message string, texts ...string) {
	a.T.Helper()
	if len(texts) == 0 && message != "" {
		a.T.Errorf("want silence, got: %s", message)
	}
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(message, text) == absent {
			a.T.Errorf("want %q absent=%v in: %s", text, absent, message)
		}
	}
}

var backquoted = regexp.MustCompile("`([^`]+)`")

// Offers returns the commands that a message suggests.
func Offers(message string) []string {
	var commands []string
	for _, match := range backquoted.FindAllStringSubmatch(message, -1) {
		commands = append(commands, match[1])
	}
	return commands
}
