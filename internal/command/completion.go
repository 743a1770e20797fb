package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// completeVerb is how the scripts ask for candidates, so that they stay right across upgrades.
// The words after it are those typed so far, the last being the one to complete.
const completeVerb = "__complete"

// Completion is the verb that prints a shell's completion script.
type Completion struct {
	Shell string `arg:"" enum:"bash,zsh,fish,powershell" help:"bash, zsh, fish or powershell."`
}

// Help gives the examples.
func (*Completion) Help() string {
	return `Load the script from your shell's start-up file.

Examples:

	eval "$(PROGRAM completion bash)"
	eval "$(PROGRAM completion zsh)"
	PROGRAM completion fish | source
	PROGRAM completion powershell | Out-String | Invoke-Expression`
}

// Run prints the script.
func (c *Completion) Run(parsed *kong.Context) error {
	_, err := strings.NewReplacer("PROGRAM", parsed.Model.Name, "COMPLETE", completeVerb).WriteString(parsed.Stdout, completionScript(c.Shell))
	return err
}

// Each script offers file names where the program offers nothing.
func completionScript(shell string) string {
	switch shell {
	case "bash":
		return `_PROGRAM() {
	local word
	COMPREPLY=()
	while IFS= read -r word; do
		COMPREPLY+=("$word")
	done < <(PROGRAM COMPLETE "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null)
}
complete -o default -F _PROGRAM PROGRAM
`
	case "zsh":
		return `#compdef PROGRAM
_PROGRAM() {
	local -a found
	found=(${(f)"$(PROGRAM COMPLETE "${(@)words[2,CURRENT]}" 2>/dev/null)"})
	if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _PROGRAM ]]; then _PROGRAM; else compdef _PROGRAM PROGRAM; fi
`
	case "fish":
		return `function __PROGRAM_candidates
	set -l typed (commandline -opc)
	set -l current (commandline -ct)
	PROGRAM COMPLETE $typed[2..] "$current" 2>/dev/null | string match -e ''
end
complete -c PROGRAM -n '__PROGRAM_candidates >/dev/null' -f -a '(__PROGRAM_candidates)'
`
	}
	// Windows PowerShell drops an empty argument, so a space stands for it.
	return `Register-ArgumentCompleter -Native -CommandName PROGRAM -ScriptBlock {
	param($current, $line, $cursor)
	$typed = @($line.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
	PROGRAM COMPLETE @typed "$current " 2>$null
}
`
}

// complete prints the candidates for the last word. If the words lead to a verb that hands
// its arguments to another program, it returns the arguments that put the question to that one.
func (p Program) complete(node *kong.Node, words []string) (handOver []string) {
	if len(words) == 0 {
		return nil
	}
	typed, current := words[:len(words)-1], strings.TrimSpace(words[len(words)-1])
	var awaited *kong.Flag
	position := 0
	for at, word := range typed {
		switch verb := findVerb(node, word); {
		case word == "--":
			return nil
		case word == "=": // Bash splits --flag=value in three.
		case awaited != nil:
			awaited = nil
		case strings.HasPrefix(word, "-"):
			awaited = flagWithValue(node, word)
		case verb == nil:
			position++
		case verb.Passthrough:
			return slices.Concat([]string{word, completeVerb}, words[at+1:])
		default:
			node = verb
		}
	}
	for _, candidate := range candidates(node, awaited, position, current) {
		if strings.HasPrefix(candidate, current) {
			fmt.Fprintln(p.Stdout, candidate)
		}
	}
	return nil
}

func candidates(node *kong.Node, awaited *kong.Flag, position int, current string) (found []string) {
	name, _, joined := strings.Cut(current, "=")
	switch flag := flagWithValue(node, name); {
	case awaited != nil:
		return choices(awaited.Value, "")
	case joined && flag != nil:
		return choices(flag.Value, name+"=")
	case strings.HasPrefix(current, "-"):
		for _, flag := range slices.Concat(node.AllFlags(true)...) {
			found = append(found, "--"+flag.Name)
		}
	case position < len(node.Positional):
		return choices(node.Positional[position], "")
	case position == 0:
		for _, verb := range node.Children {
			if !verb.Hidden {
				found = append(found, verb.Name)
			}
		}
	}
	return found
}

func choices(value *kong.Value, prefix string) (found []string) {
	for _, choice := range value.EnumSlice() {
		if choice != "" {
			found = append(found, prefix+choice)
		}
	}
	return found
}

func findVerb(node *kong.Node, word string) *kong.Node {
	for _, verb := range node.Children {
		if verb.Name == word || slices.Contains(verb.Aliases, word) {
			return verb
		}
	}
	return nil
}

func flagWithValue(node *kong.Node, word string) *kong.Flag {
	for _, flag := range slices.Concat(node.AllFlags(false)...) {
		if (word == "--"+flag.Name || word == "-"+string(flag.Short)) && !flag.IsBool() && !flag.IsCounter() {
			return flag
		}
	}
	return nil
}
