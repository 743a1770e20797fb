// Package worker is all that crew needs of Copilot. No other package knows the SDK,
// whose next version has another module path.
package worker

import (
	"context"
	"errors"
	"time"

	"github.com/gustlock/gustlock/policy"
)

// Host is one Copilot process, started when it is first needed and again after it has died.
type Host interface {
	// Open resumes the session of that id, or begins it.
	Open(ctx context.Context, config Config) (Session, error)
	// Stop ends the process.
	Stop()
}

// Session is one conversation.
type Session interface {
	// Heard lists the messages that the session has on record.
	Heard(ctx context.Context) ([]string, error)
	// Turn sends a message, and returns the reply with which the worker ends its turn.
	Turn(ctx context.Context, message string) (string, error)
	// Close stops the worker and its commands. The conversation stays on disk.
	Close()
}

// The errors after which a turn can be tried again.
var (
	ErrGone        = errors.New("Copilot has ended")
	ErrUnavailable = errors.New("the model is rate-limited or out of reach")
)

// Marker is set in the environment of workers and checks.
const Marker = "CREW_WORKER"

// Config describes a session. Its functions are called from many goroutines.
type Config struct {
	ID, Dir, Model string
	Trusted        bool   // the repository's hooks and servers may run
	Instructions   string // added to Copilot's own
	OutputDir      string // for the results of tools that are too long to show
	Tools          []Tool

	// Grace is how long commands may run on after the worker has stopped. It may be waiting for them, or they may never end.
	Grace   time.Duration
	Stopped func(command string)

	Hook   func(kind policy.Kind, payload string) policy.Output
	Permit func(Request) (refusal string)
	Ask    func(question string, choices []string) (string, error)

	Said   func(reply string)
	Called func(tool, arguments string)
	Spent  func(credits float64, inputTokens, outputTokens int64)
}

// Tool is one of crew's own.
type Tool struct {
	Name, Description string
	Parameters        []Parameter
	EndsTurn          bool
	Run               func(arguments map[string]string) (string, error)
}

// Parameter is a text that a tool takes.
type Parameter struct {
	Name, Description string
	Optional          bool
}

// Action is what a [Request] is for.
type Action string

// The actions, as verbs for a question.
const (
	Read  Action = "read"
	Write Action = "write"
	Run   Action = "run"
	Use   Action = "use"

	Commit Action = "commit" // the runner's own
)

// Request is a call that needs permission.
type Request struct {
	Call    string // one call may make the same request twice
	Action  Action
	Targets []string // paths, a script, or a description

	// Warning is set if a guard or the user's organisation wants a person to decide.
	Warning string
}
