package shell

import (
	"os"

	"mvdan.cc/sh/v3/syntax"
)

// truth is an answer that may be unknown.
type truth int

const (
	no truth = iota
	maybe
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (t truth) not() truth        { return yes - t }
func (t truth) and(u truth) truth { return min(t, u) }
func (t truth) or(u truth) truth  { return max(t, u) }

func (t truth) flow(st *state) flow {
	return [...]flow{no: fail(st), maybe: either(st), yes: succeed(st)}[t]
}

// test answers [[ ]].
func (x *expander) test(expr syntax.TestExpr) truth {
	if !x.r.enter() {
		return maybe
	}
	defer x.r.leave()
	switch t := expr.(type) {
	case *syntax.Word:
		return unaryTest("-n", x.literal(t), x.st)
	case *syntax.ParenTest:
		return x.test(t.X)
	case *syntax.UnaryTest:
		if t.Op == syntax.TsNot {
			return x.test(t.X).not()
		}
		if word, ok := t.X.(*syntax.Word); ok {
			return unaryTest(t.Op.String(), x.literal(word), x.st)
		}
	case *syntax.BinaryTest:
		left, leftIsWord := t.X.(*syntax.Word)
		right, rightIsWord := t.Y.(*syntax.Word)
		switch {
		case t.Op == syntax.AndTest:
			return x.test(t.X).and(x.test(t.Y))
		case t.Op == syntax.OrTest:
			return x.test(t.X).or(x.test(t.Y))
		case leftIsWord && rightIsWord:
			return binaryTest(x.literal(left), t.Op.String(), x.pattern(right))
		}
	}
	x.opaque(expr)
	return maybe
}

// testCommand answers [ ] and test.
func testCommand(args []string, st *state) truth {
	switch {
	case len(args) == 0:
		return no
	case len(args) == 1:
		return unaryTest("-n", args[0], st)
	case args[0] == "!" && len(args) <= 4:
		return testCommand(args[1:], st).not()
	case len(args) == 2:
		return unaryTest(args[0], args[1], st)
	case len(args) == 3:
		return binaryTest(args[0], args[1], escapePattern(args[2]))
	}
	return maybe
}

func unaryTest(op, operand string, st *state) truth {
	switch op {
	case "-z":
		return unaryTest("-n", operand, st).not()
	case "-n":
		if Unknown(operand) {
			return maybe
		}
		return truthOf(operand != "")
	case "-d", "-e", "-f":
		if operand == "" {
			return no
		}
		// What is missing now may be made before the test runs.
		if info, err := os.Stat(st.resolve(operand)); err == nil && st.host == nil && !st.mayBeGone(st.resolve(operand)) {
			return truthOf(op == "-e" || info.IsDir() == (op == "-d"))
		}
	}
	return maybe
}

func binaryTest(left, op, glob string) truth {
	switch op {
	case "=", "==":
		return matches(glob, left)
	case "!=":
		return matches(glob, left).not()
	}
	return maybe
}
