package clipboard

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/gustlock/gustlock/internal/detach"
)

// patience lets a second program be tried within the deadline of a tool call.
const patience = 4 * time.Second

// copier is a program that puts its standard input on the clipboard.
type copier struct {
	name  string
	args  []string
	env   []string
	utf16 bool
}

// setClipboard reads the bytes itself: PowerShell would decode them by the console's code page.
const setClipboard = "Set-Clipboard -Value ([IO.StreamReader]::new([Console]::OpenStandardInput()).ReadToEnd())"

// copiers lists the programs that reach the user's clipboard, the best first.
// Over SSH only a forwarded X display does; the others would fill the server's.
func (d desktop) copiers() []copier {
	var list []copier
	isLocal, display := !d.isRemote(), d.getenv("DISPLAY")
	if isLocal && d.goos == "darwin" {
		return []copier{{name: "pbcopy", env: []string{"LC_ALL=en_US.UTF-8"}}} // It decodes by the locale.
	}
	if isLocal && (d.goos == "windows" || d.getenv("WSL_DISTRO_NAME") != "") {
		list = append(list,
			copier{name: "powershell.exe", args: []string{"-NoProfile", "-NonInteractive", "-Command", setClipboard}},
			copier{name: "clip.exe", utf16: true}) // Second, since it copies the byte-order mark too.
	}
	if isLocal && d.getenv("WAYLAND_DISPLAY") != "" {
		list = append(list, copier{name: "wl-copy", args: []string{"--type", "text/plain;charset=utf-8"}})
	}
	if display != "" && (isLocal || !strings.HasPrefix(display, ":")) {
		list = append(list,
			copier{name: "xclip", args: []string{"-selection", "clipboard"}},
			copier{name: "xsel", args: []string{"--clipboard", "--input"}})
	}
	return list
}

func (c copier) copy(ctx context.Context, text, distrusted string) error {
	program, err := detach.Find(c.name, distrusted)
	if err != nil {
		return err
	}
	input := []byte(text)
	if c.utf16 {
		input = nil
		for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
			input = binary.LittleEndian.AppendUint16(input, unit)
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("no answer within %v", patience))
	defer cancel()
	return program.Feed(ctx, input, c.env, c.args...)
}
