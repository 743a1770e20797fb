package crew

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"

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
	settings := Settings{defaults.Under(env.Crew), env.Trusted()}
	if folder := c.worktreeOf("", settings); fspath.Within(folder, fspath.Real(c.Repo.Main())) {
		if ignored, _ := c.Repo.Ignored(context.Background(), []string{strings.TrimPrefix(folder, fspath.Real(c.Repo.Main())+"/")}); len(ignored) == 0 {
			return settings, fmt.Errorf("the setting worktrees: %s is in the checkout, and git does not ignore it", text.Quote(settings.Worktrees))
		}
	}
	return settings, nil
}

// UnheededFile is the repository's config if it has settings for crew that do not count, and otherwise "".
func (c *Crew) UnheededFile() string {
	path := config.RepoFile(c.Repo.Root)
	if file := config.Parse(path, []byte(smallfile.Text(path)), config.Names{}); reflect.ValueOf(file.Crew).IsZero() || copilot.Trusted(c.Repo.Root) {
		return ""
	}
	return path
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
