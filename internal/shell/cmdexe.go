package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// cmdBuiltins are the commands of cmd that work on files.
const cmdBuiltins text.Words = "rd rmdir del erase type copy move ren rename md mkdir cd chdir pushd"

// cmdStep is one command of a line for cmd.
type cmdStep struct {
	after     string // the operator before it
	line      string // with its quotes
	redirects []cmdRedirect
}

type cmdRedirect struct {
	op, target  string
	takesStdout bool
}

// cmdExe reads the line after cmd's /c or /k.
func (r *reader) cmdExe(c *Command, st *state, io streams) flow {
	at := slices.IndexFunc(c.Args, func(arg string) bool { return text.Words("/c /k /r //c //k").Has(strings.ToLower(arg)) })
	if at < 0 {
		c.Code, io.in = io.stdin(), nil
	} else if words := c.Args[at+1:]; len(words) == 1 {
		c.Code = words[0]
	} else {
		words = slices.Clone(words)
		for i, word := range words {
			if strings.Contains(word, " ") && !strings.Contains(word, `"`) {
				words[i] = `"` + word + `"`
			}
		}
		c.Code = asText(words)
	}
	return r.process((*reader).cmd, c.Code, st.child(), io)
}

func (r *reader) cmd(source string, st *state, io streams) flow {
	end := succeed(st)
	for line := range strings.Lines(source) {
		end = each(end.likely(), func(st *state) flow { return r.cmdLine(r.expandPercents(line, st), st, io) })
	}
	return end
}

// expandPercents leaves a variable that is not set as it is, as cmd does outside a batch file.
func (r *reader) expandPercents(line string, st *state) string {
	var b strings.Builder
	for {
		before, after, _ := strings.Cut(line, "%")
		name, rest, closed := strings.Cut(after, "%")
		if !closed || !r.spend(len(before)+len(name)+16) {
			return b.String() + line
		}
		value, set := windowsEnv(name, st)
		if strings.EqualFold(name, "cd") {
			value, set = st.dir, true
		}
		if set && name != "" && r.spend(len(value)) {
			b.WriteString(before + value)
			line = rest
		} else {
			b.WriteString(before + "%" + name)
			line = after[len(name):]
		}
	}
}

func (r *reader) cmdLine(line string, st *state, io streams) flow {
	end, steps := succeed(st), splitCmdLine(line)
	var piped string
	for i, step := range steps {
		own, in, skipped := io, end.likely(), flow{}
		switch step.after {
		case "&&":
			in, skipped = end.ok, fail(end.failed...)
		case "||":
			in, skipped = end.failed, succeed(end.ok...)
		case "|":
			own = io.fed(piped)
		}
		feeds := i+1 < len(steps) && steps[i+1].after == "|"
		if feeds {
			own.out = new(strings.Builder)
		}
		if end = each(in, func(st *state) flow { return r.cmdRedirected(step, st, own) }).or(skipped); feeds {
			piped = own.out.String()
		}
	}
	return end
}

func splitCmdLine(line string) []cmdStep {
	var steps []cmdStep
	var step cmdStep
	var b []byte
	quoted, groups := false, 0
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"' || quoted:
			quoted, b = quoted != (c == '"'), append(b, c)
		case c == '^' && i+1 < len(line):
			i++
			b = append(b, line[i])
		case c == '(' && (len(b) == 0 || b[len(b)-1] == ' '):
			groups++
		case c == ')' && groups > 0:
			groups--
		case c == '&' || c == '|':
			op := line[i : i+1]
			if strings.HasPrefix(line[i+1:], op) {
				op, i = op+op, i+1
			}
			step.line = string(b)
			steps, step, b = append(steps, step), cmdStep{after: op}, nil
		case c == '>' || c == '<':
			redirect := cmdRedirect{op: line[i : i+1], takesStdout: true}
			if n := len(b); n > 1 && b[n-2] == ' ' && (b[n-1] == '1' || b[n-1] == '2') {
				redirect.takesStdout, b = b[n-1] == '1', b[:n-1]
			}
			if strings.HasPrefix(line[i:], AppendFile) {
				redirect.op = AppendFile
			}
			var rest string
			redirect.target, rest = cutCmdWord(line[i+len(redirect.op):])
			step.redirects, i = append(step.redirects, redirect), len(line)-len(rest)-1
		default:
			b = append(b, c)
		}
	}
	step.line = string(b)
	return append(steps, step)
}

// cutCmdWord returns "" for the "&1" of "2>&1".
func cutCmdWord(line string) (word, rest string) {
	line = strings.TrimLeft(line, " ")
	if quoted, ok := strings.CutPrefix(line, `"`); ok {
		word, rest, _ = strings.Cut(quoted, `"`)
		return word, rest
	}
	if strings.HasPrefix(line, "&") {
		return "", line[min(2, len(line)):]
	}
	if end := strings.IndexAny(line, " \r\n&|<>)"); end >= 0 {
		return line[:end], line[end:]
	}
	return line, ""
}

