package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/shell/inline"
	"github.com/gustlock/gustlock/internal/text"
)

// interpreterSyntax describes how a program is handed to an interpreter.
type interpreterSyntax struct {
	names    text.Words // without a version
	language inline.Language
	code     text.Words // options whose value is the program
	file     text.Words // options whose value is the program's file
	valued   text.Words // other options that take a value
	attached string     // letters whose value, if there is one, is the rest of the word
	inert    text.Words // options with which no program of the caller's is run
	prints   text.Words // options that print the program's result
	argv     int        // how many of the program's arguments come before the caller's
}

var interpreters = []interpreterSyntax{
	{names: "python py pypy pythonw", language: inline.Python, code: "-c", valued: "-W -X --check-hash-based-pycs", inert: "-m -V --version -h --help", argv: 1},
	{
		names: "node nodejs bun tsx ts-node deno", language: inline.JavaScript, code: "-e --eval -p --print -pe", prints: "-p --print -pe",
		valued: "-r --require --import --loader --input-type --env-file -C --conditions -P --project -O --config --ext",
		inert:  "-c --check -v --version -h --help --test", argv: 1,
	},
	{names: "ruby jruby", language: inline.Ruby, code: "-e", valued: "-r -I -C -E", attached: "0FixW", inert: "-c -v --version -h --help -S"},
	{names: "perl", language: inline.Perl, code: "-e -E", valued: "-I", attached: "CDFMdimx", inert: "-c -v -V -h"},
	{names: "php", language: inline.PHP, code: "-r -R -B -E", file: "-f -F", valued: "-d -c -z", inert: "-l -v --version -h -i -m -S -s -w", argv: 1},
	{names: "awk gawk mawk nawk", language: inline.Awk, code: "-e --source", file: "-f --file", valued: "-F -v -i --assign --field-separator", inert: "--version --help"},
}

// interpreter records what c obviously does, if it runs a program in a
// scripting language whose text is at hand.
func (r *reader) interpreter(c *Command, st *state, io streams) {
	name := strings.TrimRight(c.Name, "0123456789.")
	i := slices.IndexFunc(interpreters, func(syntax interpreterSyntax) bool { return syntax.names.Has(name) })
	if i < 0 {
		return
	}
	program := r.program(&interpreters[i], c, st, io)
	if c.Code = program.Source; c.Code == "" || !r.spend(len(c.Code)) || !r.enter() {
		return
	}
	defer r.leave()
	inline.Read(program, &interpreted{r: r, st: st.child(), io: io, listed: map[string]bool{}})
}

// program has no Source if there is none to be seen.
func (r *reader) program(syntax *interpreterSyntax, c *Command, st *state, io streams) inline.Program {
	valued := syntax.code + " " + syntax.file + " " + syntax.valued
	args := ParseLeading(syntax.options(c.Args), valued)
	program := inline.Program{Language: syntax.language, Stdin: io.stdin(), PrintsResult: args.Has(syntax.prints)}
	verb := args.Operand(0)
	if hasVerbs := c.Name == "deno" || c.Name == "bun"; hasVerbs && verb == "run" {
		args = ParseLeading(args.From(1), valued)
	} else if c.Name == "deno" && verb == "eval" {
		args = ParseLeading(args.From(1), syntax.valued)
		program.PrintsResult = args.Has(syntax.prints)
		program.Source, program.Args = args.Operand(0), args.From(1)
		return program
	}
	script, operands := args.Operand(0), args.From(1)
	if args.Has(syntax.file) {
		script, operands = args.Value(syntax.file), args.Operands
	}
	switch {
	case args.Has(syntax.inert) && (syntax.language != inline.Python || !args.Has(syntax.code) || args.Has("-m")):
	case args.Has(syntax.code):
		program.Source, operands = strings.Join(args.Values(syntax.code), "\n"), args.Operands
	case syntax.language == inline.Awk && !args.Has(syntax.file):
		program.Source = script
	case script == "" || script == "-" || script == "/dev/stdin" || args.Dashes == 0 && syntax.language == inline.PHP:
		program.Source, program.Stdin = io.stdin(), ""
	default:
		program.Source, _ = r.written(script, st)
	}
	before := syntax.argv
	if syntax.language == inline.JavaScript && !args.Has(syntax.code) {
		before++
	}
	program.Args = append(slices.Repeat([]string{unknown}, before), operands...)
	return program
}

