package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// content returns what the script has put into a file, or a hole.
func (r *reader) content(word string, st *state, io streams) string {
	if word == "-" || word == "/dev/stdin" {
		return io.stdin()
	}
	if content, ok := r.written(word, st); ok {
		return content
	}
	return unknown
}

// InPlace returns the files that c edits where they are, and the programs that it applies to them.
func (c *Command) InPlace() (files, programs []string) {
	if !text.Words("sed gsed perl yq").Has(c.Name) {
		return nil, nil
	}
	switch args := ParseArgs(c.Args, "-e -f --expression --file"); {
	case !args.Has("-i --in-place --inplace"):
		return nil, nil
	case args.Has("-e -f --expression --file"):
		return args.Operands, args.Values("-e --expression")
	default:
		return args.From(1), []string{args.Operand(0)}
	}
}

// Outputs returns the files of this machine that c's own words tell it to write.
func (c *Command) Outputs() []string {
	operands, _ := c.InPlace()
	switch c.Name {
	case "cp":
		operands = ParseArgs(c.Args, "").Operands
		operands = operands[max(len(operands)-1, 0):]
	case WriteFile, AppendFile, "tee", "touch":
		operands = ParseArgs(c.Args, "").Operands
	}
	var files []string
	for _, operand := range operands {
		if p := c.Path(operand); p.Abs != "" && p.Host == nil && !p.Below {
			files = append(files, p.Abs)
		}
	}
	return files
}

// EarlierOutputs returns the files that a command shortly before c writes.
func (c *Command) EarlierOutputs() []string {
	var files []string
	c.Follows(func(earlier *Command) bool {
		if earlier.Name == "touch" {
			files = append(files, slices.DeleteFunc(earlier.Outputs(), fspath.Exists)...)
		} else {
			files = append(files, earlier.Outputs()...)
		}
		return false
	})
	slices.Sort(files)
	return slices.Compact(files)
}

// NewFiles returns those of [Command.EarlierOutputs] that are missing now.
func (c *Command) NewFiles() []string { return slices.DeleteFunc(c.EarlierOutputs(), fspath.Exists) }

// WritesBack reports whether what c is fed was read from the file at target.
func (c *Command) WritesBack(target Path) bool {
	return slices.ContainsFunc(c.script.Sources(c.Stdin), func(source *Command) bool {
		// In the shell, "cat f > f" empties f; a program reads first.
		return source.Name == "cat" && len(source.Args) > 0 && source.Target(source.Args[len(source.Args)-1]).Abs == target.Abs &&
			c.Follows(func(earlier *Command) bool { return earlier.Code != "" && !strings.HasSuffix(earlier.Name, "sh") })
	})
}

// Written returns what the script puts into the file that an argument names, or "".
func (c *Command) Written(arg string) string {
	content, _ := c.script.written(arg, c.state)
	return content
}

func (s *Script) written(word string, st *state) (string, bool) {
	if word == "/dev/null" {
		return "", true
	}
	content := s.files[st.resolve(word)]
	if content == nil || st.host != nil {
		return "", false
	}
	return content.String(), true
}

func (r *reader) write(word, content string, appends bool, st *state) {
	if st.host != nil || !r.spend(len(content)) {
		return
	}
	file := st.resolve(word)
	if r.files[file] == nil || !appends {
		if r.files[file] = new(strings.Builder); appends {
			content = unknown + "\n" + content
		}
	}
	r.files[file].WriteString(content)
}

// noteFiles remembers the folders and files that a command makes, since later
// commands may enter or run them.
func (r *reader) noteFiles(c *Command, st *state, io streams) {
	switch c.Name {
	case WriteFile, AppendFile:
		for _, file := range c.Args {
			r.write(file, io.stdin(), c.Name == AppendFile, st)
		}
	case "tee":
		args := ParseArgs(c.Args, "")
		for _, file := range args.Operands {
			r.write(file, io.stdin(), args.Has("-a --append"), st)
		}
	case "curl", "wget":
		chosen, implied := c.Downloads()
		for _, file := range append(chosen, implied...) {
			r.write(file, r.newHole(hole{from: c})+"\n", false, st)
		}
	case "cp":
		if args := ParseArgs(c.Args, ""); len(args.Operands) == 2 && !fspath.IsDir(st.resolve(args.Operand(1))) {
			content, known := r.written(args.Operand(0), st)
			if !known {
				content = r.newHole(hole{from: c}) + "\n"
			}
			r.write(args.Operand(1), content, false, st)
		}
	case "mkdir":
		for _, dir := range ParseArgs(c.Args, "-m --mode").Operands {
			r.makeDir(dir, st)
		}
	case "git":
		args := ParseArgs(c.Args, "-b --branch --depth -o --origin -c --config --filter --reference")
		switch args.Operand(0) {
		case "clone":
			r.makeDir(cmp.Or(args.Operand(2), strings.TrimSuffix(path.Base(args.Operand(1)), ".git")), c.state)
		case "init":
			r.makeDir(args.Operand(1), c.state)
		}
	}
}
