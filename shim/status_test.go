package shim

import (
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/journal"
)

func TestAStopIsOneShortLine(t *testing.T) {
	for want, stop := range map[string]journal.Entry{
		"denied  create conf.py  [r]":     {Verdict: "deny", Call: "create /app/conf.py"},
		"asked   $ cat <<E a E  [r]":      {Verdict: "ask", Call: "$ cat <<E\na\nE"},
		"held    Run the tests now.  [r]": {Verdict: "deny", Reason: "Run the tests now."},
		"…  [r]":                          {Verdict: "deny", Call: "$ echo \x1b[2J" + strings.Repeat("long ", 99)},
	} {
		stop.Rule = "r"
		if got := describeStop(stop, "/app"); !strings.HasSuffix(got, want) || len(got) > 100 || strings.ContainsAny(got, "\n\x1b") {
			t.Errorf("got %q, want it to end with %q", got, want)
		}
	}
}
