package crew

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// File goes into the prompt as it is now, since a worker's worktree has only what is committed.
type File struct {
	Path        string `json:"path"`
	Description string `json:"description,omitempty"`
}

func (c *Crew) quoteFiles(ctx context.Context, files []File) (string, error) {
	var quoted strings.Builder
	for _, file := range files {
		abs := fspath.Real(fspath.Join(c.Dir, fspath.Slashed(file.Path)))
		name, inside := fspath.Rel(abs, c.Repo.Root)
		if c.Caller != User {
			if !inside || strings.HasPrefix(strings.ToLower(name), ".git/") {
				return "", fmt.Errorf("%s is not a file of the checkout %s; put its text into the prompt", text.Quote(file.Path), text.Quote(c.Repo.Root))
			}
			if decision := Judge(ctx, c.Dir, policy.Call{Reads: []string{abs}}, "security-shield"); decision.Verdict != policy.Pass {
				return "", fmt.Errorf("the guards keep %s out of a prompt: %s", text.Quote(file.Path), decision.Reason())
			}
		} else if !inside {
			name = abs
		}
		content, err := smallfile.Read(abs)
		if err != nil {
			return "", fmt.Errorf("cannot read %s: %w", text.Quote(file.Path), err)
		}
		if !utf8.ValidString(content) {
			return "", fmt.Errorf("%s is not text in UTF-8", text.Quote(file.Path))
		}
		if fmt.Fprintf(&quoted, "\n\n<file name=%q description=%q>\n%s\n</file>", name, file.Description, content); quoted.Len() > MaxText {
			break // The caller refuses it.
		}
	}
	return quoted.String(), nil
}
