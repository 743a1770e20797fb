package config

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/gustlock/gustlock/internal/text"
)

// Crew is the settings of background tasks. Zero is not set.
type Crew struct {
	Allow     []string // commands that workers may run
	Parallel  int
	Budget    float64 // AI credits for each task
	Timeout   time.Duration
	Worktrees string // the folder that holds them
}

// Under returns c with the settings of a file that wins over it.
func (c Crew) Under(top Crew) Crew {
	return Crew{
		append(c.Allow, top.Allow...), cmp.Or(top.Parallel, c.Parallel), cmp.Or(top.Budget, c.Budget),
		cmp.Or(top.Timeout, c.Timeout), cmp.Or(top.Worktrees, c.Worktrees),
	}
}

// ParseBudget reads a number of AI credits.
func ParseBudget(value string) (float64, error) {
	credits, err := strconv.ParseFloat(value, 64)
	if err != nil || !(credits > 0) || math.IsInf(credits, 0) {
		return 0, fmt.Errorf("the budget %s is not a number of AI credits above 0", text.Quote(value))
	}
	return credits, nil
}

// ParseTimeout reads how long a task may work.
func ParseTimeout(value string) (time.Duration, error) {
	limit, err := time.ParseDuration(value)
	if err != nil || limit <= 0 {
		return 0, fmt.Errorf("the timeout %s is not a time such as 90s, 30m or 2h", text.Quote(value))
	}
	return limit, nil
}

func (f *File) parseCrew(section *yaml.Node) {
	for key, value := range f.entries(section, "setting of crew", []string{"allow", "parallel", "budget", "timeout", "worktrees"}) {
		var err error
		switch key {
		case "allow":
			for _, item := range f.items(value) {
				if command := strings.TrimSpace(item.Value); item.Kind != yaml.ScalarNode || isEmpty(item) || command == "" {
					f.problemAt(item, `expected the start of a command, such as "go test"`)
				} else {
					f.Crew.Allow = append(f.Crew.Allow, command)
				}
			}
		case "parallel":
			if f.Crew.Parallel, _ = strconv.Atoi(value.Value); f.Crew.Parallel < 1 {
				f.problemAt(value, "expected how many tasks may run at once, 1 or more")
			}
		case "budget":
			f.Crew.Budget, err = ParseBudget(value.Value)
		case "timeout":
			f.Crew.Timeout, err = ParseTimeout(value.Value)
		case "worktrees":
			if f.Crew.Worktrees = value.Value; value.Value == "" || isEmpty(value) {
				f.problemAt(value, `expected a folder, such as "~/worktrees"`)
			}
		}
		if err != nil {
			f.problemAt(value, "%v", err)
		}
	}
}
