package config

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/gustlock/gustlock/internal/text"
)

// Command is a rule of the user's own.
type Command struct {
	ID, Match, Verdict, Reason string
}

func (f *File) commands(node *yaml.Node, names Names) []Command {
	var commands []Command
	for _, item := range f.items(node) {
		mistakes, fields := len(f.Problems), map[string]string{}
		for key, value := range f.entries(item, "field", []string{"id", "match", "verdict", "reason"}) {
			fields[key] = strings.Join(strings.Fields(value.Value), " ")
			if key == "verdict" && !text.Words("ask deny").Has(strings.ToLower(value.Value)) {
				f.problemAt(value, "expected ask or deny")
			}
		}
		command := Command{fields["id"], fields["match"], strings.ToLower(cmp.Or(fields["verdict"], "ask")), text.Clip(fields["reason"], 500)}
		switch {
		case len(f.Problems) > mistakes:
		case command.Match == "" || command.ID == "":
			f.problemAt(item, `a command needs an "id" and a "match", such as "make deploy"`)
		case strings.Trim(command.ID, "abcdefghijklmnopqrstuvwxyz0123456789-") != "":
			f.problemAt(item, "write the id %s in lower-case letters, digits and hyphens", text.Quote(command.ID))
		case slices.Contains(names.Rules, command.ID):
			f.problemAt(item, "the id %q belongs to a built-in rule", command.ID)
		default:
			commands = append(commands, command)
		}
	}
	return commands
}

// words reads a list of names, such as programs or branches.
func (f *File) words(node *yaml.Node, noun string) []string {
	var words []string
	for _, item := range f.items(node) {
		if item.Kind != yaml.ScalarNode || isEmpty(item) || len(strings.Fields(item.Value)) != 1 {
			f.problemAt(item, "expected the name of a %s, in one word", noun)
			continue
		}
		words = append(words, strings.TrimSpace(item.Value))
	}
	return words
}
