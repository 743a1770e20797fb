package clipboard

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"os"
)

// maxTerminalSize keeps the sequence under 100,000 bytes, beyond which some terminals drop it in silence.
const maxTerminalSize = 74_000

// terminalDevice names the controlling terminal. Standard output will not do: it carries JSON-RPC.
func terminalDevice(goos string) string {
	if goos == "windows" {
		return "CONOUT$"
	}
	return "/dev/tty"
}

// sendToTerminal asks the user's terminal to copy the text, by OSC 52.
func (d desktop) sendToTerminal(ctx context.Context, text string) error {
	if len(text) > maxTerminalSize {
		return fmt.Errorf("the text has %d bytes, and the limit over SSH is %d", len(text), maxTerminalSize)
	}
	// By default tmux drops a program's OSC 52, but from 3.2 on it sends its own when asked.
	tmux := copier{name: "tmux", args: []string{"load-buffer", "-w", "-"}}
	if d.getenv("TMUX") != "" && tmux.copy(ctx, text, d.distrusted) == nil {
		return nil
	}
	terminal, err := os.OpenFile(d.terminal, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("there is no terminal to copy through: %w", err)
	}
	// One write, so that Copilot's drawing does not land inside the sequence.
	_, err = terminal.WriteString("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(text)) + "\a")
	return cmp.Or(err, terminal.Close())
}
