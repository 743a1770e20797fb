package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gustlock/gustlock/internal/fspath"
)

// simple runs assignments, a command, or a command with assignments before it.
func (r *reader) simple(call *syntax.CallExpr, x *expander) flow {
	r.unset = nil
	words := x.fields(call.Args...)
	before := x.st
	var assigned []string
	for _, assign := range call.Assigns {
		x.assign(assign, len(words) > 0)
		assigned = append(assigned, assign.Name.Value)
	}
	if x.aborted {
		return r.exit(fail(before))
	}
	if len(words) == 0 {
		return x.last.seenFrom(x.st)
	}
	var end flow
	if body := r.shell.functions[words[0]]; body != nil {
		end = r.invoke(words[0], words[1:], x.st, func(st *state) flow { return r.stmt(body, []*state{st}, x.io) })
	} else {
		outer := r.spelling
		r.spelling = call.Args
		end = r.run(words, x.st, x.io)
		r.spelling = outer
	}
	if len(assigned) > 0 {
		return restore(end, before, assigned)
	}
	return end
}

func (x *expander) assign(assign *syntax.Assign, export bool) {
	name := assign.Name.Value
	old, _ := x.st.lookup(name)
	var values []string
	switch {
	case assign.Naked:
		values = old
	case assign.Array != nil:
		if values = []string{}; assign.Append {
			values = slices.Clone(old)
		}
		for _, element := range assign.Array.Elems {
			if element.Value != nil {
				values = append(values, x.fields(element.Value)...)
			}
		}
	case assign.Index != nil:
		values = []string{blur(append(slices.Clone(old), x.literal(assign.Value))...)}
	case assign.Append:
		values = []string{x.st.get(name) + x.literal(assign.Value)}
	default:
		values = []string{x.literal(assign.Value)}
	}
	x.r.spend(len(values) * 16)
	switch {
	case export:
		x.st = x.st.bind(name, values, true)
	case values != nil:
		x.st = x.st.set(name, values...)
	}
}

// declare runs export, local and their kin.
func (r *reader) declare(clause *syntax.DeclClause, x *expander) flow {
	export := clause.Variant.Value == "export"
	for _, assign := range clause.Args {
		if assign.Name != nil {
			if calls := r.shell.calls; clause.Variant.Value == "local" && len(calls) > 0 {
				current := calls[len(calls)-1]
				current.locals = append(current.locals, assign.Name.Value)
			}
			x.assign(assign, export)
			continue
		}
		for _, word := range x.fields(assign.Value) {
			if name, value, ok := strings.Cut(word, "="); ok && syntax.ValidName(name) {
				x.st = x.st.bind(name, []string{value}, export)
			} else if !Known(word) {
				x.st = x.st.with(func(st *state) { st.sourced = true })
			} else if strings.HasPrefix(word, "-") {
				export = export || strings.Contains(word, "x")
			}
		}
	}
	if x.aborted {
		return r.exit(fail(x.st))
	}
	return succeed(x.st)
}

// builtin runs a command that changes the shell itself.
func (r *reader) builtin(c *Command, st *state, io streams) (end flow, isBuiltin bool) {
	switch c.Program {
	case "true", ":":
		return succeed(st), true
	case "false":
		return fail(st), true
	case "test":
		return testCommand(c.Args, st).flow(st), true
	case "[":
		return testCommand(c.Args[:max(len(c.Args)-1, 0)], st).flow(st), true
	case "cd", "pushd", "popd":
		return r.moveTo(c, st), true
	case "exit", "return":
		return r.leaveWith(c, st), true
	case "break", "continue":
		return r.jump(c.Program, number(strings.Join(c.Args, ""), 1), st), true
	case "set", "shopt":
		return succeed(setOptions(c, st)), true
	case "shift":
		args, _ := st.lookup(positional)
		return either(st.set(positional, args[min(number(strings.Join(c.Args, ""), 1), len(args)):]...)), true
	case "printf":
		if len(c.Args) > 2 && c.Args[0] == "-v" && syntax.ValidName(c.Args[1]) {
			text, ok := printf(c.Args[2:])
			if r.spend(len(text)); !ok {
				text = blur(c.Args...)
			}
			return succeed(st.set(c.Args[1], text)), true
		}
	case "unset":
		for _, name := range ParseArgs(c.Args, "").Operands {
			if syntax.ValidName(name) {
				st = st.bind(name, nil, true)
			}
		}
		return succeed(st), true
	case "read", "mapfile", "readarray", "getopts":
		return readInto(c, st, io), true
	case "trap":
		if args := ParseLeading(c.Args, ""); len(args.Operands) > 1 && !slices.Contains(r.shell.traps, args.Operand(0)) {
			r.shell.traps = append(r.shell.traps, args.Operand(0))
		}
		return succeed(st), true
	case "eval":
		return r.include(c, strings.Join(c.Args, " "), st, io), true
	case "source", ".":
		return r.source(c, st, io), true
	case "command", "builtin":
		if args := ParseLeading(c.Args, ""); !args.Has("-v -V") && len(args.Operands) > 0 {
			return r.run(args.Operands, st, io), true
		}
	}
	return flow{}, false
}

