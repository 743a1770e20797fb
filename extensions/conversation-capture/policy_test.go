package conversationcapture

import (
	"testing"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/policy"
)

func TestWhatIsKeptOut(t *testing.T) {
	const user, repo, off = "~/.copilot/gustlock/config.yaml", ".github/gustlock.yaml", "policies: {conversation-capture: off}"
	for _, test := range []struct{ file, config, variable, want string }{
		{user, "", "", "captured"},
		{user, "", "0", "captured"},
		{user, "", "1", "kept out"},
		{user, off, "", "paused"},
		{user, off, "1", "kept out"},
		{repo, off, "", "paused"},
		{user, `history: {exclude: ["~/app/"]}`, "", "kept out"},
		{user, `history: {exclude: "**/dev"}`, "", "kept out"},
		{user, `history: {exclude: ["~/ap", "**/de"]}`, "", "captured"},
		{repo, `history: {exclude: ["."]}`, "", "kept out"},
		{user, `history: {exclude: ["app/**"]}`, "", "paused"},
		{repo, `history: {exclude: ["$HOME/app"]}`, "", "paused"},
		{user, `histroy: {exclude: ["~/app"]}`, "", "paused"},
		{user, `rules: {nonsense: ask}`, "", "captured"},
	} {
		t.Run(test.config, func(t *testing.T) {
			h := testrepo.Empty(t, t.TempDir()).Enter(t)
			h.Write(test.file, test.config)
			t.Setenv(capture.DisableVariable, test.variable)
			set := policy.NewSet(Policy)
			set.Run(t.Context(), &policy.Event{Kind: policy.SessionStart, Session: "s", Dir: h.Path("src")})
			got := "captured"
			if env := set.Env(h.App); capture.IsKeptOut(copilot.Home(h.Path("~/.copilot")), "s") {
				got = "kept out"
			} else if !env.Enabled(Policy) || env.UnrecordedInDoubt != "" {
				got = "paused"
			}
			if got != test.want {
				t.Errorf("with the variable %q it is %s, want %s", test.variable, got, test.want)
			}
		})
	}
}
