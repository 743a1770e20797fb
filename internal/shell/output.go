package shell

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/gustlock/gustlock/internal/fspath"
)

// output returns what a command prints, for the few whose output is commonly
// made into a path or a script and can be foreseen.
func (r *reader) output(c *Command, st *state, io streams) (string, bool) {
	switch c.Name {
	case WriteFile, AppendFile, "cp":
		return "", true
	case "echo":
		return echo(c.Args), true
	case "printf":
		return printf(c.Args)
	case "pwd":
		return st.dir + "\n", true
	case "whoami":
		return cmp.Or(st.get("USER"), unknown) + "\n", true
	case "dirname", "basename", "realpath", "readlink":
		return pathTool(c, st)
	case "mktemp":
		return r.mktemp(c, st) + "\n", true
	case "cat", ReadFile:
		return r.cat(c, st, io)
	case "tee":
		return io.stdin(), true
	case "sort", "uniq", "tac", "head", "tail", "tr", "grep":
		return r.filter(c, io)
	case "base64":
		decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(io.stdin()))
		return withoutHoles(string(decoded)), io.in != nil && err == nil && ParseArgs(c.Args, "").Has("-d -D --decode")
	case "ls":
		return r.ls(c, st)
	case "which", "command":
		if args := ParseArgs(c.Args, ""); len(args.Operands) == 1 && !strings.Contains(args.Operand(0), "/") {
			return unknown + "/" + args.Operand(0) + "\n", true
		}
	case "git":
		if len(c.Args) > 0 && c.Args[0] == "ls-files" {
			return r.gitFiles(c)
		}
		return gitOutput(c)
	}
	return "", false
}

func echo(args []string) string {
	end, escapes := "\n", false
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		escapes = escapes || strings.Contains(args[0], "e")
	}
	if escapes {
		return unescape(strings.Join(args, " ")) + end
	}
	return strings.Join(args, " ") + end
}

// hasWideField reports a width that would make printf's output huge.
func hasWideField(format string) bool {
	for _, directive := range strings.Split(format, "%")[1:] {
		width := strings.TrimLeft(directive, "-+ #0")
		if len(width)-len(strings.TrimLeft(width, "0123456789")) > 3 {
			return true
		}
	}
	return false
}

func printf(args []string) (string, bool) {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 || args[0] == "-v" || hasWideField(args[0]) {
		return "", false
	}
	var out strings.Builder
	for format, rest := args[0], args[1:]; out.Len() < MaxText; {
		text, used, err := expand.Format(nil, format, rest)
		if err != nil {
			return "", false
		}
		out.WriteString(text)
		if rest = rest[used:]; used == 0 || len(rest) == 0 {
			break
		}
	}
	return out.String(), true
}

func pathTool(c *Command, st *state) (string, bool) {
	args := ParseArgs(c.Args, "")
	word := args.Operand(0)
	switch {
	case word == "" || !Known(word):
		return "", false
	case c.Name == "dirname":
		return path.Dir(cmp.Or(strings.TrimRight(word, "/"), "/")) + "\n", true
	case c.Name == "basename":
		return strings.TrimSuffix(path.Base(word), args.Operand(1)) + "\n", true
	case c.Name == "readlink" && !args.Has("-f -e -m"), args.Has("--relative-to"), st.host != nil, !Known(st.dir):
		return "", false
	}
	return fspath.Real(st.resolve(word)) + "\n", true
}

func (r *reader) mktemp(c *Command, st *state) string {
	args := ParseArgs(c.Args, "-p --suffix")
	dir := cmp.Or(args.Value("-p --tmpdir"), st.get("TMPDIR"), filepath.ToSlash(os.TempDir()))
	if args.Operand(0) != "" && !args.Has("-p --tmpdir -t") {
		dir = path.Dir(args.Operand(0))
	}
	if !Known(dir) {
		dir = "/tmp"
	}
	name := path.Join(dir, fmt.Sprintf("tmp.XXXXXX%d", len(r.Commands)))
	r.makeDir(name, st)
	return name
}