func (r *reader) moveTo(c *Command, st *state) flow {
	stack, _ := st.lookup(dirStack)
	target := st.get("HOME")
	if operands := ParseArgs(c.Args, "").Operands; len(operands) > 0 {
		target = operands[0]
	}
	switch {
	case c.Program == "popd" && len(stack) == 0:
		return fail(st)
	case c.Program == "popd":
		return succeed(st.set(dirStack, stack[1:]...).in(stack[0]))
	case target == "-":
		return succeed(st.in(st.get("OLDPWD")))
	}
	end := r.changeDir(target, st)
	if c.Program == "pushd" {
		end.ok = []*state{end.ok[0].set(dirStack, append([]string{st.dir}, stack...)...)}
	}
	return end
}

// changeDir may fail if the folder is missing now, and may succeed all the same,
// since an earlier command may make it.
func (r *reader) changeDir(target string, st *state) flow {
	dir := st.resolve(target)
	end := succeed(st.in(dir))
	if st.host == nil && Known(dir) && !fspath.IsDir(dir) && !r.made[fspath.Real(dir)] {
		end.failed = []*state{st}
	}
	return end
}

func (r *reader) leaveWith(c *Command, st *state) flow {
	end := either(st)
	if len(c.Args) > 0 && Known(c.Args[0]) {
		end = truthOf(c.Args[0] == "0").flow(st)
	}
	if c.Program == "exit" {
		return r.exit(end)
	}
	if len(r.shell.calls) == 0 {
		return fail(st) // Outside a function, bash complains and goes on.
	}
	current := r.shell.calls[len(r.shell.calls)-1]
	current.returned = current.returned.or(end)
	return flow{}
}

func setOptions(c *Command, st *state) *state {
	changed, on := *st, true
	for i, arg := range c.Args {
		isFlag := strings.IndexAny(arg, "-+") == 0
		switch {
		case c.Program == "shopt" && isFlag:
			on = arg != "-u"
		case arg == "--":
			return changed.set(positional, c.Args[i+1:]...)
		case isFlag:
			on = arg[0] == '-'
		case c.Program == "set" && (i == 0 || !strings.HasSuffix(c.Args[i-1], "o")):
			return changed.set(positional, c.Args[i:]...)
		}
		short := isFlag && c.Program == "set"
		switch arg {
		case "dotglob":
			changed.dotGlob = on
		case "pipefail":
			changed.pipeFail = on
		case "globstar":
			changed.globStar = on
		}
		if arg == "errexit" || short && strings.Contains(arg, "e") {
			changed.errExit = on
		}
		if arg == "nounset" || short && strings.Contains(arg, "u") {
			changed.noUnset = on
		}
	}
	return &changed
}

func readInto(c *Command, st *state, io streams) flow {
	args := ParseArgs(c.Args, "-a -d -n -N -p -u -i")
	names := append(args.Values("-a"), args.Operands...)
	if c.Program == "getopts" {
		names = args.From(1)
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !syntax.ValidName(name) })
	if io.in == nil || c.Program == "getopts" || args.Has("-u -a") {
		for _, name := range names {
			st = st.set(name, unknown)
		}
		return either(st)
	}
	if c.Program != "read" {
		if len(names) > 0 {
			st = st.set(names[0], lines(io.in.rest)...)
		}
		return succeed(st)
	}
	if io.in.rest == "" {
		return fail(st)
	}
	line := io.in.rest
	if end := strings.IndexAny(line, "\n\x00"); end >= 0 {
		line = line[:end]
	}
	io.in.rest = io.in.rest[min(len(line)+1, len(io.in.rest)):]
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	rest := strings.TrimSpace(line)
	for i, name := range names {
		value := rest
		if !Known(line) && len(names) > 1 || st.get("IFS") != "" && len(names) > 1 {
			value = blur(line)
		} else if end := strings.IndexAny(rest, " \t"); i < len(names)-1 && end >= 0 {
			value = rest[:end]
		}
		st, rest = st.set(name, value), strings.TrimSpace(strings.TrimPrefix(rest, value))
	}
	if !Known(line) {
		return either(st)
	}
	return succeed(st)
}

func (r *reader) source(c *Command, st *state, io streams) flow {
	if len(c.Args) == 0 {
		return fail(st)
	}
	return r.invoke(c.Args[0], c.Args[1:], st, func(st *state) flow {
		return r.include(c, r.content(c.Args[0], st, io), st, io)
	})
}

// include runs code in the current shell.
func (r *reader) include(c *Command, code string, st *state, io streams) flow {
	if c.Code = code; !Known(code) {
		st = st.with(func(st *state) { st.sourced = true })
	}
	return r.bash(code, st, io)
}