func (syntax *interpreterSyntax) takesValue(option string) bool {
	return syntax.code.Has(option) || syntax.valued.Has(option) || syntax.file.Has(option)
}

// options rewrites the options that getopt would misread: Perl's -i.bak and
// -MFile::Path, Node's -p -e, and those after Python's -c, which are the program's own.
func (syntax *interpreterSyntax) options(args []string) []string {
	var plain []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if len(arg) < 2 || arg[0] != '-' || arg == "--" {
			return append(plain, args[i:]...)
		}
		option := arg
		for at := 1; arg[1] != '-' && at < len(arg); at++ {
			if option = "-" + arg[at:at+1]; strings.Contains(syntax.attached, option[1:]) {
				arg = arg[:at] + "_"
			} else if syntax.takesValue(option) {
				if at+1 < len(arg) && !syntax.code.Has(arg) {
					option = ""
				}
				break
			}
		}
		switch {
		case !syntax.takesValue(option) || i+1 == len(args):
			plain = append(plain, arg)
		case syntax.prints.Has(arg) && syntax.code.Has(args[i+1]):
			plain = append(plain, "--print=")
		case syntax.language == inline.Python && option == "-c":
			return slices.Concat(plain, []string{arg, args[i+1], "--"}, args[i+2:])
		default:
			i++
			plain = append(plain, arg, args[i])
		}
	}
	return plain
}

// interpreted is the [inline.System] of one run of an interpreter.
type interpreted struct {
	r      *reader
	st     *state
	io     streams
	listed map[string]bool // absolute paths that a wildcard or a listing produced
}

func (p *interpreted) Run(command inline.Command) string {
	st, io := p.st, streams{out: new(strings.Builder)}
	if command.Dir != "" {
		st = st.in(st.resolve(command.Dir))
	}
	if command.Stdin != "" {
		io = io.fed(command.Stdin)
	}
	for _, word := range command.Words {
		if p.r.spend(len(word)) && len(p.listed) > 0 && p.listed[st.resolve(word)] {
			p.r.swept[word] = true
		}
	}
	// A subshell keeps a command such as "exit" from ending the caller's script.
	output, _ := p.r.capture(st, io, func(io streams) flow { return p.r.run(command.Words, st, io) })
	return output
}

func (p *interpreted) Print(text string)         { p.r.print(p.io, text) }
func (p *interpreted) Chdir(dir string)          { p.st = p.st.in(p.st.resolve(dir)) }
func (p *interpreted) Dir() string               { return p.st.dir }
func (p *interpreted) Setenv(name, value string) { p.st = p.st.export(name, value) }
func (p *interpreted) Known(text string) bool    { return Known(text) }
func (p *interpreted) Spend(bytes int) bool      { return p.r.spend(bytes) }

func (p *interpreted) Getenv(name string) (string, bool) {
	values, set := p.st.lookup(name)
	return strings.Join(values, " "), set
}

func (p *interpreted) Test(flag, path string) (answer, known bool) {
	holds := testCommand([]string{flag, path}, p.st)
	return holds == yes, holds != maybe
}

// Blur keeps more than [blur] does, since a program mixes its values many times over.
func (p *interpreted) Blur(texts ...string) string {
	const maxKept = 8
	var kept []rune
	for _, text := range texts {
		if Known(text) {
			continue
		}
		for _, c := range text {
			if c > firstHole && len(kept) < maxKept && !slices.Contains(kept, c) {
				kept = append(kept, c)
			}
		}
	}
	return string(kept) + unknown
}

func (p *interpreted) Glob(pattern string, hidden bool) []string {
	st := p.st.with(func(st *state) { st.dotGlob = hidden })
	root, below, deep := strings.Cut(pattern, "**/")
	switch {
	case deep && (isWild(root) || strings.Contains(below, "/") || !Known(pattern)):
		return []string{unknown}
	case deep:
		search, match := new(Search), segmentMatcher(below, st)
		if below != "*" {
			search.Names = []string{below}
		}
		search.yields = func(relative string, _ bool) bool {
			return relative != "." && (hidden || !strings.Contains("/"+path.Dir(relative)+"/", "/.") || path.Dir(relative) == ".") && match(path.Base(relative))
		}
		return []string{p.r.searchWord(path.Clean(root+"."), st, search)}
	}
	found := p.r.glob(field{text: pattern, pattern: pattern}, st)
	for _, word := range found {
		p.listed[st.resolve(word)] = isWild(pattern)
	}
	return found
}
