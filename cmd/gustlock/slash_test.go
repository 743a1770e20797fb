package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

// timesShown counts a text in the lines that extensions have put on the user's screen.
func timesShown(t *testing.T, h *testrepo.Home, eventType, text string) int {
	t.Helper()
	logs, _ := filepath.Glob(h.Path("~/.copilot/session-state/*/events.jsonl"))
	count := 0
	for _, log := range logs {
		events, err := os.ReadFile(log)
		if err != nil {
			t.Fatal(err)
		}
		for event := range strings.Lines(string(events)) {
			if strings.Contains(event, `"type":"`+eventType+`"`) {
				count += strings.Count(event, text)
			}
		}
	}
	return count
}

func TestSlashCommandShowsWhatIsOnAndWhatWasStopped(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	routes["extension"](t, h)
	trust(h, h.App)
	_, screen := copilottest.Session{Home: h}.Interactive(t, copilottest.Bash("git reset --hard"))
	screen.Await("? help")
	screen.Enter("go")
	screen.Await(copilottest.Done)
	screen.Enter("/gustlock")
	screen.Await("On: security-shield, checkout-guard, architecture-enforcer")
	screen.Await("Off: test-enforcer, open-in-editor")
	screen.Await("This folder is trusted.")
	screen.Await("denied $ git reset --hard [git-discard]")

	screen.Enter("/worktree fix")
	screen.Await("Created worktree")
	h.Write("../"+filepath.Base(h.App)+".worktrees/fix/.github/gustlock.yaml", "policies: {test-enforcer: on}")
	screen.Enter("/gustlock")
	screen.Await("On: security-shield, checkout-guard, test-enforcer")
}

func TestSingleExtensionsSpeakOnceForAll(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	gustlock(t, h, "install", "--extension", "security-shield", "checkout-guard")
	h.Write("~/.copilot/gustlock/config.yaml", "rules: {git-discrd: ask}")
	trust(h, h.App)
	_, screen := copilottest.Session{Home: h}.Interactive(t, copilottest.Step{Reply: "first turn over"})
	screen.Await("? help")
	screen.Enter("go")
	screen.Await("first turn over")
	screen.Enter("/gustlock")
	screen.Await("On: security-shield, checkout-guard")
	screen.Await("In no running extension: architecture-enforcer, lint-on-edit")
	screen.Await("A config with a mistake can only tighten.")
	screen.Await("Nothing has been stopped in this project.")
	screen.Enter("go on") // A second answer would have come by the end of this turn.
	screen.Await(copilottest.Done)
	if answers, warnings := timesShown(t, h, "session.info", "On: "), timesShown(t, h, "session.warning", "git-discrd"); answers != 1 || warnings != 1 {
		t.Errorf("got %d answers and %d warnings of the mistake, want one of each", answers, warnings)
	}
}
