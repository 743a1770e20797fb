package crew

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/gustlock/gustlock/internal/config"
	"github.com/gustlock/gustlock/internal/fspath"
)

var defaults = config.Crew{Parallel: 8, Budget: 500, Timeout: time.Hour}

// Settings are the user's and, if its folder is trusted, the repository's.
type Settings struct {
	config.Crew
	Trusted bool
}

// Settings fails on any mistake in the config, which might hide a limit.
func (c *Crew) Settings() (Settings, error) {
	env := Guards().Env(c.Repo.Root)
	if len(env.Problems) > 0 {
		return Settings{Crew: defaults}, fmt.Errorf("%s", env.Problems[0])
	}
	return Settings{defaults.Under(env.Crew), env.Trusted()}, nil
}

// worktreeOf puts a task's where Copilot's /worktree puts its own. Under .git, many tools would not see its files.
func (c *Crew) worktreeOf(id string, settings Settings) string {
	main := fspath.Real(c.Repo.Main())
	folder := main + ".worktrees"
	if settings.Worktrees != "" {
		folder = fspath.Resolve(main, settings.Worktrees) + "/" + filepath.Base(main) + ".worktrees"
	}
	return fspath.Real(folder) + "/crew-" + id
}
