package shell

import "strings"

// run records a command, and then whatever that command runs in turn.
func (r *reader) run(words []string, st *state, io streams) flow {
	if len(words) == 0 {
		return succeed(st)
	}
	if !r.enter() {
		return flow{}
	}
	defer r.leave()
	c := &Command{
		Name: programName(words[0]), Program: words[0], Args: words[1:],
		Dir: st.dir, Host: st.host, Stdin: io.stdin(), Unset: r.unset, Fallback: r.fallbacks > 0,
		script: r.Script, state: st,
	}
	if sub, ok := strings.CutPrefix(c.Name, "git-"); ok {
		c.Name, c.Args = "git", append([]string{sub}, c.Args...)
	}
	r.Commands = append(r.Commands, c)
	if end, ok := r.builtin(c, st, io); ok {
		return end
	}
	if end, ok := r.unwrap(c, st, io); ok {
		return end.seenFrom(st)
	}
	r.noteFiles(c, st, io)
	if output, ok := r.output(c, st, io); ok {
		r.print(io, output)
		return outcome(c, st)
	}
	r.print(io, r.newHole(hole{from: c})+"\n")
	return either(st)
}

// outcome is the status of a command whose output is known.
func outcome(c *Command, st *state) flow {
	switch c.Name {
	case "echo", "printf", "pwd", "mktemp", "dirname", "basename", "git":
		return succeed(st)
	}
	return either(st)
}
