package lint

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/shell/shallow"
	"github.com/gustlock/gustlock/internal/text"
)

// launch is a file that a script is certain to start, and the folder that it is in by then, if that is known.
type launch struct{ dir, path string }

func (l launch) abs() string {
	if l.dir == "" && !fspath.IsAbs(l.path) {
		return ""
	}
	return fspath.Join(l.dir, l.path)
}

const (
	interpreters   text.Words = "bash sh zsh node python python3 py ruby perl php bun deno tsx pwsh powershell source ."
	scriptSuffixes text.Words = ".sh .bash .zsh .js .mjs .cjs .ts .mts .py .rb .pl .php .ps1"
)

// startedFile returns the file that a command needs in order to start, or "" if PATH supplies all.
func startedFile(words []string) string {
	for len(words) > 1 && (text.Words("exec env nohup /usr/bin/env").Has(words[0]) || strings.Contains(words[0], "=")) {
		words = words[1:]
	}
	if len(words) > 2 && text.Words("uv bun deno").Has(words[0]) && words[1] == "run" {
		words = append([]string{"sh"}, words[2:]...)
	}
	if len(words) == 0 {
		return ""
	}
	if !interpreters.Has(strings.TrimSuffix(path.Base(words[0]), ".exe")) {
		if strings.Contains(words[0], "/") {
			return words[0]
		}
		return ""
	}
	args := words[1:]
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(arg, "-File") }); i >= 0 {
		args = args[i+1:]
	}
	// After an option, a word may be its value, or code.
	if len(args) == 0 || strings.HasPrefix(args[0], "-") || !scriptSuffixes.Has(path.Ext(args[0])) && !strings.HasPrefix(args[0], "./") {
		return ""
	}
	return args[0]
}

// holdsArguments tells a command line from a program whose path has a space.
func holdsArguments(program, dir string) bool {
	words := strings.Fields(program)
	if len(words) < 2 || strings.HasPrefix(program, "${") && !strings.Contains(words[0], "}") || fspath.Exists(launch{dir, program}.abs()) {
		return false
	}
	first := launch{dir, words[0]}.abs()
	return !strings.ContainsAny(words[0], `/\`) || fspath.Exists(first) && !fspath.IsDir(first) ||
		slices.ContainsFunc(words[1:], func(word string) bool { return len(word) > 1 && word[0] == '-' })
}

// bashLaunches follows a script only as far as nothing can have tested for a file, or made it.
func bashLaunches(script, dir string, variables map[string]string) []launch {
	parsed, err := shallow.Parse(script)
	if err != nil {
		return nil
	}
	r := &launchReader{dir: dir, variables: variables}
	for _, stmt := range parsed.Stmts {
		if !r.follow(stmt) {
			break
		}
	}
	return r.found
}

type launchReader struct {
	dir       string
	variables map[string]string
	found     []launch
}

// follow reports whether what comes next is still certain.
func (r *launchReader) follow(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		isCertain := r.follow(cmd.X)
		if cmd.Op == syntax.OrStmt || cmd.Op == syntax.AndStmt && !isCertain {
			return false
		}
		return r.follow(cmd.Y) && isCertain
	case *syntax.CallExpr:
		return r.call(r.words(cmd.Args)) && len(stmt.Redirs) == 0
	}
	return false
}

func (r *launchReader) call(words []string) bool {
	if file := startedFile(words); file != "" {
		r.found = append(r.found, launch{r.dir, file})
		return true
	}
	if len(words) == 2 && words[0] == "cd" {
		r.found = append(r.found, launch{r.dir, words[1]})
		r.dir = launch{r.dir, words[1]}.abs()
		return fspath.IsDir(r.dir)
	}
	return len(words) > 0 && text.Words("set echo printf chmod").Has(words[0])
}

// words expands the words up to the first whose value is not known.
func (r *launchReader) words(args []*syntax.Word) (words []string) {
	config := &expand.Config{Env: expand.FuncEnviron(func(name string) string { return r.variables[name] }), CmdSubst: r.substitute}
	for _, arg := range args {
		isKnown := !strings.HasPrefix(arg.Lit(), "~") || strings.HasPrefix(arg.Lit(), "~/") && r.variables["HOME"] != ""
		syntax.Walk(arg, func(node syntax.Node) bool {
			switch n := node.(type) {
			case *syntax.ParamExp:
				isKnown = isKnown && n.Param != nil && r.variables[n.Param.Value] != ""
			case *syntax.Lit:
				isKnown = isKnown && !strings.ContainsAny(n.Value, `*?[{\`)
			case *syntax.ProcSubst, *syntax.ArithmExp, *syntax.ExtGlob:
				isKnown = false
			}
			return isKnown
		})
		if !isKnown {
			break
		}
		word, err := expand.Literal(config, arg)
		if err != nil || strings.HasPrefix(word, "~") {
			break
		}
		words = append(words, word)
	}
	return words
}

// substitute knows the usual way to ask for the git root.
func (r *launchReader) substitute(out io.Writer, sub *syntax.CmdSubst) error {
	if root := r.variables["COPILOT_PROJECT_DIR"]; root != "" && len(sub.Stmts) == 1 {
		if call, ok := sub.Stmts[0].Cmd.(*syntax.CallExpr); ok && slices.Equal(r.words(call.Args), []string{"git", "rev-parse", "--show-toplevel"}) {
			_, err := io.WriteString(out, root)
			return err
		}
	}
	return errors.ErrUnsupported
}

// powerShellLaunches looks only at a script without blocks or variables of its own, which could guard the call.
func powerShellLaunches(script, dir string, variables map[string]string) []launch {
	for name, value := range variables {
		script = strings.NewReplacer("${env:"+name+"}", value, "$env:"+name, value).Replace(script)
	}
	if dir == "" || strings.ContainsAny(script, "${(~*") {
		return nil
	}
	parsed, err := shell.ReadPowerShell(context.Background(), script, shell.Options{Dir: dir})
	if err != nil || len(parsed.Commands) == 0 {
		return nil
	}
	first := parsed.Commands[0]
	words := append([]string{first.Program}, first.Args...)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, `\`, "/")
	}
	// Windows adds the suffix of a program by itself.
	if file := startedFile(words); path.Ext(file) != "" && shell.Known(file) && shell.Known(first.Dir) {
		return []launch{{first.Dir, file}}
	}
	return nil
}

// nearestName returns what is in a missing path's folder under a similar name.
func (p *project) nearestName(abs string) (string, bool) {
	var names []string
	for _, e := range p.list(fspath.Dir(abs)) {
		names = append(names, e.name)
	}
	return text.Nearest(path.Base(abs), names)
}
