package shell

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// expander turns the words of one command into text. Package expand cannot:
// it has no way to say that a value is unknown.
type expander struct {
	r  *reader
	st *state // moves on with assignments such as ${a:=b}
	io streams

	aborted bool // the shell would exit, as at ${a:?}
	last    flow // of the last command substitution
}

func (r *reader) expander(st *state, io streams) *expander {
	return &expander{r: r, st: st, io: io, last: succeed(st)}
}

type field struct {
	text    string
	pattern string // with whatever was quoted escaped
	wild    bool
}

type fieldBuilder struct {
	whole bool // no splitting, as in an assignment

	done          []field
	text, pattern strings.Builder
	wild, started bool
}

func (b *fieldBuilder) addQuoted(s string) {
	b.started = true
	b.text.WriteString(s)
	b.pattern.WriteString(escapePattern(s))
}

func (b *fieldBuilder) addBare(s string) {
	b.started = b.started || s != ""
	b.wild = b.wild || strings.ContainsAny(s, "*?[(")
	b.text.WriteString(s)
	b.pattern.WriteString(s)
}

// addSplit adds an unquoted expansion, which ends a field at each separator.
func (b *fieldBuilder) addSplit(s, separators string) {
	for !b.whole {
		i := strings.IndexAny(s, separators)
		if i < 0 {
			break
		}
		b.addBare(s[:i])
		b.end()
		s = s[i+1:]
	}
	b.addBare(s)
}

func (b *fieldBuilder) end() {
	if b.whole {
		b.addQuoted(" ")
		return
	}
	if b.started {
		b.done = append(b.done, field{b.text.String(), b.pattern.String(), b.wild})
	}
	*b = fieldBuilder{done: b.done}
}

// fields expands words as the arguments of a command.
func (x *expander) fields(words ...*syntax.Word) []string {
	b := new(fieldBuilder)
	for _, word := range words {
		for _, alternative := range braces(word) {
			x.word(b, alternative)
			b.end()
		}
	}
	fields := make([]string, 0, len(b.done))
	for _, f := range b.done {
		if f.wild {
			fields = append(fields, x.r.glob(f, x.st)...)
		} else {
			fields = append(fields, f.text)
		}
	}
	return fields
}

func (x *expander) whole(word *syntax.Word) *fieldBuilder {
	b := &fieldBuilder{whole: true}
	if word != nil {
		x.word(b, word)
	}
	return b
}

// literal expands a word as the value of an assignment.
func (x *expander) literal(word *syntax.Word) string { return x.whole(word).text.String() }

func (x *expander) pattern(word *syntax.Word) string { return x.whole(word).pattern.String() }

func braces(word *syntax.Word) []*syntax.Word {
	hasBrace := func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && strings.Contains(lit.Value, "{")
	}
	if !slices.ContainsFunc(word.Parts, hasBrace) || word.End().Offset()-word.Pos().Offset() > 16<<10 {
		return []*syntax.Word{word}
	}
	split := &syntax.Word{Parts: slices.Clone(word.Parts)} // The word may be expanded again.
	syntax.SplitBraces(split)
	var words []*syntax.Word
	for alternative, err := range expand.BracesSeq(nil, split) {
		if err != nil {
			break // Past the library's limit only a sequence can go on, with more of the same.
		}
		words = append(words, alternative)
	}
	return words
}

func (x *expander) word(b *fieldBuilder, word *syntax.Word) {
	if !x.r.enter() {
		return
	}
	defer x.r.leave()
	x.r.steps--
	for i, part := range word.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			value := p.Value
			if !b.started {
				value = x.tilde(b, value, word.Parts[i+1:])
			}
			x.r.spend(len(value))
			addEscaped(b, value)
		case *syntax.SglQuoted:
			if p.Dollar {
				b.addQuoted(unescape(p.Value))
			} else {
				b.addQuoted(p.Value)
			}
		case *syntax.DblQuoted:
			x.quoted(b, p.Parts, "$`\\\"")
		case *syntax.ExtGlob:
			b.addBare(p.Op.String() + p.Pattern.Value + ")")
		default:
			separators, custom := x.st.lookup("IFS")
			if !custom || !Known(x.st.get("IFS")) {
				separators = []string{" \t\n"}
			}
			for i, value := range x.values(part) {
				if i > 0 {
					b.end()
				}
				b.addSplit(value, strings.Join(separators, ""))
			}
		}
	}
}

