package skillspeccli

import (
	"io"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/skillspec"
	"github.com/gustlock/gustlock/skillspec/scaffold"
)

type indexCommand struct {
	skillspec.RootFlags
	Check  bool `xor:"mode" help:"Write nothing, and fail if anything is out of date."`
	Stdout bool `xor:"mode" help:"Print the index, and write nothing."`
}

func (*indexCommand) Help() string {
	return `Rewrites the count, the categories and the entries of skills.md, and keeps its
prose. In a dojo it also writes .dojo/bundled-manifest.txt.

Examples:

	skillspec index
	skillspec index --check`
}

func (c *indexCommand) Run(a *app) error {
	root, err := c.Open()
	if err != nil {
		return command.Misuse(err)
	}
	skills := root.Load(nil)
	for _, skill := range skills.Skills {
		if !skill.IsParsed() {
			a.Warnf("%s cannot be parsed, so it stays as bundled or not as it was; see skillspec verify spec", root.Rel(skill.Path))
		}
	}
	for _, problem := range skills.Problems {
		a.Warnf("%s: %s", root.Rel(problem.Path), problem.Findings[0].Message)
	}
	switch {
	case c.Stdout:
		index, err := skills.Index()
		if err == nil {
			_, err = io.WriteString(a.Stdout, index.New)
		}
		return err
	case c.Check:
		files, err := skills.Generate()
		var stale error
		for _, file := range files {
			if !file.IsCurrent() {
				a.Warnf("%s is out of date; run skillspec index", root.Rel(file.Path))
				stale = command.ErrReported
			}
		}
		if err != nil {
			return err
		}
		return stale
	}
	changed, err := skills.UpdateIndex()
	return a.tell(scaffold.Outcome{Written: changed}, err)
}
