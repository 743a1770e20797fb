package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// redirected runs a statement with its redirections. Those that write are
// recorded after it, when what they write is known.
func (r *reader) redirected(stmt *syntax.Stmt, st *state, io streams) flow {
	x := r.expander(st, io)
	var writes []func(*state) *step
	for _, redirect := range stmt.Redirs {
		op, takesStdout := direction(redirect)
		if op == "" {
			if text, ok := x.input(redirect); ok {
				io = io.fed(text)
			}
			continue
		}
		written := new(strings.Builder)
		if write := x.output(op, redirect.Word, written); write != nil {
			writes = append(writes, write)
			if takesStdout {
				io.out = written
			}
		}
	}
	if x.aborted {
		return r.exit(fail(st))
	}
	if stmt.Cmd == nil && io.in != x.io.in {
		r.print(io, io.stdin()) // As in $(<file).
	}
	end := r.command(stmt.Cmd, []*state{st}, io)
	for _, write := range writes {
		if len(end.ok) == 0 {
			write(st)
		}
		end.ok = each(end.ok, func(after *state) flow {
			done := write(st.with(func(st *state) { st.done = after.done }))
			return succeed(after.with(func(after *state) { after.done = done }))
		}).ok
	}
	return end
}

// direction returns how a redirection writes, or "" if it does not.
func direction(redirect *syntax.Redirect) (op string, takesStdout bool) {
	takesStdout = redirect.N == nil || redirect.N.Value == "1"
	switch redirect.Op {
	case syntax.RdrOut, syntax.RdrClob, syntax.RdrAll:
		return WriteFile, takesStdout
	case syntax.AppOut, syntax.AppAll:
		return AppendFile, takesStdout
	case syntax.DplOut:
		if strings.Trim(redirect.Word.Lit(), "0123456789-") != "" {
			return WriteFile, takesStdout
		}
	}
	return "", false
}

// output returns the step that passes on what was written, or nil if the
// output stays where it was.
func (x *expander) output(op string, target *syntax.Word, written *strings.Builder) func(*state) *step {
	if into, ok := target.Parts[0].(*syntax.ProcSubst); ok {
		return func(st *state) *step {
			x.r.print(x.io, x.substitute(into.Stmts, x.io.fed(written.String())))
			return st.done
		}
	}
	paths := x.fields(target)
	if len(paths) != 1 || paths[0] == "/dev/stdout" || paths[0] == "/dev/stderr" || paths[0] == "/dev/tty" {
		return nil
	}
	return func(st *state) *step {
		return sharedPast(x.r.run([]string{op, paths[0]}, st, x.io.fed(written.String())).seenFrom(st).likely())
	}
}

func (x *expander) input(redirect *syntax.Redirect) (string, bool) {
	switch redirect.Op {
	case syntax.WordHdoc:
		return x.literal(redirect.Word) + "\n", true
	case syntax.Hdoc, syntax.DashHdoc:
		return x.heredoc(redirect), true
	case syntax.RdrIn:
		path := x.literal(redirect.Word)
		text, _ := x.r.capture(x.st, x.io, func(io streams) flow { return x.r.run([]string{ReadFile, path}, x.st, io) })
		return text, true
	default:
		return "", false
	}
}

func (x *expander) heredoc(redirect *syntax.Redirect) string {
	if redirect.Hdoc == nil {
		return ""
	}
	text := redirect.Hdoc.Lit()
	if delimiter := redirect.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		b := &fieldBuilder{whole: true}
		x.quoted(b, redirect.Hdoc.Parts, "$`\\")
		text = b.text.String()
	}
	if redirect.Op != syntax.DashHdoc {
		return text
	}
	var trimmed strings.Builder
	for line := range strings.Lines(text) {
		trimmed.WriteString(strings.TrimLeft(line, "\t"))
	}
	return trimmed.String()
}
