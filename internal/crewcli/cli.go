// Package crewcli is the crew program's command line.
package crewcli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/mcpserver"
	"github.com/gustlock/gustlock/crew/runner"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/command"
)

type commands struct {
	Add     addCommand     `cmd:"" help:"Start a task in a worktree of its own, and print its id."`
	List    listCommand    `cmd:"" help:"List the tasks."`
	Show    showCommand    `cmd:"" help:"Show a task's log, diff and cost."`
	Wait    waitCommand    `cmd:"" help:"Return when a task is done, has failed or has a question."`
	Send    sendCommand    `cmd:"" help:"Answer a task's question, send it a message, or follow it up."`
	Approve approveCommand `cmd:"" help:"Hand over a card or a proposed task, or grant what a task asks for."`
	Cancel  cancelCommand  `cmd:"" help:"Stop a task. Its work stays."`
	Finish  finishCommand  `cmd:"" help:"Remove a task's worktree, and merge it or open a pull request if asked."`
	Board   boardCommand   `cmd:"" help:"List, add, assign and roll up the cards of tasks/board."`
	MCP     mcpCommand     `cmd:"" name:"mcp" help:"Serve the verbs to an MCP client, on standard input and output."`
	Runner  runnerCommand  `cmd:"" hidden:""`

	Completion command.Completion `cmd:"" help:"Print the script that completes commands in a shell."`
	Version    kong.VersionFlag   `help:"Print the version."`
	commonFlags
}

type commonFlags struct {
	Dir  string `short:"C" default:"." placeholder:"DIR" help:"A folder of the repository."`
	JSON bool   `help:"Print JSON."`
}

type app struct {
	command.Program
	*commonFlags
	exitCode int // of a command that did not fail
}

// Main runs a command line and returns the exit code.
func Main(ctx context.Context, streams command.Streams, args []string) int {
	// A git hook has these set. They would send every worker's git to the caller's index.
	for name := range strings.FieldsSeq("GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_PREFIX") {
		_ = os.Unsetenv(name) // The name is valid.
	}
	grammar := new(commands)
	a := &app{Program: command.Program{Name: "crew", Streams: streams}, commonFlags: &grammar.commonFlags}
	err := a.Run(ctx, "Hands tasks to background Copilot agents, and gets back checked branches.\n\n"+
		command.Example(`crew add "Make the parser accept trailing commas" --check "go test ./..."`), grammar, args, a)
	if err != nil {
		return a.Exit(err)
	}
	return a.exitCode
}

func (a *app) open() (*crew.Crew, error) {
	caller := crew.User
	if os.Getenv(crew.AgentVariable) != "" {
		caller = crew.Client
	}
	c, err := crew.Open(a.Dir, caller)
	if err != nil {
		return nil, command.Misuse(err)
	}
	return c, nil
}

// openToChange is for the verbs that are not a worker's.
func (a *app) openToChange() (*crew.Crew, error) {
	if err := crew.RefuseWorkers(); err != nil {
		return nil, err
	}
	return a.open()
}

type mcpCommand struct{}

func (*mcpCommand) Help() string {
	return "An MCP client starts this; docs/crew.md has the entry for Copilot.\n\n" + command.Example("crew mcp")
}

func (*mcpCommand) Run(ctx context.Context, a *app) error {
	return mcpserver.Serve(ctx, a.Dir, command.Version())
}

type runnerCommand struct {
	Detach bool `help:"Start it, and return."`
}

func (*runnerCommand) Help() string {
	return "The other verbs start this.\n\n" + command.Example("crew runner")
}

func (v *runnerCommand) Run(ctx context.Context, a *app) error {
	c, err := a.open()
	if err != nil {
		return err
	}
	if v.Detach {
		return c.StartRunner()
	}
	if err := os.MkdirAll(string(c.Store), 0o700); err != nil {
		return err
	}
	log, err := os.OpenFile(c.Store.RunnerLog(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // There is nowhere else to complain.
	if err := debug.SetCrashOutput(log, debug.CrashOptions{}); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err = runner.New(c).Run(ctx); err != nil && !errors.Is(err, task.ErrOtherRunner) {
		fmt.Fprintln(log, time.Now().Format(time.RFC3339), err)
	}
	return err
}
