package shell

import (
	"fmt"
	"maps"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// patience is how many steps are taken before loops are no longer unrolled.
const patience = 20_000

var (
	errTooDeep = fmt.Errorf("the command nests deeper than the limit of %d levels", MaxDepth)
	errTooLong = fmt.Errorf("the command is over the limit of %d MiB", MaxScript>>20)
)

type reader struct {
	spelling []*syntax.Word // of the command that is being run

	*Script
	Options

	cancelled func() error
	err       error // the first limit that was passed; it ends the reading
	depth     int
	lenient   int // how many conditions lead here, in which "set -e" is off
	steps     int
	expanded  int // bytes
	listed    int // folder entries

	globs map[globKey][]string
	shell *process
	unset []string // for the next command
}

// process is what one shell knows besides its state.
type process struct {
	functions map[string]*syntax.Stmt
	calls     []*call
	loops     []*loop
	traps     []string
	exits     flow
}

// streams is a command's standard input and output.
type streams struct {
	in  *input // nil if nothing is fed to it
	out *strings.Builder
}

type input struct{ rest string }

func (io streams) stdin() string {
	if io.in == nil {
		return ""
	}
	return io.in.rest
}

func (io streams) fed(text string) streams { return streams{&input{text}, io.out} }

func (r *reader) print(io streams, text string) {
	if r.spend(len(text)) {
		io.out.WriteString(text)
	}
}

// enter counts a step and a level. Unless it reports false, leave must follow.
func (r *reader) enter() bool {
	r.steps++
	switch {
	case r.err != nil:
	case r.depth >= MaxDepth:
		r.err = errTooDeep
	case r.steps > 4*MaxCommands || len(r.Commands) > MaxCommands:
		r.err = fmt.Errorf("the command runs more than the limit of %d programs", MaxCommands)
	case r.steps%256 == 0:
		r.err = r.cancelled()
	}
	if r.err == nil {
		r.depth++
	}
	return r.err == nil
}

func (r *reader) leave() { r.depth-- }

func (r *reader) spend(bytes int) bool {
	if r.expanded += bytes; r.expanded > MaxText && r.err == nil {
		r.err = fmt.Errorf("the command expands to more than the limit of %d MiB", MaxText>>20)
	}
	return r.err == nil
}

// process reads source in a new shell.
func (r *reader) process(interpret language, source string, st *state, io streams) flow {
	shell, lenient := new(process), r.lenient
	if r.shell != nil {
		shell.functions = maps.Clone(r.shell.functions) // They may have been exported.
	}
	r.lenient = 0
	defer func() { r.lenient = lenient }()
	return r.fork(shell, st, io, func() flow { return interpret(r, source, st, io) })
}

// subshell runs body in a copy of the current shell.
func (r *reader) subshell(st *state, io streams, body func() flow) flow {
	return r.fork(&process{functions: maps.Clone(r.shell.functions), calls: r.shell.calls}, st, io, body)
}

func (r *reader) fork(shell *process, st *state, io streams, body func() flow) flow {
	parent := r.shell
	r.shell = shell
	end := body()
	end = end.or(shell.exits)
	for _, trap := range shell.traps {
		for _, last := range end.all() {
			r.bash(trap, last, io)
		}
	}
	r.shell = parent
	return end.seenFrom(st)
}

// capture returns what body prints in a subshell.
func (r *reader) capture(st *state, io streams, body func(streams) flow) (string, flow) {
	unset := r.unset
	r.unset, io.out = nil, new(strings.Builder)
	end := r.subshell(st, io, func() flow { return body(io) })
	r.unset = unset
	return io.out.String(), end
}

func (r *reader) exit(end flow) flow {
	r.shell.exits = r.shell.exits.or(end)
	return flow{}
}
