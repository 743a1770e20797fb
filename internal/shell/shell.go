// Package shell works out which commands a script would run, with which
// arguments and in which folders. It runs nothing and changes nothing, but it
// does look at the environment and the disk, as the shell would.
//
// What cannot be known beforehand, such as a program's output, is carried
// through the text as a hole; see [Known].
package shell

import (
	"context"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// Past any of these limits a script is refused.
const (
	MaxScript   = 1 << 20  // bytes
	MaxDepth    = 100      // blocks, substitutions and wrappers inside each other
	MaxCommands = 200_000  // with loops unrolled
	MaxText     = 64 << 20 // bytes that all expansions together may yield
)

// Redirections appear as commands with these names and the file as their only
// argument. What is written is the command's Stdin.
const (
	ReadFile   = "<"
	WriteFile  = ">"
	AppendFile = ">>"
)

// Options says where and how a script starts.
type Options struct {
	Dir      string   // absolute, with forward slashes
	Wrappers []string // more programs that run their arguments as a command

	// Track picks more commands for [Command.Past] and [Script.Succeeded].
	Track func(*Command) bool

	// GitAlias returns what an alias stands for in the folder dir, or "".
	GitAlias func(dir, name string) string
}

// Script is what a text would do.
type Script struct {
	// Commands is in running order and covers every branch that may be taken.
	// A wrapper is followed by what it wraps.
	Commands []*Command
	Output   string // what the caller would get to read

	// Succeeded is the [Command.Past] that an exit status of 0 proves.
	Succeeded []*Command

	holes []hole
	links fspath.Resolver
	swept map[string]bool             // words that a wildcard or a listing produced
	made  map[string]bool             // folders that the script makes
	files map[string]*strings.Builder // what it writes, by path
}

// Command is one program run.
type Command struct {
	Name    string // the program's base name, in lower case, without ".exe"
	Program string // the program as written
	Args    []string
	Dir     string
	Host    *Host // nil for this machine
	Stdin   string
	Code    string   // for a shell or an interpreter, the program that it is given
	Wraps   bool     // it only runs the commands that follow it
	Unset   []string // variables in its words that are not set

	script   *Script
	spelling []*syntax.Word // as written, with those of its wrappers
	index    int            // in Commands
	state    *state
}

// Host is another machine or a container.
type Host struct {
	Name      string
	Throwaway bool              // a container made for this command
	Mounts    map[string]string // our folders, by where they appear there

	volumes []string // where named volumes appear, which outlive the container
}

// ReadBash reads a script for bash. After an error the Script is incomplete.
func ReadBash(ctx context.Context, source string, options Options) (*Script, error) {
	return read(ctx, source, options, (*reader).bash)
}

// A language reads source in a shell that is already running.
type language func(r *reader, source string, st *state, io streams) flow

func read(ctx context.Context, source string, options Options, interpret language) (*Script, error) {
	r := &reader{
		Script: &Script{holes: []hole{{}}, links: fspath.Resolver{},
			swept: map[string]bool{}, made: map[string]bool{}, files: map[string]*strings.Builder{}},
		Options:   options,
		globs:     map[globKey][]string{},
		cancelled: func() error { return context.Cause(ctx) },
	}
	if len(source) > MaxScript {
		return r.Script, errTooLong
	}
	var output strings.Builder
	if end := r.process(interpret, withoutHoles(source), &state{dir: options.Dir}, streams{out: &output}); len(end.ok) > 0 {
		r.Succeeded = end.ok[0].past()
	}
	r.Output = output.String()
	return r.Script, r.err
}

// Getenv returns a variable as the command would get it.
func (c *Command) Getenv(name string) string {
	value, _ := c.state.child().lookup(name)
	return strings.Join(value, " ")
}

// Words returns the program's name and its arguments.
func (c *Command) Words() []string {
	return append([]string{c.Name}, c.Args...)
}

// String gives the command on one printable line, with "…" for each hole.
func (c *Command) String() string {
	return text.Printable(Show(strings.TrimSpace(c.Name + " " + quoteAll(c.Args))))
}

// Quote makes s one word for bash.
func Quote(s string) string {
	if s != "" && !strings.ContainsAny(s, " \t\r\n\"'`$&|;<>()[]{}*?!#\\") && s[0] != '~' {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Suggest writes a command for a message, on one printable line in backquotes.
func Suggest(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if word = Show(word); text.Printable(word) == word && !strings.Contains(word, "`") {
			quoted[i] = Quote(word)
		} else {
			quoted[i] = "$'" + strings.NewReplacer("'", `\'`, "`", `\x60`).Replace(text.Printable(strings.ReplaceAll(word, `\`, `\\`))) + "'"
		}
	}
	return "`" + strings.Join(quoted, " ") + "`"
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

func programName(program string) string {
	name := strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])
	for _, extension := range []string{".exe", ".cmd", ".bat", ".com"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}
