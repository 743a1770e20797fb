package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// parameter expands $name and ${name...}.
func (x *expander) parameter(p *syntax.ParamExp) []string {
	if p.Param == nil || p.Excl || p.Length || p.Slice != nil {
		x.opaque(p)
		return []string{unknown}
	}
	values, set := x.variable(p)
	if p.Exp != nil && isFallback(p.Exp.Op) {
		return x.fallback(p, values, set)
	}
	if !set && !isList(p) {
		x.aborted = x.aborted || x.st.noUnset
		if name := p.Param.Value; !slices.Contains(x.r.unset, name) && len(x.r.unset) < 10 {
			x.r.unset = append(x.r.unset, name)
		}
		values = []string{""}
	}
	if p.Exp == nil && p.Repl == nil {
		return values
	}
	edited := make([]string, len(values))
	for i, value := range values {
		edited[i] = x.edit(p, value)
	}
	return edited
}

func subscript(p *syntax.ParamExp) string {
	if word, ok := p.Index.(*syntax.Word); ok {
		return word.Lit()
	}
	return ""
}

func isList(p *syntax.ParamExp) bool {
	return strings.ContainsAny(p.Param.Value, "@*") || strings.ContainsAny(subscript(p), "@*")
}

func (x *expander) variable(p *syntax.ParamExp) (values []string, set bool) {
	name, index := p.Param.Value, 0
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		name, index = positional, n-1
	} else if name == "*" || name == "#" {
		name = positional
	} else if name == "0" && x.st.find(name) == nil {
		return []string{unknown}, true
	}
	values, set = x.st.lookup(name)
	switch n, err := strconv.Atoi(subscript(p)); {
	case p.Param.Value == "#":
		if !Known(strings.Join(values, "")) {
			return []string{unknown}, true
		}
		return []string{strconv.Itoa(len(values))}, true
	case p.Param.Value == "*" || subscript(p) == "*":
		return []string{strings.Join(values, " ")}, set
	case isList(p):
		return values, set
	case err == nil && n >= 0:
		index = n
	case p.Index != nil:
		x.opaque(p.Index)
		return []string{blur(values...)}, true
	}
	if index < len(values) {
		return values[index : index+1], true
	}
	if len(values) > 0 && !Known(values[len(values)-1]) {
		return []string{unknown}, true // That hole may have been several words.
	}
	return nil, false
}

func isFallback(op syntax.ParExpOperator) bool {
	return strings.ContainsAny(op.String(), "-=?+")
}

// fallback expands ${a:-b}, ${a:=b}, ${a:?b} and ${a:+b}.
func (x *expander) fallback(p *syntax.ParamExp, values []string, set bool) []string {
	op, orEmpty := strings.CutPrefix(p.Exp.Op.String(), ":")
	missing := !set || orEmpty && strings.Join(values, "") == ""
	switch {
	case op == "+" && missing:
		return []string{""}
	case op != "+" && !missing:
		return values
	case op == "?":
		x.aborted = true
		return []string{unknown}
	}
	value := x.literal(p.Exp.Word)
	if op == "=" {
		x.st = x.st.set(p.Param.Value, value)
	}
	return []string{value}
}

// edit expands ${a#b}, ${a%b}, ${a/b/c} and changes of case.
func (x *expander) edit(p *syntax.ParamExp, value string) string {
	if p.Repl != nil {
		old, with := x.pattern(p.Repl.Orig), x.literal(p.Repl.With)
		re := compile(old, 0)
		if re == nil || !Known(value+old) || strings.IndexAny(old, "#%") == 0 || len(value)*len(with) > MaxScript {
			return blur(value, with)
		}
		if p.Repl.All {
			return re.ReplaceAllLiteralString(value, with)
		}
		if at := re.FindStringIndex(value); at != nil {
			return value[:at[0]] + with + value[at[1]:]
		}
		return value
	}
	op, glob := p.Exp.Op.String(), x.pattern(p.Exp.Word)
	switch {
	case op == "^^":
		return strings.ToUpper(value)
	case op == ",,":
		return strings.ToLower(value)
	case op == "%" && glob == "/":
		return strings.TrimSuffix(value, "/") // True of a value with holes as well.
	case !Known(value+glob) || !strings.ContainsAny(op, "#%") || len(value) > 4096:
		return blur(value)
	}
	return trim(value, glob, op[0] == '#', len(op) == 2)
}

func trim(value, glob string, prefix, longest bool) string {
	re := compile(glob, pattern.EntireString)
	for i := 0; re != nil && i <= len(value); i++ {
		cut := i
		if prefix == longest {
			cut = len(value) - i
		}
		if prefix && re.MatchString(value[:cut]) {
			return value[cut:]
		}
		if !prefix && re.MatchString(value[cut:]) {
			return value[:cut]
		}
	}
	return value
}
