package permit

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

// A fileTool is a program that touches nothing but the files that it is given.
type fileTool struct {
	names    text.Words
	edits    bool
	moves    bool       // whole folders, or removes them
	searches bool       // its first operand is a pattern
	noFile   bool       // its arguments are only text
	unless   text.Words // options by which it writes, runs another program, or follows links
}

var fileTools = []fileTool{
	{names: "echo pwd true false sleep which basename dirname tr", noFile: true},
	{names: "printf", noFile: true, unless: "-v"},
	{names: "cat head tail cut nl stat cmp od realpath readlink"},
	{names: "du", unless: "-L --dereference --files0-from"},
	{names: "file", unless: "-C --compile -f --files-from -z -Z --uncompress"},
	{names: "test [", unless: "-v -R"},
	{names: "wc", unless: "--files0-from"},
	{names: "ls", unless: "-L --dereference"},
	{names: "diff", unless: "-r --recursive -l --paginate"},
	{names: "grep egrep", searches: true, unless: "-R -S --dereference-recursive"},
	{names: "rg", searches: true, unless: "--pre --hostname-bin -L --follow -z --search-zip"},
	{names: "sort", unless: "-o --output --compress-program --files0-from -T --temporary-directory"},
	{names: "mkdir rmdir touch tee uniq", edits: true},
	{names: "rm mv", edits: true, moves: true},
	{names: "cp", edits: true, moves: true, unless: "-L --dereference -s --symbolic-link -l --link"},
}

var gitTools = []fileTool{
	{names: "status diff log show ls-files ls-tree blame rev-parse grep", unless: "--output --ext-diff -O --open-files-in-pager --help --show-signature"},
	{names: "add restore", edits: true, unless: "-e --edit --help"},
	{names: "rm mv", edits: true, moves: true, unless: "--help"},
}

const findActions text.Words = "-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls -L -follow -files0-from"

var printsLines = sync.OnceValue(func() *regexp.Regexp {
	const address = `(\d+|\$|/([^/\\\n]|\\.)*/)`
	return regexp.MustCompile(`^(` + address + `(,\+?` + address + `)?p$|(\d+(,\d+)?p(;|$))+$)`)
})

// toolOf also returns the arguments that may be paths.
func toolOf(words []string) (tool fileTool, args []string, known bool) {
	table, name, args := fileTools, words[0], words[1:]
	switch name {
	case "find":
		return tool, args, !slices.ContainsFunc(args, findActions.Has)
	case "sed": // Only as in "sed -n 10,20p FILE": its programs can write and run.
		return tool, args[min(len(args), 2):], len(args) > 1 && args[0] == "-n" && printsLines().MatchString(args[1]) && !slices.ContainsFunc(args[2:], isOption)
	case "git":
		if len(args) > 0 && args[0] == "--no-pager" {
			args = args[1:]
		}
		if len(args) == 0 || args[0] == "branch" {
			return tool, nil, len(args) == 1 || len(args) == 2 && text.Words("--show-current --list -a -v").Has(args[1])
		}
		table, name, args = gitTools, args[0], args[1:]
	}
	i := slices.IndexFunc(table, func(tool fileTool) bool { return tool.names.Has(name) })
	if i < 0 {
		return tool, nil, false
	}
	for _, arg := range args { // One by one, since "--" may be the value of an option.
		given := shell.ParseArgs([]string{arg}, "")
		long, _, _ := strings.Cut(arg, "=")
		for option := range strings.FieldsSeq(string(table[i].unless)) {
			if given.Has(text.Words(option)) || len(long) > 2 && strings.HasPrefix(option, long) {
				return tool, nil, false
			}
		}
	}
	return table[i], args, true
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }

// staysInside reports a command that, run in dir, only reads or edits where the worker may.
func (r Rights) staysInside(c call, dir string) bool {
	if len(c.words) > 3 && c.words[0] == "git" && c.words[1] == "-C" && !c.wildcard[2] && locate(dir, c.words[2]) == dir {
		c.words, c.wildcard = slices.Delete(slices.Clone(c.words), 1, 3), slices.Delete(slices.Clone(c.wildcard), 1, 3)
	}
	words := slices.Clone(c.words[:1])
	for i, word := range c.words[1:] {
		if words = append(words, word); !c.wildcard[1+i] {
			continue
		}
		// Some shells match ".." with a leading dot.
		if isOption(word) || strings.Contains("/"+word, "/.") && slices.ContainsFunc(strings.Split(word, "/"), matchesParent) {
			return false
		}
		matches, err := filepath.Glob(fspath.Join(dir, word))
		if err != nil || strings.ContainsAny(dir, `*?[\`) || strings.Contains(word, "[") && strings.ContainsAny(word, "!:") {
			return false
		}
		for _, match := range matches {
			if isOption(filepath.Base(match)) {
				return false
			}
			words = append(words, match)
		}
	}
	tool, args, known := toolOf(words)
	if !known || tool.noFile || tool.edits && r.ReadOnly && words[0] == "git" {
		return known && tool.noFile
	}
	if i := slices.IndexFunc(args, func(arg string) bool { return !isOption(arg) }); tool.searches && i >= 0 && !shell.ParseArgs(args, "").Has("-f --file -e --regexp --files") && !fspath.Exists(locate(dir, args[i])) {
		args = slices.Delete(args, i, i+1) // Such as "../utils".
	}
	return !slices.ContainsFunc(args, func(arg string) bool {
		return !r.mayName(tool, slices.Contains(words[:min(len(words), 2)], "rm"), dir, arg)
	})
}

func matchesParent(pattern string) bool {
	matched, _ := path.Match(pattern, "..") // Glob refuses a bad pattern.
	return matched && strings.HasPrefix(pattern, ".")
}

// mayName takes an argument for a path, and also each value that an option could have attached.
func (r Rights) mayName(tool fileTool, removes bool, dir, arg string) bool {
	paths := []string{arg}
	if _, value, attached := strings.Cut(arg, "="); attached && isOption(arg) {
		paths = append(paths, value)
	}
	if isOption(arg) && !strings.HasPrefix(arg, "--") {
		for i := 2; i < min(len(arg), 20); i++ {
			paths = append(paths, arg[i:])
		}
	}
	return !slices.ContainsFunc(paths, func(name string) bool {
		abs := locate(dir, name)
		if tool.edits && (!isOption(arg) || fspath.Exists(abs) || strings.Contains(name, "/")) {
			return !r.Writes(abs) || tool.moves && (holdsCode(abs) || abs == r.Worktree && removes)
		}
		top, _, _ := strings.Cut(strings.TrimPrefix(abs[len(fspath.Drive(abs)):], "/"), "/")
		return !r.Reads(abs) && abs != "/dev/null" && (fspath.Exists(fspath.Drive(abs)+"/"+top) || strings.ContainsAny(top, "*?[")) // A pattern, such as /api/users, names no file.
	})
}
