package historycli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/command"
)

// progressBar appears in a terminal once a catch-up has become noticeable.
type progressBar struct {
	terminal io.Writer // nil if there is none
	next     time.Time
	width    int
}

func newProgressBar(stream io.Writer) *progressBar {
	if !command.IsTerminal(stream) {
		stream = nil
	}
	return &progressBar{terminal: stream, next: time.Now().Add(300 * time.Millisecond)}
}

func (b *progressBar) show(done, total int64) {
	if b.terminal == nil || time.Now().Before(b.next) {
		return
	}
	b.next = time.Now().Add(100 * time.Millisecond)
	line := "Waiting for another process, which is reading Copilot's logs"
	if total > 0 {
		const cells = 30
		line = fmt.Sprintf("Reading Copilot's logs [%-*s] %3d%% of %d MB", cells, strings.Repeat("=", int(done*cells/total)), done*100/total, (total+1<<20-1)>>20)
	}
	b.width = max(b.width, len(line))
	fmt.Fprintf(b.terminal, "\r%-*s", b.width, line)
}

func (b *progressBar) clear() {
	if b.width > 0 {
		fmt.Fprintf(b.terminal, "\r%*s\r", b.width, "")
	}
}
