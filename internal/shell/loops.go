package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// loop collects the states that leave its body early.
type loop struct{ broken, continued []*state }

// call is a function or a sourced script that is running.
type call struct {
	name     string
	returned flow
	locals   []string
}

// iterate runs a loop's body once, and returns the states that go round again
// and those that break out.
func (r *reader) iterate(body []*syntax.Stmt, in []*state, io streams) (again, out []*state) {
	return r.round(func() []*state { return r.body(body, in, io).all() })
}

// round is [reader.iterate] for any language. body returns the states that reach its end.
func (r *reader) round(body func() []*state) (again, out []*state) {
	shell, current := r.shell, new(loop)
	shell.loops = append(shell.loops, current)
	ends := body()
	shell.loops = shell.loops[:len(shell.loops)-1]
	return union(ends, current.continued), current.broken
}

func (r *reader) jump(name string, levels int, st *state) flow {
	if len(r.shell.loops) == 0 {
		return succeed(st)
	}
	if current := r.shell.loops[max(len(r.shell.loops)-max(levels, 1), 0)]; name == "break" {
		current.broken = union(current.broken, []*state{st})
	} else {
		current.continued = union(current.continued, []*state{st})
	}
	return flow{}
}

// while goes round for each line that it reads, and otherwise twice: the second
// time shows what the first has changed.
func (r *reader) while(clause *syntax.WhileClause, in []*state, io streams) flow {
	var out []*state
	for round := 0; len(in) > 0; round++ {
		unread := len(io.stdin())
		answer := r.condition(clause.Cond, in, io)
		if clause.Until {
			answer = flow{answer.failed, answer.ok}
		}
		again, broken := r.iterate(clause.Do, answer.ok, io)
		out = union(union(out, answer.failed), broken)
		settled := round > 0 || slices.Equal(again, in)
		if in = again; settled && len(io.stdin()) == unread {
			break
		}
		if r.steps > patience && io.stdin() != "" {
			io.in.rest = summary(lines(io.in.rest)) + "\n"
		}
	}
	return either(union(out, in)...)
}

func (r *reader) forEach(clause *syntax.ForClause, x *expander) flow {
	name, items := unknown, []string{unknown}
	if list, ok := clause.Loop.(*syntax.WordIter); !ok {
		x.opaque(clause.Loop)
	} else if name = list.Name.Value; list.InPos.IsValid() {
		items = x.fields(list.Items...)
	} else {
		items, _ = x.st.lookup(positional)
	}
	if x.aborted {
		return r.exit(fail(x.st))
	}
	in, out := []*state{x.st}, []*state(nil)
	for ; len(items) > 0; items = items[1:] {
		if r.steps > patience {
			items = []string{summary(items)}
		}
		again, broken := r.iterate(clause.Do, each(in, func(st *state) flow { return succeed(st.set(name, items[0])) }).ok, x.io)
		in, out = again, union(out, broken)
	}
	return either(union(out, in)...)
}

func (r *reader) define(function *syntax.FuncDecl) {
	if function.Name == nil {
		return
	}
	if r.shell.functions == nil {
		r.shell.functions = map[string]*syntax.Stmt{}
	}
	r.shell.functions[function.Name.Value] = function.Body
}

// invoke runs body with arguments of its own. Recursion shows nothing new.
func (r *reader) invoke(name string, args []string, st *state, body func(*state) flow) flow {
	shell := r.shell
	if slices.ContainsFunc(shell.calls, func(c *call) bool { return c.name == name }) {
		return either(st)
	}
	current := &call{name: name, locals: []string{positional}}
	shell.calls = append(slices.Clip(shell.calls), current)
	end := body(st.set(positional, args...))
	end = end.or(current.returned)
	shell.calls = shell.calls[:len(shell.calls)-1]
	return restore(end, st, current.locals)
}

// restore gives the named variables the values that they had in before.
func restore(end flow, before *state, names []string) flow {
	undo := func(st *state) flow {
		onlyThose := true
		for b := st.vars; b.len() > before.vars.len(); b = b.older {
			onlyThose = onlyThose && slices.Contains(names, b.name)
		}
		if onlyThose {
			return succeed(st.with(func(st *state) { st.vars = before.vars }))
		}
		for _, name := range names {
			values, _ := before.lookup(name)
			_, exported := before.child().lookup(name)
			st = st.bind(name, values, exported && name != positional)
		}
		return succeed(st)
	}
	return flow{each(end.ok, undo).ok, each(end.failed, undo).ok}
}
