package shell

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

// Args is a command line split the way getopt does it.
type Args struct {
	Operands []string
	// Dashes is how many operands came before "--", or -1 if there was none.
	Dashes int

	options []option
}

type option struct{ name, value string }

// ParseArgs splits args. valued lists the options that take a value, such as
// "-m --message". Short options may be bundled; one with a single dash and a
// long name is kept whole only if it is listed.
func ParseArgs(args []string, valued text.Words) Args {
	return parseArgs(args, valued, false)
}

// ParseLeading is [ParseArgs] for a program whose options end at the first operand.
func ParseLeading(args []string, valued text.Words) Args {
	return parseArgs(args, valued, true)
}

func parseArgs(args []string, valued text.Words, leading bool) Args {
	a := Args{Dashes: -1}
	for len(args) > 0 {
		arg := args[0]
		switch {
		case arg == "--":
			a.Dashes = len(a.Operands)
			a.Operands = append(a.Operands, args[1:]...)
			return a
		case len(arg) > 1 && arg[0] == '-':
			args = a.addOption(arg, args[1:], valued)
		case leading:
			a.Operands = args
			return a
		default:
			a.Operands, args = append(a.Operands, arg), args[1:]
		}
	}
	return a
}

// addOption returns what is left of rest.
func (a *Args) addOption(arg string, rest []string, valued text.Words) []string {
	name, value, attached := strings.Cut(arg, "=")
	if arg[1] != '-' && (len(name) == 2 || !valued.Has(name)) {
		for i := 1; ; i++ {
			name, value = "-"+arg[i:i+1], arg[i+1:]
			if valued.Has(name) || value == "" {
				break
			}
			a.options = append(a.options, option{name: name})
		}
		attached, value = value != "", strings.TrimPrefix(value, "=")
	}
	if !attached && valued.Has(name) && len(rest) > 0 {
		value, rest = rest[0], rest[1:]
	}
	a.options = append(a.options, option{name, value})
	return rest
}

// Has reports whether any of the options was given.
func (a Args) Has(names text.Words) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return names.Has(o.name) })
}

// Abbreviates reports whether the long option was given, if only by a prefix,
// which git and the GNU tools accept.
func (a Args) Abbreviates(long string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return len(o.name) > 3 && strings.HasPrefix(long, o.name) })
}

// Values returns the value of each use of the options.
func (a Args) Values(names text.Words) []string {
	var values []string
	for _, o := range a.options {
		if names.Has(o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// Value returns the value of the last use of the options, or "".
func (a Args) Value(names text.Words) string {
	values := a.Values(names)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// Operand returns the operand at index i, or "".
func (a Args) Operand(i int) string {
	if i < 0 || i >= len(a.Operands) {
		return ""
	}
	return a.Operands[i]
}

// From returns the operands from index i on.
func (a Args) From(i int) []string {
	return a.Operands[min(i, len(a.Operands)):]
}
