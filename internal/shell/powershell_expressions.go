package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gustlock/gustlock/internal/shell/pwsh"
)

// psEvaluator works out the values of one statement.
type psEvaluator struct {
	*psSession
	st *state // moves on with whatever the expressions run
}

func (s *psSession) evaluator(st *state) *psEvaluator { return &psEvaluator{s, st} }

func (x *psEvaluator) values(node pwsh.Node) []string {
	if node == nil || !x.enter() {
		return nil
	}
	defer x.leave()
	values := x.evaluate(node)
	for _, value := range values {
		if !x.spend(len(value) + 16) {
			return nil
		}
	}
	return values
}

func (x *psEvaluator) evaluate(node pwsh.Node) []string {
	switch n := node.(type) {
	case *pwsh.Text:
		return []string{n.Value}
	case *pwsh.Template:
		var b strings.Builder
		for _, part := range n.Parts {
			b.WriteString(asText(x.values(part)))
		}
		return []string{b.String()}
	case *pwsh.Variable:
		return x.variable(n.Name)
	case *pwsh.List:
		return slices.Concat(x.each(n.Items)...)
	case *pwsh.Block:
		return x.newObject(&psObject{block: n})
	case *pwsh.Hashtable:
		table := &psObject{class: "hashtable"}
		for _, entry := range n.Entries {
			table.entries = append(table.entries, psArg{name: asText(x.values(entry.Key)), values: x.values(entry.Value), attached: true})
		}
		return x.newObject(table)
	case *pwsh.Type:
		return x.cast(n)
	case *pwsh.Unary:
		return x.unary(n)
	case *pwsh.Binary:
		return x.binary(n)
	case *pwsh.Member:
		return x.member(n)
	case *pwsh.Index:
		return x.index(x.values(n.Target), asText(x.values(n.At)))
	case *pwsh.Group:
		values := x.output(n.Body...)
		if len(n.Body) == 1 {
			if assignment, ok := n.Body[0].(*pwsh.Assign); ok {
				return x.values(assignment.Target)
			}
		}
		return values
	}
	return x.output(node)
}

func (x *psEvaluator) each(nodes []pwsh.Node) [][]string {
	all := make([][]string, len(nodes))
	for i, node := range nodes {
		all[i] = x.values(node)
	}
	return all
}

func (x *psEvaluator) output(nodes ...pwsh.Node) []string {
	return x.collect(func(pipe psPipe) flow { return x.statements(nodes, []*state{x.st}, pipe) })
}

// collect returns what run yields, and goes on in one state for all its ways.
func (x *psEvaluator) collect(run func(psPipe) flow) []string {
	var values []string
	unset := x.unset
	if ends := run(psPipe{out: &values}).likely(); len(ends) > 0 {
		x.st = ends[0]
		for _, other := range ends[1:] {
			x.st = merge(x.st, other)
		}
	}
	inner := x.unset
	x.unset = unset
	for _, name := range inner {
		x.noteUnset(name)
	}
	return values
}

func (x *psEvaluator) cast(n *pwsh.Type) []string {
	if n.Operand == nil {
		return x.newObject(&psObject{class: n.Name})
	}
	values := x.values(n.Operand)
	switch n.Name {
	case "void":
		return nil
	case "bool":
		return psBool(psTruth(values))
	case "char":
		values = slices.Clone(values)
		for i, value := range values {
			if code, err := strconv.ParseUint(value, 0, 16); err == nil {
				values[i] = string(rune(code))
			}
		}
	case "io.fileinfo", "io.directoryinfo":
		return x.asItems(filesAt(values, x.st), x.st)
	}
	return values
}

func (x *psEvaluator) unary(n *pwsh.Unary) []string {
	values := x.values(n.Operand)
	switch n.Op {
	case "-not":
		return psBool(psTruth(values).not())
	case ",", "+":
		return values
	case "-":
		return []string{"-" + asText(values)}
	case "-join":
		return []string{strings.Join(values, "")}
	case "++":
		x.assign(n.Operand, []string{unknown})
		return nil
	}
	return []string{blur(values...)}
}

func (x *psEvaluator) binary(n *pwsh.Binary) []string {
	left := x.values(n.First)
	for _, next := range n.Rest {
		switch answer := psTruth(left); {
		case next.Op == "-and" && answer == no, next.Op == "-or" && answer == yes:
			left = psBool(answer)
		case next.Op != "??" || len(left) == 0:
			left = x.operate(left, x.operator(n.First, next.Op), x.values(next.Operand))
		}
	}
	return left
}

func (x *psEvaluator) index(values []string, at string) []string {
	if object := x.object(values); object.class == "hashtable" && Known(at) {
		return object.entry(at)
	}
	i, err := strconv.Atoi(at)
	if i < 0 {
		i += len(values)
	}
	switch {
	case len(values) == 1 && (x.items[values[0]] || i == 0 && err == nil):
		return values
	case err != nil || !Known(asText(values)):
		return []string{blur(values...)}
	case i < 0 || i >= len(values):
		return nil
	}
	return values[i : i+1]
}

func (o *psObject) entry(name string) []string {
	for _, entry := range slices.Backward(o.entries) {
		if strings.EqualFold(entry.name, name) {
			return entry.values
		}
	}
	return []string{unknown}
}
