package skillspeccli

import (
	"fmt"
	"path/filepath"
	"text/tabwriter"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
	"github.com/gustlock/gustlock/skillspec/scaffold"
)

// tell prints what was done, and passes the error on.
func (a *app) tell(outcome scaffold.Outcome, err error) error {
	printer := a.printer(findingFlags{})
	for _, path := range outcome.Written {
		fmt.Fprintln(a.Stdout, "wrote", text.Printable(printer.Path(path)))
	}
	if len(outcome.Written) == 0 && err == nil {
		fmt.Fprintln(a.Stdout, "Nothing needs to be written.")
	}
	for _, note := range outcome.Notes {
		a.Warnf("%s", note)
	}
	return err
}

type newCommand struct {
	Name        string `arg:"" help:"Lower-case letters, digits and hyphens."`
	Description string `short:"d" help:"One sentence of up to 60 characters, with a full stop."`
	Tier        string `help:"core, practical or optional."`
	Category    string `help:"Such as workflow, review, testing or debugging."`
	CreatedBy   string `placeholder:"WHO" help:"human, or agent for a skill that the curator may retire."`
	skillspec.RootFlags
}

func (*newCommand) Help() string {
	return `Fills in the dojo's template/SKILL.md, or else the one that is built in, and
updates the index.

Example:

	skillspec new cut-release --category release -d "Use when a version is to be published."`
}

func (c *newCommand) Run(a *app) error {
	root, err := c.Open()
	if err != nil {
		return command.Misuse(err)
	}
	return a.tell(scaffold.New(root, scaffold.Draft{Name: c.Name, Description: c.Description, Tier: c.Tier, Category: c.Category, CreatedBy: c.CreatedBy}))
}

type initCommand struct{ skillspec.RootFlags }

func (*initCommand) Help() string {
	return `Adds whatever is missing of skills/, tasks/, template/, .dojo/ and skills.md, and
links .github/skills to skills/ so that Copilot loads it. It overwrites nothing.

Examples:

	skillspec init
	skillspec init --profile work`
}

func (c *initCommand) Run(a *app) error {
	root, err := c.Locate()
	if err != nil {
		return command.Misuse(err)
	}
	return a.tell(scaffold.Init(root))
}

type addCommand struct {
	Names []string `arg:"" optional:"" name:"name" help:"The skills to install. Without any, they are listed."`
	User  bool     `xor:"root" help:"Install them for all your projects, in ~/.copilot/skills."`
	skillspec.RootFlags
}

func (*addCommand) Help() string {
	return `In a dojo they go to skills/ or optional-skills/, by their tier, and elsewhere to
.github/skills. It overwrites nothing.

Examples:

	skillspec add
	skillspec add debugging code-review
	skillspec add --user worktrees`
}

func (c *addCommand) Run(a *app) error {
	if len(c.Names) == 0 {
		table := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
		for _, offer := range scaffold.Offers() {
			fmt.Fprintf(table, "%s\t%s\t%s\n", offer.Name, offer.Tier, offer.Description)
		}
		return table.Flush()
	}
	if c.User {
		home, err := copilot.FindHome()
		if err != nil {
			return err
		}
		return a.tell(scaffold.AddTo(filepath.ToSlash(home.Path("skills")), c.Names))
	}
	root, err := c.Open()
	if err != nil {
		return command.Misuse(err)
	}
	return a.tell(scaffold.Add(root, c.Names))
}