func addEscaped(b *fieldBuilder, s string) {
	for {
		before, after, found := strings.Cut(s, `\`)
		if b.addBare(before); !found || after == "" {
			return
		}
		b.addQuoted(after[:1])
		s = after[1:]
	}
}

// quoted adds text in double quotes, where a backslash escapes only special.
func (x *expander) quoted(b *fieldBuilder, parts []syntax.WordPart, special string) {
	b.started = b.started || len(parts) == 0
	for _, part := range parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			for i, value := range x.values(part) {
				if i > 0 {
					b.end()
				}
				b.addQuoted(value)
			}
			continue
		}
		x.r.spend(len(lit.Value))
		for s := lit.Value; s != ""; {
			before, after, found := strings.Cut(s, `\`)
			b.addQuoted(before)
			if s = after; after != "" && strings.Contains(special, after[:1]) {
				b.addQuoted(after[:1])
				s = after[1:]
			} else if found {
				b.addQuoted(`\`)
			}
		}
	}
}

// tilde expands a leading ~, also after "name=", and returns the rest.
func (x *expander) tilde(b *fieldBuilder, value string, following []syntax.WordPart) string {
	if name, rest, ok := strings.Cut(value, "=~"); ok && syntax.ValidName(name) {
		b.addQuoted(name + "=")
		value = "~" + rest
	}
	if !strings.HasPrefix(value, "~") {
		return value
	}
	user, _, slash := strings.Cut(value[1:], "/")
	if !slash && len(following) > 0 {
		if next, ok := following[0].(*syntax.Lit); !ok || next.Value != "" && next.Value[0] != '/' {
			return value
		}
	}
	home := homeOf(x.st)
	switch {
	case user == "" || user == x.st.get("USER"):
	case user == "+":
		home = x.st.dir
	case user == "-":
		home = x.st.get("OLDPWD")
	case user == "root":
		home = "/root"
	case syntax.ValidName(user):
		home = path.Join("/home", user)
	default:
		return value
	}
	b.addQuoted(home)
	return value[1+len(user):]
}

// values expands a part that starts with $ or a backquote. There are several
// values, or none, only for an array.
func (x *expander) values(part syntax.WordPart) []string {
	var values []string
	switch p := part.(type) {
	case *syntax.ParamExp:
		values = x.parameter(p)
	case *syntax.CmdSubst:
		values = []string{strings.TrimRight(x.substitute(p.Stmts, x.io), "\n")}
	case *syntax.ProcSubst:
		name := fmt.Sprintf("/dev/fd/%d", 63+len(x.r.files))
		content := new(strings.Builder)
		x.r.files[name] = content
		content.WriteString(x.substitute(p.Stmts, x.io))
		values = []string{name}
	default:
		x.opaque(part)
		values = []string{unknown}
	}
	for _, value := range values {
		if !x.r.spend(len(value) + 16) {
			return nil
		}
	}
	return values
}

func (x *expander) substitute(stmts []*syntax.Stmt, io streams) string {
	var output string
	st := x.st.with(func(st *state) { st.errExit = false })
	output, x.last = x.r.capture(st, io, func(io streams) flow { return x.r.body(stmts, []*state{st}, io) })
	return output
}

// opaque runs the substitutions in arithmetic and the like, and forgets every
// variable that it may assign.
func (x *expander) opaque(node syntax.Node) {
	forget := func(operand syntax.ArithmExpr) {
		if word, ok := operand.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
			x.st = x.st.set(word.Lit(), unknown)
		}
	}
	depth := 0
	syntax.Walk(node, func(node syntax.Node) bool {
		if depth > 10*MaxDepth && node != nil { // A long sum parses into a deep tree.
			x.r.err = cmp.Or(x.r.err, errTooDeep)
			return false
		}
		switch n := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.CmdSubst:
			x.substitute(n.Stmts, x.io)
			return false
		case *syntax.UnaryArithm:
			forget(n.X)
		case *syntax.BinaryArithm:
			if strings.HasSuffix(n.Op.String(), "=") {
				forget(n.X)
			}
		}
		depth++
		return true
	})
}

// unescape reads backslash escapes as printf does.
func unescape(s string) string {
	text, _, err := expand.Format(nil, strings.ReplaceAll(s, "%", "%%"), nil)
	if err != nil {
		return s
	}
	return text
}
