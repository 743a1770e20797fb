package shield

import (
	"slices"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
)

// past adds the copies that a script has made to what its git commands have done.
type past struct {
	*gitcall.Past
	copied []string // paths
}

func (j *judge) past(co *gitcall.Checkout) past {
	p := past{Past: co.Before(j.current)}
	if j.current == nil {
		return p
	}
	for _, c := range j.current.Past() {
		switch {
		case c.Name == "mv" || c.Name == "cp":
			p.copied = append(p.copied, j.keptElsewhere(c)...)
		case (c.Name == shell.WriteFile || c.Name == "tee") && len(c.Args) > 0 && c.Args[0] != "/dev/null":
			if diff := c.Origin(c.Stdin, isPlainDiff); diff != nil && j.Call(diff).Checkout == co {
				p.Saved = append(p.Saved, []gitcall.Selection{diffedBy(j.Call(diff))})
			}
		}
	}
	return p
}

func diffedBy(diff gitcall.Call) gitcall.Selection {
	if diff.Operand(0) == "HEAD" {
		return gitcall.Selection{Dir: diff.Dir, Pathspecs: diff.From(1), Picks: anyChange}
	}
	return gitcall.Selection{Dir: diff.Dir, Pathspecs: diff.Operands, Picks: git.Change.Unstaged}
}

// keptElsewhere returns what cp or mv takes to a place that outlasts the command being judged.
func (j *judge) keptElsewhere(c *shell.Command) []string {
	operands := shell.ParseArgs(c.Args, "").Operands
	if len(operands) < 2 || hasOption(c.Args, "-t|--target-directory") {
		return nil
	}
	if to := c.Path(operands[len(operands)-1]); to.Abs == "" || to.Abs == "/dev/null" || j.isAboutToLose(to.Abs) {
		return nil
	}
	var kept []string
	for _, source := range operands[:len(operands)-1] {
		if p := c.Path(source); !p.Below && p.Host == nil {
			kept = append(kept, p.Abs)
		}
	}
	return kept
}

// isAboutToLose reports whether the command being judged deletes the path.
func (j *judge) isAboutToLose(abs string) bool {
	return slices.ContainsFunc(j.effects(j.current), func(e effect) bool {
		return e.action == deletes && (e.takes(abs, false) || fspath.Within(e.Abs, abs))
	})
}

func (p past) hasSaved(co *gitcall.Checkout, change git.Change) bool {
	return slices.ContainsFunc(p.copied, func(copied string) bool { return fspath.Within(change.Path, copied) }) ||
		slices.ContainsFunc(p.Saved, func(list []gitcall.Selection) bool { return co.Selects(list, change) })
}
