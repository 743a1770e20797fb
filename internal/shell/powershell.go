package shell

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"strings"
	"unicode/utf16"

	"github.com/gustlock/gustlock/internal/shell/pwsh"
	"github.com/gustlock/gustlock/internal/text"
)

// ReadPowerShell reads a script for PowerShell. A cmdlet with a POSIX twin
// appears as that twin. After an error the Script is incomplete.
func ReadPowerShell(ctx context.Context, source string, options Options) (*Script, error) {
	return read(ctx, source, options, powerShellWith(nil))
}

// psSession is what one PowerShell process knows besides its state.
//
// Every value is a list of strings, which $null leaves empty. What is no string
// is a hole that names a psObject, so a state can hold it.
type psSession struct {
	*reader
	console streams

	functions map[string]*pwsh.Block
	aliases   map[string]string
	objects   map[string]*psObject
	items     map[string]bool // paths that stand for files, not for text
	probed    map[string]bool // whether the path that a filter is asked about is a folder

	scope  *call     // nil at the top
	thrown *[]*state // nil outside try
	status truth     // $?
}

// psObject is a script block, a hashtable or an instance of a .NET class.
type psObject struct {
	block   *pwsh.Block
	entries []psArg
	class   string
}

// psPipe is the values that a command is given and those that it yields.
type psPipe struct {
	in  []string
	fed bool
	out *[]string
}

func (p psPipe) emit(values ...string) { *p.out = append(*p.out, values...) }

func powerShellWith(args []psArg) language {
	return func(r *reader, source string, st *state, io streams) flow {
		s := &psSession{
			reader: r, console: io, status: maybe,
			functions: map[string]*pwsh.Block{}, aliases: map[string]string{}, objects: map[string]*psObject{}, items: map[string]bool{},
		}
		var output []string
		end := s.callBlock(s.parse(source), args, false, st, psPipe{lines(io.stdin()), io.in != nil, &output})
		r.print(io, asLines(output))
		return end
	}
}

func (s *psSession) parse(source string) *pwsh.Block {
	if len(source) > MaxScript {
		s.err = cmp.Or(s.err, errTooLong)
	}
	if !s.spend(len(source)) {
		return new(pwsh.Block)
	}
	block, err := pwsh.Parse(source)
	if err != nil {
		s.err = errTooDeep
	}
	return block
}

func (s *psSession) newObject(object *psObject) []string {
	name := s.newHole(hole{})
	if name != unknown {
		s.objects[name] = object
	}
	return []string{name}
}

// object returns an empty object for a value that is none.
func (s *psSession) object(values []string) *psObject {
	if len(values) == 1 && s.objects[values[0]] != nil {
		return s.objects[values[0]]
	}
	return new(psObject)
}

// twin runs a POSIX command, whose lines become values.
func (s *psSession) twin(words []string, st *state, pipe psPipe) flow {
	io := streams{out: new(strings.Builder)}
	if pipe.fed {
		io = io.fed(asLines(pipe.in))
	}
	end := s.run(words, st, io)
	pipe.emit(lines(io.out.String())...)
	return end
}

// quietly runs a POSIX command in place of a cmdlet that yields nothing.
func (s *psSession) quietly(st *state, words ...string) flow {
	return s.twin(words, st, psPipe{out: new([]string)})
}

// load records a command that runs code in this session, and parses the code.
// The program has a capital, or it would be taken for bash's builtin.
func (s *psSession) load(program, arg, code string, st *state) *pwsh.Block {
	at := len(s.Commands)
	if s.quietly(st, program, arg); at < len(s.Commands) {
		s.Commands[at].Code = code
	}
	return s.parse(code)
}

func asLines(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return strings.Join(values, "\n") + "\n"
}

func asText(values []string) string { return strings.Join(values, " ") }

// nestedPowerShell reads what pwsh or powershell is told to run.
func (r *reader) nestedPowerShell(c *Command, st *state, io streams) flow {
	const valued text.Words = "executionpolicy ep windowstyle inputformat if outputformat of configurationname configurationfile " +
		"custompipename settingsfile psconsolefile version"
	st = st.child()
	start := func(code string, args []string, io streams) flow {
		if code == "-" {
			code, io.in = io.stdin(), nil
		}
		c.Code = code
		return r.process(powerShellWith(psArgsOf(args)), code, st, io)
	}
	file := func(args []string) flow {
		if args[0] == "-" {
			return start("-", nil, io)
		}
		return start(r.content(windowsPath(args[0], st), st, io), args[1:], io)
	}
	for args := c.Args; len(args) > 0; args = args[1:] {
		option := strings.ToLower(strings.TrimLeft(args[0], "-/"))
		isOption := strings.IndexAny(args[0], "-/") == 0 && option != "" && !strings.ContainsAny(option, "/.")
		is := func(name string) bool { return strings.HasPrefix(name, option) }
		switch {
		case !isOption && c.Name == "powershell" && !isPowerShellScript(args[0]):
			return start(asText(args), nil, io)
		case !isOption:
			return file(args)
		case len(args) == 1:
		case is("command"):
			return start(asText(args[1:]), nil, io)
		case is("commandwithargs"), option == "cwa":
			return start(args[1], args[2:], io)
		case is("file"):
			return file(args[1:])
		case is("encodedcommand"), option == "ec":
			return start(fromUTF16(fromBase64(args[1])), nil, io)
		case option == "wd", len(option) > 1 && is("workingdirectory"):
			st, args = st.in(st.resolve(windowsPath(args[1], st))), args[1:]
		case option != "i" && option != "s" && abbreviated(option, valued) != "":
			args = args[1:]
		}
	}
	return start("-", nil, io)
}

func isPowerShellScript(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".ps1") }

func fromBase64(encoded string) string {
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	if err != nil {
		return blur(encoded)
	}
	if !Known(string(decoded)) {
		return unknown
	}
	return string(decoded)
}

func fromUTF16(encoded string) string {
	if !Known(encoded) {
		return encoded
	}
	bytes, units := []byte(encoded), make([]uint16, len(encoded)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(bytes[2*i:])
	}
	return withoutHoles(string(utf16.Decode(units)))
}