func (r *reader) cmdRedirected(step cmdStep, st *state, io streams) flow {
	written := new(strings.Builder)
	for _, redirect := range step.redirects {
		if redirect.op == ReadFile {
			content := new(strings.Builder)
			r.run([]string{ReadFile, windowsPath(redirect.target, st)}, st, streams{out: content})
			io = io.fed(content.String())
		} else if redirect.takesStdout && redirect.target != "" {
			io.out = written
		}
	}
	end := r.cmdCommand(splitCommandLine(strings.TrimLeft(strings.TrimSpace(step.line), "@")), st, io)
	for _, redirect := range step.redirects {
		if redirect.op != ReadFile && redirect.target != "" && !strings.EqualFold(redirect.target, "nul") {
			r.run([]string{redirect.op, windowsPath(redirect.target, st)}, st, io.fed(written.String()))
		}
	}
	return end
}

func (r *reader) cmdCommand(words []string, st *state, io streams) flow {
	if len(words) == 0 || !r.enter() {
		return succeed(st)
	}
	defer r.leave()
	name, args := strings.ToLower(words[0]), words[1:]
	if builtin, switches, ok := strings.Cut(name, "/"); ok && cmdBuiltins.Has(builtin) { // As in "rd/s/q".
		name, args = builtin, append([]string{"/" + switches}, args...)
	}
	switch {
	case cmdBuiltins.Has(name):
		return r.cmdBuiltin(name, args, st, io)
	case name == "rem", strings.HasPrefix(name, "::"):
		return succeed(st)
	case name == "echo":
		r.print(io, asText(args)+"\n")
		return succeed(st)
	case name == "set":
		variable, value, _ := strings.Cut(asText(args), "=")
		return succeed(st.export(strings.ToUpper(variable), value))
	case name == "call", name == "start":
		for len(args) > 0 && (args[0] == "" || args[0][0] == '/') {
			args = args[1:]
		}
		return r.cmdCommand(args, st, io)
	case name == "if":
		return r.cmdCommand(afterCmdCondition(args), st, io).or(succeed(st))
	}
	return r.run(withSlashes(words), st, io)
}

func afterCmdCondition(words []string) []string {
	for len(words) > 0 && text.Words("/i not").Has(strings.ToLower(words[0])) {
		words = words[1:]
	}
	length := 3 // a equ b
	if len(words) > 0 && strings.Contains(words[0], "==") {
		length = 1
	} else if len(words) > 0 && text.Words("exist defined errorlevel").Has(strings.ToLower(words[0])) {
		length = 2
	}
	return words[min(length, len(words)):]
}

// isCmdSwitch tells "/s", "/s/q" and "/a:h" from a path.
func isCmdSwitch(word string) bool {
	rest, ok := strings.CutPrefix(word, "/")
	for part := range strings.SplitSeq(rest, "/") {
		letter, _, _ := strings.Cut(strings.TrimPrefix(part, "-"), ":")
		ok = ok && len(letter) == 1 && letter != "*" && letter != "."
	}
	return ok
}

func (r *reader) cmdBuiltin(name string, args []string, st *state, io streams) flow {
	var paths []string
	deep := false
	for _, arg := range args {
		if isCmdSwitch(arg) {
			deep = deep || strings.Contains(strings.ToLower(arg), "/s")
		} else if arg != "" {
			paths = append(paths, windowsPath(arg, st))
		}
	}
	if len(paths) == 0 {
		return either(st)
	}
	var files []string
	twin := []string{"cat"}
	switch name {
	case "cd", "chdir", "pushd":
		return r.run([]string{strings.Replace(name, "chdir", "cd", 1), "--", asText(paths)}, st, io)
	case "md", "mkdir":
		twin = []string{"mkdir", "-p"}
	case "rd", "rmdir":
		if twin = []string{"rmdir"}; deep {
			twin = []string{"rm", "-r"}
		}
	case "del", "erase":
		for _, word := range paths {
			files = append(files, r.deletedByDel(word, deep, st)...)
		}
		twin, paths = []string{"rm"}, nil
	case "copy":
		twin = []string{"cp"}
	case "move":
		twin = []string{"mv"}
	case "ren", "rename":
		twin, paths = []string{"mv", "-n"}, []string{paths[0], renamed(paths[0], paths[len(paths)-1])}
	}
	for _, word := range paths {
		if strings.EqualFold(word, "nul") {
			word = "/dev/null"
		}
		files = append(files, r.expand(word, true, st)...)
	}
	if name != "type" {
		io.out = new(strings.Builder)
	}
	return r.run(slices.Concat(twin, []string{"--"}, files), st, io)
}

// deletedByDel takes a folder for the files in it. With /s, a name is looked for at any depth.
func (r *reader) deletedByDel(word string, deep bool, st *state) []string {
	dir, name := path.Split(word)
	full := st.resolve(word)
	isFolder := name == "" || fspath.IsDir(full) || deep && !fspath.Exists(full) && !strings.ContainsAny(name, "*?.")
	switch {
	case !Known(word):
		return []string{word}
	case isFolder:
		dir, name = word, "*"
	case !deep && !strings.ContainsAny(name, "*?"):
		return []string{word}
	}
	match := anyWildcard([]string{name})
	search := &Search{yields: func(relative string, isDir bool) bool {
		return !isDir && relative != "." && (deep || !strings.Contains(relative, "/")) && match(path.Base(relative))
	}}
	if strings.Trim(name, "*.") != "" {
		search.Names = []string{name}
	}
	return []string{r.searchWord(cmp.Or(dir, "."), st, search)}
}
