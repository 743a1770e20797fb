// Package clipboard is the clipboard policy: a tool that copies text for the user.
package clipboard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/gustlock/gustlock/policy"
)

// Policy hears no event: the tool's description is all that the model needs.
var Policy = &policy.Policy{
	Name:    "clipboard",
	Summary: "gives the agent a tool that copies text to your clipboard, by the extension route only",
	Tools: []policy.Tool{{
		Name:        "copy_to_clipboard",
		Description: "Copies text to the user's clipboard, replacing what is there. Use it only when the user asks for something to be copied.",
		Parameters:  json.RawMessage(`{"type":"object","properties":{"text":{"type":"string","description":"The exact text to copy, up to 1 MiB."}},"required":["text"]}`),
		Run:         run,
	}},
}

const maxSize = 1 << 20

func run(ctx context.Context, env *policy.Env, arguments json.RawMessage) (string, error) {
	var args struct {
		Text string `json:"text"`
	}
	if err := json.Unmarshal(arguments, &args); err != nil || args.Text == "" {
		return "", errors.New(`nothing was copied: "text" must be a string that is not empty`)
	}
	if len(args.Text) > maxSize {
		return "", fmt.Errorf("nothing was copied: the text has %d bytes, and the limit is %d; write it to a file instead", len(args.Text), maxSize)
	}
	d := desktop{goos: runtime.GOOS, getenv: os.Getenv, terminal: terminalDevice(runtime.GOOS), distrusted: env.Distrusted()}
	return d.copy(ctx, args.Text)
}

// desktop is where the session runs.
type desktop struct {
	goos       string
	getenv     func(string) string
	terminal   string // the device of the user's terminal
	distrusted string // a checkout from which no program may be run
}

func (d desktop) isRemote() bool {
	return d.getenv("SSH_CONNECTION") != "" || d.getenv("SSH_TTY") != ""
}

// copy tries each way in turn, and words the outcome for the model.
func (d desktop) copy(ctx context.Context, text string) (string, error) {
	var failures []string
	length := utf8.RuneCountInString(text)
	for _, c := range d.copiers() {
		err := c.copy(ctx, text, d.distrusted)
		if err == nil {
			return fmt.Sprintf("Copied %d characters to the clipboard.", length), nil
		}
		failures = append(failures, err.Error())
	}
	if d.isRemote() {
		err := d.sendToTerminal(ctx, text)
		if err == nil {
			return fmt.Sprintf("Sent %d characters to the user's terminal, which copies them if it allows OSC 52. It gives no confirmation.", length), nil
		}
		failures = append(failures, err.Error())
	}
	if len(failures) == 0 {
		failures = []string{"this session has no display and is not over SSH"}
	}
	return "", fmt.Errorf("nothing was copied: %s. Show the text to the user instead", strings.Join(failures, "; "))
}
