package shield

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// signature is a row of a rule table: a command known by its words.
type signature struct {
	programs text.Words
	// pattern lists the first operands in order, and options that must be there.
	// In each, | separates choices and * is a wildcard; ** is any operands.
	pattern string
	unless  string // options, of which any one makes it harmless
	does    string // completes "This would"
	safer   string // a command; $0 stands for the program
}

// launchers start a tool that is named by their first operand.
const launchers text.Words = "python python3 py php ruby node yarn pnpm bun sail spring symfony ddev lando"

// tool returns the command's words, without a launcher before them.
func tool(c *shell.Command) (name string, args []string) {
	name, args = c.Name, c.Args
	for launchers.Has(strings.TrimRight(name, ".0123456789")) {
		i := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
		if i < 0 {
			break
		}
		name, args = strings.ToLower(path.Base(args[i])), args[i+1:]
	}
	return name, args
}

// onlyLooks reports a call for help or a rehearsal.
func onlyLooks(args []string) bool {
	if len(args) > 0 && (args[0] == "help" || text.Words("-h help /?").Has(args[len(args)-1])) {
		return true
	}
	return slices.ContainsFunc(args, func(arg string) bool {
		name, value, _ := strings.Cut(arg, "=")
		return text.Words("--help -help --dry-run --dryrun --pretend --preview-only --noop --generate-cli-skeleton").Has(name) && value != "none" && value != "false"
	})
}

// programIn stands for one program's part of a table.
type programIn struct {
	table *signature
	name  string
}

// rowsFor remembers its answers, since a long script runs few programs many times.
func (j *judge) rowsFor(table []signature, name string) []signature {
	key := programIn{&table[0], name}
	rows, known := j.rows[key]
	if !known {
		for _, row := range table {
			if row.programs.Has(name) {
				rows = append(rows, row)
			}
		}
		j.rows[key] = rows
	}
	return rows
}

// match returns the first row of the table that the command fits.
func (j *judge) match(table []signature, c *shell.Command) (signature, bool) {
	name, args := tool(c)
	for _, s := range j.rowsFor(table, name) {
		if fits(s.pattern, args) && !hasOption(args, s.unless) && !onlyLooks(args) {
			s.safer = strings.ReplaceAll(s.safer, "$0", name)
			return s, true
		}
	}
	return signature{}, false
}

func (j *judge) checkTable(rule *policy.Rule, table []signature, c *shell.Command) {
	if s, ok := j.match(table, c); ok {
		j.reportRow(rule, s, c)
	}
}

func (j *judge) reportRow(rule *policy.Rule, s signature, c *shell.Command) {
	j.report(rule, "%s would %s%s, which cannot be undone. Leave that to the user; `%s` shows what is at stake.", quoteCommand(c), s.does, onHost(c.Host), s.safer)
}

func fits(pattern string, args []string) bool {
	var operands []string
	for word := range strings.FieldsSeq(pattern) {
		if !strings.HasPrefix(word, "-") {
			operands = append(operands, word)
		} else if !hasOption(args, word) {
			return false
		}
	}
	return startsWith(args, operands)
}

// startsWith needs no list of the options that take a value: a word after an
// option that does not fit the pattern is taken for that option's value.
func startsWith(args, operands []string) bool {
	anywhere := false
	for i, arg := range args {
		if len(operands) > 0 && operands[0] == "**" {
			anywhere, operands = true, operands[1:]
		}
		mayBeValue := i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=")
		switch {
		case len(operands) == 0:
			return true
		case strings.HasPrefix(arg, "-"):
		case isOneOf(arg, operands[0]):
			anywhere, operands = false, operands[1:]
		case !mayBeValue && !anywhere:
			return false
		}
	}
	return len(operands) == 0
}

func isOneOf(word, choices string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		before, after, wild := strings.Cut(choice, "*")
		if !wild && strings.EqualFold(word, choice) || wild && len(word) >= len(choice)-1 && strings.HasPrefix(word, before) && strings.HasSuffix(word, after) {
			return true
		}
	}
	return false
}

func hasOption(args []string, choices string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		if choice != "" && slices.ContainsFunc(args, func(arg string) bool {
			name, value, _ := strings.Cut(arg, "=")
			bundled := len(choice) == 2 && len(arg) <= 4 && strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, choice[1:])
			return arg == choice || bundled || value != "false" && (name == choice || strings.Contains(choice, "*") && isOneOf(name, choice))
		}) {
			return true
		}
	}
	return false
}

// checkOwnRules applies the commands section of the config.
func (j *judge) checkOwnRules(c *shell.Command) {
	launched, launchedArgs := tool(c)
	for _, own := range j.env.Commands {
		programs, pattern, _ := strings.Cut(own.Match, " ")
		if programs = path.Base(programs); isOneOf(c.Name, programs) && fits(pattern, c.Args) || isOneOf(launched, programs) && fits(pattern, launchedArgs) {
			j.report(own.Rule, "%s is not for agents here. %s", quoteCommand(c), text.Printable(own.Rule.Summary))
		}
	}
}
