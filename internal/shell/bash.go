package shell

import (
	"cmp"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

func (r *reader) bash(source string, st *state, io streams) flow {
	if len(source) > MaxScript {
		r.err = cmp.Or(r.err, errTooLong)
	}
	if !r.spend(len(source)) {
		return flow{}
	}
	stmts, err := parse(source)
	r.err = cmp.Or(r.err, err)
	return r.body(stmts, []*state{st}, io)
}

// body runs statements in turn, obeying "set -e".
func (r *reader) body(stmts []*syntax.Stmt, in []*state, io streams) flow {
	end := succeed(in...)
	for _, stmt := range stmts {
		end = r.stmt(stmt, end.likely(), io)
		if list, ok := stmt.Cmd.(*syntax.BinaryCmd); r.lenient > 0 || stmt.Negated || ok && list.Op == syntax.AndStmt {
			continue
		}
		end.failed = slices.DeleteFunc(slices.Clone(end.failed), func(st *state) bool {
			if st.errExit {
				r.exit(fail(st))
			}
			return st.errExit
		})
	}
	return end
}

// condition runs statements whose failure is only an answer.
func (r *reader) condition(stmts []*syntax.Stmt, in []*state, io streams) flow {
	r.lenient++
	defer func() { r.lenient-- }()
	return r.body(stmts, in, io)
}

func (r *reader) stmt(stmt *syntax.Stmt, in []*state, io streams) flow {
	if len(in) == 0 || !r.enter() {
		return flow{}
	}
	defer r.leave()
	var end flow
	switch {
	case stmt.Background:
		end = each(in, func(st *state) flow {
			r.subshell(st, io, func() flow { return r.redirected(stmt, st, io) })
			return succeed(st)
		})
	case len(stmt.Redirs) > 0:
		end = each(in, func(st *state) flow { return r.redirected(stmt, st, io) })
	default:
		end = r.command(stmt.Cmd, in, io)
	}
	if stmt.Negated {
		return flow{end.failed, end.ok}
	}
	return end
}

func each(in []*state, step func(*state) flow) flow {
	var end flow
	for _, st := range in {
		end = end.or(step(st))
	}
	return end
}

func (r *reader) command(command syntax.Command, in []*state, io streams) flow {
	switch c := command.(type) {
	case nil:
		return succeed(in...)
	case *syntax.Block:
		return r.body(c.Stmts, in, io)
	case *syntax.IfClause:
		return r.branch(c, in, io)
	case *syntax.WhileClause:
		return r.while(c, in, io)
	case *syntax.BinaryCmd:
		if c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
			return r.andOr(c, in, io)
		}
	case *syntax.FuncDecl:
		r.define(c)
		return succeed(in...)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return r.stmt(c.Stmt, in, io)
		}
	case *syntax.CoprocClause:
		return r.stmt(c.Stmt, in, io)
	}
	return each(in, func(st *state) flow { return r.commandIn(command, st, io) })
}

// commandIn runs the commands whose words depend on the state.
func (r *reader) commandIn(command syntax.Command, st *state, io streams) flow {
	x := r.expander(st, io)
	switch c := command.(type) {
	case *syntax.CallExpr:
		return r.simple(c, x)
	case *syntax.DeclClause:
		return r.declare(c, x)
	case *syntax.Subshell:
		return r.subshell(st, io, func() flow { return r.body(c.Stmts, []*state{st}, io) })
	case *syntax.BinaryCmd:
		return r.pipeline(c, st, io)
	case *syntax.ForClause:
		return r.forEach(c, x)
	case *syntax.CaseClause:
		return r.choose(c, x)
	case *syntax.TestClause:
		return x.test(c.X).flow(x.st)
	default:
		x.opaque(command)
		return either(x.st)
	}
}

// chain undoes the parser's leaning tree, so that a long list is not deep.
func chain(last *syntax.BinaryCmd, ops ...syntax.BinCmdOperator) []*syntax.BinaryCmd {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		inner, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || !slices.Contains(ops, inner.Op) || left.Negated || len(left.Redirs) > 0 {
			slices.Reverse(links)
			return links
		}
		links = append(links, inner)
	}
}

func (r *reader) andOr(list *syntax.BinaryCmd, in []*state, io streams) flow {
	links := chain(list, syntax.AndStmt, syntax.OrStmt)
	end := r.condition([]*syntax.Stmt{links[0].X}, in, io)
	for i, link := range links {
		run := r.condition
		if i == len(links)-1 {
			run = r.body
		}
		if link.Op == syntax.AndStmt {
			end = run([]*syntax.Stmt{link.Y}, end.ok, io).or(fail(end.failed...))
		} else {
			end = run([]*syntax.Stmt{link.Y}, end.failed, io).or(succeed(end.ok...))
		}
	}
	return end
}

func (r *reader) pipeline(pipe *syntax.BinaryCmd, st *state, io streams) flow {
	var end flow
	var output string
	stage := func(stmt *syntax.Stmt, io streams) {
		output, end = r.capture(st, io, func(io streams) flow { return r.stmt(stmt, []*state{st}, io) })
	}
	links, before := chain(pipe, syntax.Pipe, syntax.PipeAll), st
	stage(links[0].X, io)
	for _, link := range links {
		ways := end.likely()
		if st.pipeFail && len(end.ok) > 0 { // The pipeline then succeeds only if this stage has.
			ways = end.ok
		}
		st = st.with(func(st *state) { st.done = sharedPast(ways) })
		stage(link.Y, io.fed(output))
	}
	r.print(io, output)
	if len(end.failed) == 0 || st.pipeFail {
		end.failed = []*state{before.with(func(st *state) { st.mishap = !st.pipeFail })}
	}
	return end
}

func (r *reader) branch(clause *syntax.IfClause, in []*state, io streams) flow {
	var end flow
	for ; clause != nil; clause = clause.Else {
		answer := r.condition(clause.Cond, in, io)
		end, in = end.or(r.body(clause.Then, answer.ok, io)), answer.failed
	}
	return end.or(succeed(in...))
}

func (r *reader) choose(clause *syntax.CaseClause, x *expander) flow {
	subject := x.literal(clause.Word)
	var end flow
	open, fallsIn := true, false
	for _, item := range clause.Items {
		matched := no
		for _, word := range item.Patterns {
			matched = matched.or(matches(x.pattern(word), subject))
		}
		taken := fallsIn || open && matched != no
		if taken {
			end = end.or(r.body(item.Stmts, []*state{x.st}, x.io))
		}
		open = open && (matched != yes || item.Op != syntax.Break)
		fallsIn = taken && item.Op == syntax.Fallthrough
	}
	if open {
		end = end.or(succeed(x.st))
	}
	return end
}
