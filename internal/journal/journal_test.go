package journal

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/testrepo"
)

func TestSizeIsBoundedAndNewestAreKept(t *testing.T) {
	home := copilot.Home(t.TempDir())
	t.Setenv("COPILOT_HOME", string(home))
	const count = 3000
	for i := range count {
		if err := Append(Entry{Rule: strconv.Itoa(i), Reason: strings.Repeat("long ", 200)}); err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range Files(home) {
		if info, err := os.Stat(file); err != nil || info.Size() > MaxSize+2000 || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", file, info, err)
		}
	}
	entries, err := Read(home)
	if err != nil || len(entries) < 400 || entries[len(entries)-1].Rule != strconv.Itoa(count-1) || entries[0].Rule != strconv.Itoa(count-len(entries)) {
		t.Errorf("got %d entries, %v", len(entries), err)
	}
}

func TestLatestStopsAreThoseOfOneProject(t *testing.T) {
	h := testrepo.New(t, t.TempDir())
	t.Setenv("COPILOT_HOME", h.Path("~/.copilot"))
	for _, entry := range []Entry{
		{Rule: "too-old", Verdict: "deny", Dir: h.App},
		{Rule: "subfolder", Verdict: "ask", Dir: h.Path("src")},
		{Rule: "removed-worktree", Verdict: "deny", Dir: h.App + ".worktrees/fix"},
		{Rule: "failure", Verdict: "pass", Dir: h.App},
		{Rule: "other-project", Verdict: "deny", Dir: h.App + "-2"},
		{Rule: "nowhere", Verdict: "ask"},
	} {
		if err := Append(entry); err != nil {
			t.Fatal(err)
		}
	}
	stops, err := LatestStops(h.App, 2)
	if err != nil || len(stops) != 2 || stops[0].Rule != "subfolder" || stops[1].Rule != "removed-worktree" {
		t.Errorf("got %+v, %v", stops, err)
	}
}
