package shield

import (
	"github.com/gustlock/gustlock/internal/shell"
)

// comesFrom reports whether text may hold the output of such a command, however filtered.
func (j *judge) comesFrom(text string, is func(*shell.Command) bool) bool {
	return j.source(text, is) != nil
}

func (j *judge) source(text string, is func(*shell.Command) bool) *shell.Command {
	seen := map[*shell.Command]bool{}
	for queue := j.script.Sources(text); len(queue) > 0; queue = queue[1:] {
		if c := queue[0]; is(c) {
			return c
		} else if !seen[c] {
			seen[c] = true
			queue = append(queue, j.script.Sources(c.Stdin)...)
		}
	}
	return nil
}
