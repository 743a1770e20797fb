package shell

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/shell/pwsh"
)

func (s *psSession) statements(nodes []pwsh.Node, in []*state, pipe psPipe) flow {
	end := either(in...)
	for _, node := range nodes {
		if _, asks := node.(*pwsh.If); !asks || len(end.failed) == 0 {
			end = s.statement(node, end.likely(), pipe)
			continue
		}
		last := end
		end = each(last.all(), func(st *state) flow {
			if succeeded := slices.Contains(last.ok, st); succeeded != slices.Contains(last.failed, st) {
				s.status = truthOf(succeeded)
			}
			defer func() { s.status = maybe }()
			return s.statement(node, []*state{st}, pipe)
		})
	}
	return end
}

func (s *psSession) statement(node pwsh.Node, in []*state, pipe psPipe) flow {
	if len(in) == 0 || !s.enter() {
		return flow{}
	}
	defer s.leave()
	switch n := node.(type) {
	case *pwsh.Function:
		s.functions[unscoped(n.Name)] = n.Body
		return succeed(in...)
	case *pwsh.If:
		return s.branch(n, in, func(body []pwsh.Node, in []*state) flow { return s.statements(body, in, pipe) })
	case *pwsh.Loop:
		return s.loop(n, in, pipe)
	case *pwsh.Try:
		return s.try(n, in, pipe)
	case *pwsh.Chain:
		end := s.statement(n.First, in, pipe)
		for _, link := range n.Rest {
			if link.Op == "&&" {
				end = s.statement(link.Operand, end.ok, pipe).or(fail(end.failed...))
			} else {
				end = s.statement(link.Operand, end.failed, pipe).or(succeed(end.ok...))
			}
		}
		return end
	}
	return each(in, func(st *state) flow { return s.statementIn(node, st, pipe) })
}

// statementIn runs the statements whose values depend on the state.
func (s *psSession) statementIn(node pwsh.Node, st *state, pipe psPipe) flow {
	s.unset = nil
	x := s.evaluator(st)
	switch n := node.(type) {
	case *pwsh.Pipeline:
		return s.pipeline(n, st, pipe)
	case *pwsh.Assign:
		return s.assignment(n, []pwsh.Node{n.Value}, st)
	case *pwsh.Jump:
		return s.jumpFrom(n, st, pipe)
	case *pwsh.Switch:
		return s.choose(n, x, pipe)
	case *pwsh.ForEach:
		items := x.values(n.Items)
		return s.forEachItem(items, x.st, func(item string, st *state) flow {
			x.st = st
			x.assign(n.Variable, []string{item})
			return s.statements(n.Body, []*state{x.st}, pipe)
		})
	}
	pipe.emit(x.values(node)...)
	return either(x.st)
}

func (s *psSession) assignment(n *pwsh.Assign, value []pwsh.Node, st *state) flow {
	if len(value) == 1 {
		if choice, ok := value[0].(*pwsh.If); ok && s.enter() { // Each branch gives a value of its own.
			defer s.leave()
			return s.branch(choice, []*state{st}, func(body []pwsh.Node, in []*state) flow {
				return each(in, func(st *state) flow { return s.assignment(n, body, st) })
			})
		}
	}
	var values []string
	end := s.statements(value, []*state{st}, psPipe{out: &values})
	return either(each(end.likely(), func(st *state) flow {
		x, values := s.evaluator(st), values
		if n.Op != "" {
			values = x.operate(x.values(n.Target), x.operator(n.Target, n.Op), values)
		} else {
			x.markArray(n.Target, len(value) == 1 && x.isArray(value[0]))
		}
		x.assign(n.Target, values)
		return succeed(x.st)
	}).ok...)
}

// ask splits the states by a condition. One that is missing holds.
func (s *psSession) ask(test pwsh.Node, in []*state) flow {
	if test == nil {
		return succeed(in...)
	}
	defer func() { s.status = maybe }()
	return each(in, func(st *state) flow {
		x := s.evaluator(st)
		answer := psTruth(x.values(test))
		return answer.flow(x.st)
	})
}

func (s *psSession) branch(n *pwsh.If, in []*state, run func([]pwsh.Node, []*state) flow) flow {
	var end flow
	for _, clause := range n.Clauses {
		answer := s.ask(clause.Test, in)
		end, in = end.or(run(clause.Body, answer.ok)), answer.failed
	}
	return end.or(run(nil, in))
}

// loop goes round twice: the second time shows what the first has changed.
func (s *psSession) loop(n *pwsh.Loop, in []*state, pipe psPipe) flow {
	silent := psPipe{out: new([]string)}
	in = s.statement(n.Init, in, silent).all()
	var out []*state
	for round := range 2 {
		answer := succeed(in...)
		if round > 0 || !n.BodyFirst {
			answer = s.ask(n.Test, in)
		}
		again, broken := s.round(func() []*state { return s.statements(n.Body, answer.ok, pipe).likely() })
		in, out = s.statement(n.Step, again, silent).all(), union(union(out, answer.failed), broken)
	}
	return either(union(out, in)...)
}

func (s *psSession) forEachItem(items []string, st *state, body func(item string, st *state) flow) flow {
	in, out := []*state{st}, []*state(nil)
	for ; len(items) > 0; items = items[1:] {
		if s.steps > patience {
			items = []string{summary(items)}
		}
		again, broken := s.round(func() []*state { return each(in, func(st *state) flow { return body(items[0], st) }).likely() })
		in, out = again, union(out, broken)
	}
	return either(union(out, in)...)
}

