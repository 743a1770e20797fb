package shell

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gustlock/gustlock/internal/shell/pwsh"
	"github.com/gustlock/gustlock/internal/text"
)

// psArg is a parameter, a value, or both if they are attached, as in -Name:value.
type psArg struct {
	name     string
	values   []string
	attached bool
	bare     bool // written without quotes
	tight    bool // a list that a program gets as one word
}

// psSignature names a command's parameters, in lower case.
type psSignature struct{ positional, switches, valued text.Words }

// Every cmdlet has these.
const (
	commonSwitches text.Words = "whatif wi confirm cf verbose vb debug db"
	commonValued   text.Words = "erroraction ea errorvariable ev warningaction wa warningvariable wv informationaction infa " +
		"informationvariable iv outvariable ov outbuffer ob pipelinevariable pv progressaction proga credential"
)

// psBound is arguments by the full name of their parameter.
type psBound struct {
	named   map[string][]string
	rest    []string // values that no parameter took
	foreign bool     // a parameter is none of the command's
	whatIf  bool
}

func (b psBound) has(name string) bool { return b.named[name] != nil }

func (b psBound) on(name string) bool { return psTruth(b.named[name]) != no }

// values returns what was given for any of the names.
func (b psBound) values(names text.Words) []string {
	var values []string
	for name := range strings.FieldsSeq(string(names)) {
		values = append(values, b.named[name]...)
	}
	return values
}

func (b psBound) text(names text.Words) string { return asText(b.values(names)) }

func (x *psEvaluator) args(nodes []pwsh.Node) []psArg {
	var args []psArg
	for _, node := range nodes {
		switch n := node.(type) {
		case *pwsh.Parameter:
			args = append(args, psArg{name: n.Name, values: x.values(n.Value), attached: n.Value != nil})
		case *pwsh.Text:
			args = append(args, psArg{values: x.values(n), bare: n.Bare})
		case *pwsh.Template:
			args = append(args, psArg{values: x.values(n), bare: n.Bare})
		case *pwsh.Verbatim:
			args = append(args, psArg{values: splitCommandLine(x.expandPercents(n.Line, x.st))})
		case *pwsh.List:
			args = append(args, psArg{values: x.values(n), tight: n.Tight})
		default:
			values := x.values(n)
			if variable, ok := n.(*pwsh.Variable); !ok || !variable.Splat {
				args = append(args, psArg{values: values})
			} else if table := x.object(values); table.class == "hashtable" {
				args = append(args, table.entries...)
			} else {
				args = append(args, psArgsOf(values)...)
			}
		}
	}
	return args
}

// psArgsOf reads the words of a command line as arguments.
func psArgsOf(words []string) []psArg {
	args := make([]psArg, len(words))
	for i, word := range words {
		if len(word) < 2 || word[0] != '-' || !unicode.IsLetter(rune(word[1])) || strings.Contains(word, ":") {
			args[i].values = []string{word}
		} else {
			args[i].name = word[1:]
		}
	}
	return args
}

// abbreviated returns the name that is written, or else the first that starts so.
func abbreviated(written string, names text.Words) string {
	if names.Has(written) {
		return written
	}
	for name := range strings.FieldsSeq(string(names)) {
		if strings.HasPrefix(name, written) {
			return name
		}
	}
	return ""
}

func bindArgs(args []psArg, signature psSignature) psBound {
	b := psBound{named: map[string][]string{}}
	if len(args) == 0 {
		return b
	}
	switches := signature.switches + " " + commonSwitches
	all := signature.positional + " " + signature.switches + " " + signature.valued + " " + commonSwitches + " " + commonValued
	var unnamed [][]string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg.name == "" {
			if !arg.bare || asText(arg.values) != "--" {
				b.foreign = b.foreign || arg.bare && strings.HasPrefix(asText(arg.values), "--")
				unnamed = append(unnamed, arg.values)
			}
			continue
		}
		name := abbreviated(strings.ToLower(arg.name), all)
		switch {
		case name == "":
			b.foreign = true
			b.rest = append(b.rest, "-"+arg.name)
			continue
		case arg.attached:
		case switches.Has(name):
			arg.values = psBool(yes)
		case i+1 < len(args) && args[i+1].name == "":
			i++
			arg.values = args[i].values
		}
		b.named[name] = append([]string{}, arg.values...)
	}
	for name := range strings.FieldsSeq(string(signature.positional)) {
		if len(unnamed) > 0 && !b.has(name) && (name != "path" || b.values(literalPath) == nil) {
			b.named[name], unnamed = append([]string{}, unnamed[0]...), unnamed[1:]
		}
	}
	b.rest = append(b.rest, slices.Concat(unnamed...)...)
	b.whatIf = psTruth(b.values("whatif wi")) == yes
	return b
}

func signatureOf(block *pwsh.Block) psSignature {
	var positional, switches []string
	for _, param := range block.Params[:min(len(block.Params), maxLocals)] {
		if param.Switch {
			switches = append(switches, param.Name)
		} else {
			positional = append(positional, param.Name)
		}
	}
	return psSignature{positional: text.Words(strings.ToLower(asText(positional))), switches: text.Words(strings.ToLower(asText(switches)))}
}

// stops reports whether a cmdlet's failure ends the script.
func (b psBound) stops(st *state) bool {
	return strings.EqualFold(cmp.Or(b.text("erroraction ea"), st.get("$erroractionpreference")), "stop")
}

// pretends reports -WhatIf, given or preferred.
func (b psBound) pretends(st *state) bool {
	return b.whatIf || !b.has("whatif") && st.get("$whatifpreference") == "True"
}

// splitCommandLine splits text as a Windows program does.
func splitCommandLine(line string) []string {
	b, quoted := new(fieldBuilder), false
	for i := 0; i < len(line); i++ {
		switch {
		case strings.HasPrefix(line[i:], `\"`) && !(quoted && (i+2 == len(line) || line[i+2] == ' ')): // A folder's name may end so.
			b.addQuoted(`"`)
			i++
		case line[i] == '"':
			quoted, b.started = !quoted, true
		case !quoted && (line[i] == ' ' || line[i] == '\t'):
			b.end()
		default:
			b.addQuoted(line[i : i+1])
		}
	}
	b.end()
	words := make([]string, len(b.done))
	for i, f := range b.done {
		words[i] = f.text
	}
	return words
}
