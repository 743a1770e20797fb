package historycli

import (
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/text"
)

type outputFlags struct {
	JSON  bool   `help:"Print JSON."`
	Color string `enum:"auto,always,never" default:"auto" help:"When to use colour: auto, always or never."`
}

func when(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// shortID is enough of a UUID to name its session.
func shortID(id string) string {
	if len(id) == 36 && id[8] == '-' {
		id = id[:8]
	}
	return text.Printable(id)
}

func where(p history.Place) string {
	name := "(unknown)"
	if p.Project != "" {
		name = path.Base(p.Project)
	}
	if p.Branch != "" {
		name += "@" + p.Branch
	}
	return text.Printable(name)
}

func who(m history.Message) string {
	name := text.Printable(m.Subagent)
	switch {
	case m.Thread == "":
		return string(m.Speaker)
	case m.Speaker == history.Subagent:
		return strings.TrimSpace("subagent " + name)
	}
	return strings.TrimSpace(string(m.Speaker) + " to subagent " + name)
}

func styleOf(speaker history.Speaker) command.Style {
	switch speaker {
	case history.Human:
		return command.Green
	case history.Agent:
		return command.Blue
	case history.Subagent:
		return command.Purple
	default:
		return command.Dim
	}
}

// grouped writes 1,234,567.
func grouped(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', 2, 64) }

// facts is the head of a session, as names and values.
func facts(d history.Details) [][2]string {
	u := d.Usage
	list := [][2]string{
		{"Session", d.ID}, {"Folder", d.Dir}, {"Branch", d.Branch},
		{"Time", when(d.Started) + " to " + when(d.Ended)}, {"Models", strings.Join(d.Models, ", ")},
	}
	if u != (history.Usage{}) {
		list = append(list,
			[2]string{"Tokens", grouped(u.InputTokens) + " in, " + grouped(u.OutputTokens) + " out"},
			[2]string{"Cost", decimal(u.Credits()) + " AI credits, " + decimal(u.PremiumRequests) + " premium requests"})
	}
	if d.Damaged > 0 {
		list = append(list, [2]string{"Damage", text.Count(d.Damaged, "place") + " in its log could not be read"})
	}
	known := list[:0]
	for _, fact := range list {
		if fact[1] != "" {
			known = append(known, [2]string{fact[0], text.Printable(fact[1])})
		}
	}
	return known
}
