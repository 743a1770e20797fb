package command

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Streams is a process's input and outputs.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Standard returns the real streams.
func Standard() Streams { return Streams{os.Stdin, os.Stdout, os.Stderr} }

// IsTerminal reports whether a person is at the other end of the stream.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Confirmer returns a function that asks a question, or nil unless a person is typing.
func (s Streams) Confirmer() func(string) bool {
	if !IsTerminal(s.Stdin) {
		return nil
	}
	answers := bufio.NewScanner(s.Stdin)
	return func(question string) bool {
		fmt.Fprintf(s.Stdout, "%s [y/N] ", question)
		return answers.Scan() && strings.HasPrefix(strings.ToLower(strings.TrimSpace(answers.Text())), "y")
	}
}

// PrintJSON writes value to standard output, indented.
func (s Streams) PrintJSON(value any) error { return WriteJSON(s.Stdout, value, "  ") }

// WriteJSON writes value and a line break, with nothing in it that a terminal would act on.
func WriteJSON(w io.Writer, value any, indent string) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	encoded := buffer.String()
	for { // encoding/json escapes only the controls below the space.
		at := strings.IndexFunc(encoded, func(r rune) bool { return r > '~' && unicode.IsControl(r) })
		if at < 0 {
			break
		}
		control, size := utf8.DecodeRuneInString(encoded[at:])
		fmt.Fprintf(w, `%s\u%04x`, encoded[:at], control)
		encoded = encoded[at+size:]
	}
	_, err := io.WriteString(w, encoded)
	return err
}

// Style is a look for text in a terminal.
type Style string

// The styles.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "1;31"
	Green  Style = "1;32"
	Yellow Style = "1;33"
	Blue   Style = "1;34"
	Purple Style = "1;35"
	Cyan   Style = "36"
)

// Paint styles text, or leaves it as it is.
type Paint func(Style, string) string

// Painter follows a --color flag of "always", "never" or "auto", and NO_COLOR.
func (s Streams) Painter(when string) Paint {
	if when == "never" || when != "always" && (!IsTerminal(s.Stdout) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb") {
		return func(_ Style, text string) string { return text }
	}
	return func(style Style, text string) string { return "\x1b[" + string(style) + "m" + text + "\x1b[0m" }
}