func (s *psSession) choose(n *pwsh.Switch, x *psEvaluator, pipe psPipe) flow {
	subjects := x.values(n.Subject)
	if len(subjects) == 0 {
		subjects = []string{""}
	}
	return s.forEachItem(subjects, x.st, func(subject string, st *state) flow {
		in, anyMatched := []*state{st.set(psItem, subject)}, no
		for _, clause := range n.Clauses {
			matched := anyMatched.not()
			if clause.Test != nil {
				if matched = psCompare(subject, "-eq", asText(x.values(clause.Test))); !n.Exact {
					matched = maybe
				}
				anyMatched = anyMatched.or(matched)
			}
			answer := each(in, matched.flow)
			in = union(s.statements(clause.Body, answer.ok, pipe).all(), answer.failed)
		}
		return restore(succeed(in...), st, []string{psItem})
	})
}

func (s *psSession) try(n *pwsh.Try, in []*state, pipe psPipe) flow {
	outer, thrown := s.thrown, new([]*state)
	s.thrown = thrown
	passed := s.statements(n.Body, in, pipe).likely()
	s.thrown = outer
	caught := union(*thrown, passed) // Any statement may throw.
	for _, body := range n.Catches {
		passed = union(passed, s.statements(body, caught, pipe).likely())
	}
	if len(n.Catches) == 0 {
		s.throw(*thrown)
	}
	if len(passed) == 0 {
		s.statements(n.Finally, in, pipe)
	}
	return s.statements(n.Finally, passed, pipe)
}

func (s *psSession) throw(states []*state) flow {
	if s.thrown == nil {
		return s.exit(fail(states...))
	}
	*s.thrown = union(*s.thrown, states)
	return flow{}
}

func (s *psSession) jumpFrom(n *pwsh.Jump, st *state, pipe psPipe) flow {
	if n.Keyword != "return" {
		pipe.out = new([]string)
	}
	states := s.statement(n.Value, []*state{st}, pipe).all()
	switch n.Keyword {
	case "exit":
		return s.exit(either(states...))
	case "throw":
		return s.throw(states)
	case "return":
		current := s.shell.calls[len(s.shell.calls)-1] // The script itself is a call.
		current.returned = current.returned.or(either(states...))
		return flow{}
	}
	return s.jump(n.Keyword, 1, st)
}

func (s *psSession) pipeline(n *pwsh.Pipeline, st *state, pipe psPipe) flow {
	end, last := succeed(st), psPipe{}
	for i, stage := range n.Stages {
		current := psPipe{fed: i > 0, out: new([]string)}
		if i > 0 {
			current.in = *last.out
		}
		end, last = each(end.likely(), func(st *state) flow { return s.stage(stage, st, current) }), current
	}
	pipe.emit(*last.out...)
	return end
}

func (s *psSession) stage(stage pwsh.Stage, st *state, pipe psPipe) flow {
	var output []string
	var end flow
	x := s.evaluator(st)
	if command, ok := stage.Body.(*pwsh.Command); ok {
		end = x.command(command, psPipe{pipe.in, pipe.fed, &output})
	} else if choice, ok := stage.Body.(*pwsh.If); ok {
		end = s.statement(choice, []*state{st}, psPipe{out: &output})
	} else {
		output = x.values(stage.Body)
		end = either(x.st)
	}
	for _, redirect := range stage.Redirects {
		var written []string
		if redirect.Output {
			written, output = output, nil
		}
		if target := asText(x.values(redirect.Target)); target != "" && !strings.EqualFold(target, "nul") {
			s.writeFiles(filesAt([]string{target}, st), written, redirect.Appends, st)
		}
	}
	if s.spend(16 * len(output)) {
		pipe.emit(output...)
	}
	return end
}

// callBlock binds the arguments to a block's parameters and runs it.
func (s *psSession) callBlock(block *pwsh.Block, args []psArg, ownScope bool, st *state, pipe psPipe) flow {
	bound := bindArgs(args, signatureOf(block))
	if bound.whatIf && strings.Contains(strings.ToLower(block.Source), "supportsshouldprocess") {
		return succeed(st)
	}
	return s.invoke(block.Source, bound.rest, st, func(st *state) flow {
		if outer := s.scope; ownScope {
			s.scope = s.shell.calls[len(s.shell.calls)-1]
			defer func() { s.scope = outer }()
		}
		x := s.evaluator(st)
		for _, param := range block.Params {
			values, given := bound.named[strings.ToLower(param.Name)]
			switch {
			case given:
			case pipe.fed && param.Default == nil && !param.Switch:
				values = []string{unknown} // It may be bound to the input.
			default:
				values = x.values(param.Default)
			}
			x.setVariable(param.Name, values)
		}
		if pipe.fed {
			x.setVariable("input", pipe.in)
		}
		end := s.statements(block.Begin, []*state{x.st}, pipe)
		if block.Process != nil {
			items := pipe.in
			if !pipe.fed {
				items = []string{""}
			}
			process := &pwsh.Block{Source: block.Source + " process", End: block.Process}
			end = each(end.all(), func(st *state) flow { return s.forEachObject(process, items, st, pipe) })
		}
		return s.statements(block.End, end.all(), pipe)
	})
}

// forEachObject runs a block in the caller's scope, with each item as $_.
func (s *psSession) forEachObject(block *pwsh.Block, items []string, st *state, pipe psPipe) flow {
	return s.forEachItem(items, st, func(item string, st *state) flow {
		return restore(s.callBlock(block, nil, false, st.set(psItem, item), psPipe{out: pipe.out}), st, []string{psItem})
	})
}
