// Package detach runs desktop programs, which may outlive the session.
//
// Copilot reads a hook's output until the last holder closes it, so these
// programs inherit none of it. Nor does a Ctrl-C at the terminal reach them.
package detach

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/text"
)

// Start starts the program and does not wait for it.
func (p Program) Start(args ...string) error {
	cmd, err := p.command(context.Background(), args)
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // An extension lives on, and would collect zombies.
	return nil
}

// Feed gives the program its input and waits for it, but not for a child that
// it leaves resident. env is added to the environment.
func (p Program) Feed(ctx context.Context, input []byte, env []string, args ...string) error {
	cmd, err := p.command(ctx, args)
	if err != nil {
		return err
	}
	cmd.Env = append(cmd.Env, env...)
	cmd.Stdin, cmd.WaitDelay = bytes.NewReader(input), time.Second
	// A pipe would stay open with the resident child, and kill it once we had gone.
	complaints, err := os.CreateTemp("", "gustlock-stderr")
	if err == nil {
		defer os.RemoveAll(complaints.Name())
		defer func() { _ = complaints.Close() }() // It is only read.
		cmd.Stderr = complaints
	}
	if err = cmd.Run(); err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	said, _ := io.ReadAll(io.NewSectionReader(complaints, 0, 300)) // Without the file, the status must do.
	if said = bytes.TrimSpace(said); len(said) > 0 {
		err = fmt.Errorf("%w: %s", err, text.Printable(string(said)))
	}
	return fmt.Errorf("%s: %w", filepath.Base(p.Path), err)
}

func (p Program) command(ctx context.Context, args []string) (*exec.Cmd, error) {
	for _, arg := range args {
		if !p.Accepts(arg) {
			return nil, fmt.Errorf("%s cannot be passed safely to the batch file %s", text.Quote(arg), text.Quote(p.Path))
		}
	}
	cmd := exec.CommandContext(ctx, p.Path, args...)
	cmd.Dir = filepath.Dir(p.Path) // Not the checkout: Windows looks for programs in the working folder first.
	cmd.Env = append(cmd.Environ(), p.SearchPath())
	separate(cmd, p.isBatchFile())
	return cmd, nil
}

// Accepts reports whether the argument would reach the program as it is. A batch
// file, such as VS Code's launcher on Windows, gets its own through cmd.exe.
func (p Program) Accepts(arg string) bool {
	return !p.isBatchFile() || !strings.ContainsAny(arg, "%\"\r\n")
}

func (p Program) isBatchFile() bool {
	extension := strings.ToLower(filepath.Ext(p.Path))
	return extension == ".cmd" || extension == ".bat"
}
