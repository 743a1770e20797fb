package shell

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

const (
	lookers text.Words = "< : [ test true false cd pushd popd pwd echo printf ls tree stat file du df wc cat head tail less nl cut tr " +
		"grep egrep rg find fd which command type basename dirname realpath date whoami uname ps sleep jq exit set export"
	gitLookers text.Words = "status log diff show blame grep rev-parse rev-list ls-files ls-tree branch remote describe shortlog check-ignore help"
)

// MayWrite is false if every command is known only to read.
func (s *Script) MayWrite() bool {
	return slices.ContainsFunc(s.Commands, func(c *Command) bool {
		switch {
		case slices.ContainsFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, "--output") || strings.HasPrefix(arg, "-fprint") }):
			return true
		case c.Name == "git":
			return len(c.Args) > 0 && !gitLookers.Has(c.Args[0])
		case c.Name == WriteFile || c.Name == AppendFile:
			return !slices.Equal(c.Args, []string{"/dev/null"})
		}
		return !lookers.Has(c.Name) || strings.Contains(c.Program, "/") || c.Name == "tree" && slices.Contains(c.Args, "-o")
	})
}
