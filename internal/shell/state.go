package shell

import (
	"os"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// maxStates bounds how many ways through a script are followed apart.
const maxStates = 8

// maxPath is the longest path that a system accepts.
const maxPath = 4096

// shellVariables are set by bash itself, to values that cannot be foreseen.
const shellVariables text.Words = "RANDOM SRANDOM SECONDS LINENO UID EUID PPID BASH BASHPID BASH_SOURCE BASH_VERSION " +
	"BASH_REMATCH FUNCNAME HOSTNAME HOSTTYPE OSTYPE MACHTYPE OPTARG OPTIND REPLY PIPESTATUS EPOCHSECONDS EPOCHREALTIME " +
	"SHLVL OLDPWD _ $ ! ? -"

// state is a shell at one point on one way through a script. It is never
// changed, only copied, so equal states are cheap to tell.
type state struct {
	dir  string
	host *Host
	vars *binding
	done *step

	// mishap marks the way on which a command that hardly ever fails has just failed.
	mishap bool

	errExit, noUnset, pipeFail, dotGlob, globStar bool

	// sourced is set once unseen code has run, which may have set any variable.
	sourced bool
}

// binding is the newest link in a list of assignments. One without a name
// marks the start of a new process.
type binding struct {
	name     string
	values   []string // one for a scalar; nil for a variable that was unset
	exported bool
	older    *binding
	length   int
	names    map[string]bool // every name in any list of this family, which spares most searches
}

// The positional parameters and pushd's stack are variables that no script can name.
const (
	positional = "@"
	dirStack   = "<dirs>"
)

func (st *state) with(change func(*state)) *state {
	changed := *st
	change(&changed)
	return &changed
}

func (st *state) bind(name string, values []string, exported bool) *state {
	newest := &binding{name: name, values: values, exported: exported, older: st.vars, length: st.vars.len() + 1}
	if st.vars == nil {
		newest.names = map[string]bool{}
	} else {
		newest.names = st.vars.names
	}
	newest.names[name] = true
	return st.with(func(changed *state) { changed.vars = newest })
}

func (b *binding) len() int {
	if b == nil {
		return 0
	}
	return b.length
}

// set assigns a variable, which stays exported if it was.
func (st *state) set(name string, values ...string) *state {
	if values == nil {
		values = []string{}
	}
	_, exported := os.LookupEnv(name)
	if b := st.find(name); b != nil {
		exported = b.exported
	}
	return st.bind(name, values, exported)
}

func (st *state) export(name, value string) *state {
	return st.bind(name, []string{value}, true)
}

// child is the state in which a new process starts.
func (st *state) child() *state {
	return (&state{dir: st.dir, host: st.host, vars: st.vars, done: st.done, sourced: st.sourced}).bind("", nil, false)
}

func (st *state) in(dir string) *state {
	if dir == st.dir {
		return st
	}
	if len(dir) > maxPath {
		dir = unknown
	}
	return st.set("OLDPWD", st.dir).with(func(changed *state) { changed.dir = dir })
}

func (st *state) find(name string) *binding {
	if st.vars == nil || !st.vars.names[name] {
		return nil
	}
	inherited := false
	for b := st.vars; b != nil; b = b.older {
		inherited = inherited || b.name == ""
		if b.name == name && (b.exported || !inherited) {
			return b
		}
	}
	return nil
}

func (st *state) lookup(name string) (values []string, set bool) {
	if name == "PWD" {
		return []string{st.dir}, true
	}
	if b := st.find(name); b != nil {
		return b.values, b.values != nil
	}
	if name == positional || name == dirStack {
		return nil, false
	}
	if shellVariables.Has(name) {
		return []string{unknown}, true
	}
	if value, ok := os.LookupEnv(name); ok && st.host == nil {
		return []string{value}, true
	}
	if name == "HOME" && fspath.Home() != "" {
		return []string{fspath.Home()}, true
	}
	if st.sourced {
		return []string{unknown}, true
	}
	return nil, false
}

func (st *state) get(name string) string {
	values, _ := st.lookup(name)
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

// resolve makes a word an absolute path, by its text alone.
func (st *state) resolve(word string) string {
	if word = fspath.FromOS(word); strings.IndexFunc(word, isHole) == 0 {
		return word
	}
	return fspath.Join(st.dir, word)
}

// flow is the states in which a statement can end, by its exit status.
type flow struct{ ok, failed []*state }

func succeed(states ...*state) flow { return flow{ok: states} }
func fail(states ...*state) flow    { return flow{failed: states} }
func either(states ...*state) flow  { return flow{states, states} }

func (f flow) all() []*state { return union(f.ok, f.failed) }

func (f flow) or(g flow) flow { return flow{union(f.ok, g.ok), union(f.failed, g.failed)} }

// seenFrom is what the shell in state st learns of a process that it started.
func (f flow) seenFrom(st *state) flow {
	after := func(ends []*state) []*state {
		if len(ends) == 0 {
			return nil
		}
		done, mishap := sharedPast(ends), !slices.ContainsFunc(ends, func(end *state) bool { return !end.mishap })
		return []*state{st.with(func(st *state) { st.done, st.mishap = done, mishap })}
	}
	if len(f.ok)+len(f.failed) == 0 {
		return either(st)
	}
	return flow{after(f.ok), after(f.failed)}
}

func union(a, b []*state) []*state {
	a = slices.Clip(a)
	for _, st := range b {
		if !slices.ContainsFunc(a, func(other *state) bool { return *other == *st }) {
			a = append(a, st)
		}
	}
	if len(a) > maxStates {
		return thin(a)
	}
	return a
}

// thin merges states that are in the same folder.
func thin(states []*state) []*state {
	var merged []*state
	for _, st := range states {
		if i := slices.IndexFunc(merged, func(other *state) bool { return other.dir == st.dir }); i >= 0 {
			merged[i] = merge(merged[i], st)
		} else if len(merged) < maxStates {
			merged = append(merged, st)
		}
	}
	return merged
}

// merge forgets the variables in which a and b differ.
func merge(a, b *state) *state {
	var names []string
	x, y := a.vars, b.vars
	for x != y {
		if x.len() < y.len() {
			x, y = y, x
		}
		if x.name != "" && !slices.Contains(names, x.name) {
			names = append(names, x.name)
		}
		x = x.older
	}
	merged := a.with(func(st *state) {
		st.vars, st.done, st.sourced, st.mishap = x, a.done.shared(b.done), a.sourced || b.sourced, a.mishap && b.mishap
	})
	for _, name := range names {
		values, _ := a.lookup(name)
		if other, _ := b.lookup(name); !slices.Equal(values, other) {
			values = []string{blur(a.get(name), b.get(name))}
		}
		own := a.find(name)
		merged = merged.bind(name, values, own == nil || own.exported)
	}
	return merged
}
