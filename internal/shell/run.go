package shell

import (
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

// run records a command, and then whatever that command runs in turn.
func (r *reader) run(words []string, st *state, io streams) flow {
	if len(words) == 0 {
		return succeed(st)
	}
	if !r.enter() {
		return flow{}
	}
	defer r.leave()
	if st.mishap { // The script has asked, so this way counts.
		st = st.with(func(st *state) { st.mishap = false })
	}
	c := &Command{
		Name: programName(words[0]), Program: words[0], Args: words[1:],
		Dir: st.dir, Host: st.host, Stdin: io.stdin(), Unset: r.unset,
		script: r.Script, index: len(r.Commands), state: st, spelling: r.spelling,
	}
	if sub, ok := strings.CutPrefix(c.Name, "git-"); ok {
		c.Name, c.Args = "git", append([]string{sub}, c.Args...)
	}
	r.Commands = append(r.Commands, c)
	if r.Track != nil && r.Track(c) {
		return flow{[]*state{st.after(c)}, []*state{st}}
	}
	if end, ok := r.builtin(c, st, io); ok {
		return end
	}
	if end, ok := r.unwrap(c, st, io); ok {
		c.Wraps = len(r.Commands) > c.index+1 && Known(c.Code)
		return end.seenFrom(st)
	}
	r.interpreter(c, st, io)
	r.noteFiles(c, st, io)
	output, foreseen := r.output(c, st, io)
	if !foreseen {
		output = r.newHole(hole{from: c}) + "\n"
	}
	r.print(io, output)
	if end, ok := remember(c, st); ok {
		return end
	}
	if foreseen && text.Words("echo printf pwd mktemp dirname basename git").Has(c.Name) {
		return succeed(st)
	}
	return either(st)
}