func (r *reader) cat(c *Command, st *state, io streams) (string, bool) {
	files := ParseArgs(c.Args, "").Operands
	if len(files) == 0 {
		return io.stdin(), io.in != nil
	}
	var out strings.Builder
	for _, file := range files {
		content, ok := r.written(file, st)
		if file == "-" {
			content, ok = io.stdin(), io.in != nil
		}
		if !ok || !r.spend(len(content)) {
			return "", false
		}
		out.WriteString(content)
	}
	return out.String(), true
}

// filter passes on a list of paths. Where it cannot tell which of them are
// dropped, it keeps them all.
func (r *reader) filter(c *Command, io streams) (string, bool) {
	if io.in == nil || len(r.Sources(io.stdin())) > 0 {
		return "", false
	}
	args := ParseArgs(c.Args, "-n -e -k -t")
	switch c.Name {
	case "grep":
		return r.grep(c, io.stdin())
	case "tr":
		return io.stdin(), args.Operand(0) == `\n` && !args.Has("-d")
	}
	return io.stdin(), len(args.Operands) == 0 && !args.Has("-c")
}

const grepValued = "-e -f -A -B -C -m --include --exclude --exclude-dir"

// LineFilter returns the test by which grep keeps a line, or nil if that is not known.
func (c *Command) LineFilter() func(line string) bool {
	args := ParseArgs(c.Args, grepValued)
	patterns := args.Values("-e")
	if len(patterns) == 0 {
		patterns = []string{args.Operand(0)}
	}
	if len(patterns) != 1 || !Known(patterns[0]) || len(patterns[0]) > 1024 || args.Has("-f") {
		return nil
	}
	expr := patterns[0]
	if args.Has("-F") {
		expr = regexp.QuoteMeta(expr)
	} else if c.Name == "grep" && !args.Has("-E -P") {
		expr = strings.NewReplacer(`\|`, `|`, `\(`, `(`, `\)`, `)`, `|`, `\|`, `(`, `\(`, `)`, `\)`, `+`, `\+`, `?`, `\?`).Replace(expr)
	}
	if args.Has("-x") {
		expr = "^(?:" + expr + ")$"
	}
	if args.Has("-i") {
		expr = "(?i)" + expr
	}
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil
	}
	return func(line string) bool { return re.MatchString(line) != args.Has("-v") }
}

func (r *reader) grep(c *Command, input string) (string, bool) {
	args, keeps := ParseArgs(c.Args, grepValued), c.LineFilter()
	if keeps == nil || len(args.Values("-e"))+len(args.Operands) != 1 || args.Has("-c -o -q -l -r -R -n") {
		return "", false
	}
	var out strings.Builder
	for _, line := range lines(input) {
		if !Known(line) {
			out.WriteString(r.narrow(line, keeps) + "\n")
		} else if keeps(line) {
			out.WriteString(line + "\n")
		}
	}
	return out.String(), true
}

// narrow adds a test on the printed path to the search that word stands for.
func (r *reader) narrow(word string, keeps func(string) bool) string {
	prefix := strings.TrimRightFunc(word, isHole)
	for h := range r.holesIn(word) {
		if h.search != nil {
			narrowed, shown := *h.search, prefix
			if narrowed.Listing != nil {
				shown = ""
			}
			narrowed.yields = func(relative string, isDir bool) bool {
				return h.search.yields(relative, isDir) && keeps(strings.TrimSuffix(shown+relative, "/."))
			}
			return prefix + r.newHole(hole{search: &narrowed})
		}
	}
	return word
}

func (r *reader) ls(c *Command, st *state) (string, bool) {
	args := ParseArgs(c.Args, "")
	operands := args.Operands
	if len(operands) == 0 {
		operands = []string{"."}
	}
	if st.host != nil || !Known(st.dir+strings.Join(operands, "")) || args.Has("-l -R -I --ignore") {
		return "", false
	}
	var out strings.Builder
	add := func(name string) {
		r.swept[name] = true
		out.WriteString(withoutHoles(name) + "\n")
	}
	for _, operand := range operands {
		if args.Has("-d") || !fspath.IsDir(st.resolve(operand)) {
			add(operand)
			continue
		}
		for _, entry := range r.list(st.resolve(operand)) {
			if entry.Name()[0] != '.' || args.Has("-a -A --all --almost-all") {
				add(entry.Name())
			}
		}
	}
	return out.String(), true
}
