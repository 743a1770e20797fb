// Command noise runs the guard over commands that other people wrote, and
// prints each stop to be read. It takes them from the Makefiles, workflows and
// Markdown files below the folders that it is given.
//
// The commands are data: they go to the guard, never to a shell.
package main

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/gustlock/gustlock/extensions"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// scratchRun stands in for a test, so that the tests' project can be used.
type scratchRun struct{}

func (scratchRun) Helper()                  {}
func (scratchRun) Fatal(args ...any)        { log.Fatal(args...) }
func (scratchRun) Setenv(key, value string) { _ = os.Setenv(key, value) }

func main() {
	scratch, err := os.MkdirTemp("", "gustlock-noise")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	h := testrepo.New(scratchRun{}, scratch).Enter(scratchRun{})
	h.Git("add", "-A") // As in a fresh checkout, where these commands run.
	h.Git("commit", "-qm", "all")
	scratchRun{}.Setenv("GITHUB_WORKSPACE", h.App)
	scratchRun{}.Setenv("RUNNER_TEMP", os.TempDir())

	seen, stops := map[policy.Script]bool{}, 0
	for _, root := range os.Args[1:] {
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error { // What cannot be read is left out.
			extract := extractor(filepath.ToSlash(path))
			if extract == nil {
				return nil
			}
			content, _ := smallfile.Read(path)
			for _, script := range extract(strings.ReplaceAll(content, "\r\n", "\n")) {
				if script.Text = strings.TrimSpace(script.Text); script.Text == "" || seen[script] {
					continue
				}
				seen[script] = true
				event := &policy.Event{Kind: policy.PreToolUse, Dir: h.App, Call: policy.Call{Script: &script}}
				if decision := extensions.All().Run(context.Background(), event); decision.Verdict != policy.Pass {
					stops++
					ruling := decision.Rulings[0]
					fmt.Printf("%s\t%s\t%s\t%s\n", ruling.Rule, text.Printable(script.Text), ruling.Reason, text.Printable(path))
				}
			}
			return nil
		})
	}
	fmt.Printf("%d distinct commands, %d stopped\n", len(seen), stops)
}
