package permit

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/gustlock/gustlock/internal/fspath"
)

// The guards' shell reader looks for what a script might do. Here the burden is the other way round, so only
// the plainest scripts are read at all: commands in a row, whose words mean just what they say.

const maxScript = 64 << 10

// call is one command of a plain script.
type call struct {
	words         []string // with any NAME=value before the program
	wildcard      []bool   // by word
	reads, writes []string // by redirection
	gates         bool     // all that follows runs in its shell, and only if it succeeds
}

// calls is false for a script that is not plain.
func calls(script string) (found []call, plain bool) {
	// Copilot's shell is PowerShell there, which agrees with bash on little.
	if len(script) > maxScript || strings.Count(script, "(")+strings.Count(script, "{") > 500 ||
		runtime.GOOS == "windows" && strings.ContainsAny(script, "\\`$(){}@,#'\"") {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || strings.Contains(script, "\r") {
		return nil, false
	}
	var add func(stmt *syntax.Stmt, gates bool) bool
	add = func(stmt *syntax.Stmt, gates bool) bool {
		gates = gates && !stmt.Negated
		if stmt.Background || stmt.Coprocess {
			return false
		}
		switch command := stmt.Cmd.(type) {
		case *syntax.BinaryCmd:
			gates = gates && command.Op == syntax.AndStmt
			return len(stmt.Redirs) == 0 && add(command.X, gates) && add(command.Y, gates)
		case *syntax.CallExpr:
			c, ok := callOf(command, stmt.Redirs)
			c.gates = gates
			found = append(found, c)
			return ok
		}
		return false
	}
	plain = !slices.ContainsFunc(file.Stmts, func(stmt *syntax.Stmt) bool { return !add(stmt, stmt == file.Stmts[len(file.Stmts)-1]) })
	return found, plain && len(found) > 0
}

func callOf(command *syntax.CallExpr, redirects []*syntax.Redirect) (c call, plain bool) {
	plain = len(command.Args) > 0
	add := func(prefix string, word *syntax.Word) {
		text, wildcard, ok := literal(word)
		c.words, c.wildcard, plain = append(c.words, prefix+text), append(c.wildcard, wildcard), plain && ok
	}
	for _, assign := range command.Assigns {
		if assign.Value == nil || assign.Append || assign.Index != nil {
			return c, false
		}
		add(assign.Name.Value+"=", assign.Value)
	}
	for _, word := range command.Args {
		add("", word)
	}
	for _, redirect := range redirects {
		target, wildcard, ok := literal(redirect.Word)
		switch op := redirect.Op; {
		case !ok || wildcard || redirect.N != nil && len(redirect.N.Value) > 1:
			return c, false
		case op == syntax.DplOut && (target == "1" || target == "2"), target == "/dev/null" && redirect.Hdoc == nil:
		case (op == syntax.Hdoc || op == syntax.DashHdoc) && redirect.Word.Lit() == "": // With a quoted delimiter, the text is only text.
		case op == syntax.RdrIn:
			c.reads = append(c.reads, target)
		case op == syntax.RdrOut || op == syntax.AppOut || op == syntax.RdrAll:
			c.writes = append(c.writes, target)
		default:
			return c, false
		}
	}
	return c, plain
}

// literal is false for a word with any expansion but a wildcard, or with "$?", which is a number.
func literal(word *syntax.Word) (text string, wildcard, ok bool) {
	ok = true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.Word, *syntax.Lit:
		case *syntax.SglQuoted:
			ok = ok && !node.Dollar
		case *syntax.DblQuoted:
			ok = ok && !node.Dollar
		case *syntax.ParamExp:
			ok = ok && node.Short && node.Param != nil && node.Param.Value == "?"
		default:
			ok = false
		}
		return ok
	})
	for _, part := range word.Parts {
		if bare, isBare := part.(*syntax.Lit); isBare {
			wildcard = wildcard || strings.ContainsAny(bare.Value, "*?[")
			ok = ok && !strings.Contains(bare.Value, "{") && !strings.HasPrefix(bare.Value, "~") && !strings.Contains(bare.Value, "=~") && !strings.Contains(bare.Value, ":~")
		}
	}
	if !ok {
		return "", false, false
	}
	fields, err := expand.Fields(&expand.Config{Env: expand.ListEnviron("?=0")}, word) // With no way to read folders, it only unquotes.
	return strings.Join(fields, ""), wildcard, err == nil && len(fields) == 1
}

// IsCommand reports whether text can be an entry of [Rights.Allow].
func IsCommand(text string) bool {
	found, plain := calls(text)
	return plain && len(found) == 1 && found[0].reads == nil && found[0].writes == nil
}

func (c call) isListed(allow []string) bool {
	return slices.ContainsFunc(allow, func(entry string) bool {
		found, plain := calls(entry)
		if !plain || len(found) != 1 {
			return false
		}
		start := found[0].words
		if last := len(start) - 1; last > 0 && start[last] == "*" { // "go test *" says the same.
			start = start[:last]
		}
		return len(c.words) >= len(start) && slices.Equal(c.words[:len(start)], start)
	})
}

// IsListed reports whether a script runs nothing but listed commands, and names no path outside its folder.
func IsListed(allow []string, script string) bool {
	found, plain := calls(script)
	return plain && !slices.ContainsFunc(found, func(c call) bool {
		return !c.isListed(allow) || c.reads != nil || c.writes != nil || slices.ContainsFunc(c.words[1:], leadsOut) && !slices.Contains(allow, strings.Join(c.words, " "))
	})
}

func leadsOut(arg string) bool {
	if _, value, attached := strings.Cut(arg, "="); attached {
		arg = value
	} else if isOption(arg) {
		arg = arg[min(len(arg), 2):]
	}
	return arg != "" && !filepath.IsLocal(arg)
}

// Runs reports whether the worker may run a script: its check, listed commands, and those that only read or edit where it may.
func (r Rights) Runs(script string) bool {
	if r.Check != "" && strings.TrimSpace(script) == r.Check {
		return true
	}
	found, plain := calls(script)
	if !plain {
		return false
	}
	var ofCheck []call
	if parts, plain := calls(r.Check); plain {
		ofCheck = parts
	}
	dirs := []string{r.Worktree} // A cd may fail, or be in a pipe.
	for _, c := range found {
		permitted := c.words[0] == "cd" || c.isListed(r.Allow) || slices.ContainsFunc(ofCheck, func(part call) bool { return slices.Equal(part.words, c.words) })
		for _, dir := range dirs {
			if !permitted && !r.staysInside(c, dir) || !all(c.reads, dir, r.Reads) || !all(c.writes, dir, r.Writes) {
				return false
			}
		}
		if c.words[0] == "cd" {
			if dirs = r.enter(c, dirs); dirs == nil || len(dirs) > 8 {
				return false
			}
		}
	}
	return true
}

// enter lets the worker into its worktree alone: elsewhere a listed command would run another project's code.
func (r Rights) enter(cd call, dirs []string) (after []string) {
	if len(cd.words) != 2 || cd.wildcard[1] || strings.HasPrefix(cd.words[1], "-") {
		return nil
	}
	if !cd.gates {
		after = slices.Clone(dirs)
	}
	for _, dir := range dirs {
		next := locate(dir, cd.words[1])
		if !within(next, r.Worktree) || next != fspath.Join(dir, fspath.FromOS(cd.words[1])) { // After a link, bash and the system disagree on "..".
			return nil
		}
		if !slices.Contains(after, next) {
			after = append(after, next)
		}
	}
	return after
}

func all(paths []string, dir string, permitted func(string) bool) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return !permitted(locate(dir, path)) })
}
