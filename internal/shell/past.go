package shell

import (
	"slices"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// step is the newest of the commands that have succeeded on one way through a script.
type step struct {
	command *Command
	older   *step
	length  int
}

func (s *step) len() int {
	if s == nil {
		return 0
	}
	return s.length
}

// shared returns the steps that two ways have in common.
func (s *step) shared(other *step) *step {
	for s != other {
		if s.len() < other.len() {
			s, other = other, s
		}
		s = s.older
	}
	return s
}

// maxPast bounds how far back a command looks.
const maxPast = 200

// Past returns the earlier commands that moved work or refs about, and that
// have certainly succeeded by the time c runs, oldest first.
func (c *Command) Past() []*Command { return c.state.past() }

func (st *state) past() []*Command {
	var past []*Command
	for s := st.done; s != nil && len(past) < maxPast; s = s.older {
		past = append(past, s.command)
	}
	slices.Reverse(past)
	return past
}

// Follows reports whether such a command may have run shortly before c.
func (c *Command) Follows(is func(*Command) bool) bool {
	return slices.ContainsFunc(c.script.Commands[max(c.index-maxPast, 0):c.index], is)
}

// remember puts c into the past of the way on which it succeeds.
func remember(c *Command, st *state) (end flow, remembered bool) {
	if isGitDiff(c) {
		return succeed(st), true // Without --exit-code it has no reason to fail.
	}
	const subcommands text.Words = "add stage commit stash reset restore rm switch checkout branch tag merge push"
	isGit := c.Name == "git" && len(c.Args) > 0 && subcommands.Has(c.Args[0])
	if !isGit && !text.Words("mv rm cp").Has(c.Name) && (c.Name != WriteFile && c.Name != "tee" || !slices.ContainsFunc(c.script.Sources(c.Stdin), isGitDiff)) {
		return flow{}, false
	}
	// A hook can refuse a commit, and a remote a push; the others hardly ever fail.
	failed := st.with(func(st *state) { st.mishap = !isGit || c.Args[0] != "commit" && c.Args[0] != "push" })
	return flow{[]*state{st.after(c)}, []*state{failed}}, true
}

func (st *state) after(c *Command) *state {
	return st.with(func(st *state) { st.done = &step{c, st.done, st.done.len() + 1} })
}

// likely drops the ways that rest on a rare failure, once it is plain that the
// script does not ask about it. Of the rest it joins those that differ only in
// the files that they have copied or removed, or they would multiply.
func (f flow) likely() []*state {
	var ways []*state
	for _, st := range f.all() {
		if st.mishap && len(f.ok) > 0 && !slices.Contains(f.ok, st) {
			continue
		}
		if i := slices.IndexFunc(ways, st.differsOnlyInFiles); i >= 0 {
			ways[i] = ways[i].with(func(joined *state) { joined.done = joined.done.shared(st.done) })
		} else {
			ways = append(ways, st)
		}
	}
	return ways
}

func (st *state) differsOnlyInFiles(other *state) bool {
	a, b, shared := *st, *other, st.done.shared(other.done)
	if a.done, b.done = nil, nil; a != b {
		return false
	}
	for _, s := range []*step{st.done, other.done} {
		for ; s != shared; s = s.older {
			if s.command.Name == "git" {
				return false
			}
		}
	}
	return true
}

// sharedPast is what has succeeded on each of the ways.
func sharedPast(states []*state) *step {
	done := states[0].done
	for _, st := range states[1:] {
		done = done.shared(st.done)
	}
	return done
}

// HasRemoved reports whether the script has certainly deleted or moved the path before c.
func (c *Command) HasRemoved(abs string) bool {
	return slices.ContainsFunc(c.Past(), func(earlier *Command) bool {
		operands := ParseArgs(earlier.Args, "").Operands
		if earlier.Name == "mv" && len(operands) > 0 {
			if to := earlier.Path(operands[len(operands)-1]); fspath.Within(to.Abs, c.Dir) {
				return false // It is still there to be taken, under another name.
			}
			operands = operands[:len(operands)-1]
		} else if earlier.Name != "rm" {
			return false
		}
		return slices.ContainsFunc(operands, func(operand string) bool {
			p := earlier.Path(operand)
			return !p.Below && fspath.Within(abs, p.Abs) || p.Search != nil && p.Search.Listing == nil && p.Search.Covers(abs, false)
		})
	})
}

// mayBeGone reports whether the script has moved or removed the path.
func (st *state) mayBeGone(path string) bool {
	return slices.ContainsFunc(st.past(), func(c *Command) bool {
		return (c.Name == "mv" || c.Name == "rm") && slices.ContainsFunc(c.Args, func(arg string) bool { return fspath.Within(path, c.state.resolve(arg)) })
	})
}

func isGitDiff(c *Command) bool {
	return c.Name == "git" && len(c.Args) > 0 && c.Args[0] == "diff" && !ParseArgs(c.Args, "").Has("--exit-code --quiet --check --no-index")
}
