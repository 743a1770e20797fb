package shield

import (
	"slices"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// move is a rename earlier in the script: deleting its target deletes its source.
type move struct {
	from effect
	to   string
}

// checkEdit judges an edit tool's change like the command that would do the same.
func (j *judge) checkEdit(write policy.Write) {
	list := []effect{{Path: shell.Path{Abs: fspath.Real(write.Target())}, action: modifies, text: write.Added, removed: write.Removed}}
	source := shell.Path{Abs: fspath.Resolver(nil).RealParent(write.Path)}
	switch {
	case write.Op == policy.Delete:
		list = []effect{{Path: source, action: deletes}}
	case write.Op == policy.Create:
		list[0].action = overwrites
	case write.MoveTo != "":
		list[0].action = overwrites
		list = append(list, effect{Path: source, action: movesAway, to: list[0].Abs})
	}
	j.checkEffects(list)
}

// checkEffects judges the effects of one command or edit.
func (j *judge) checkEffects(list []effect) {
	var inside []effect
	var vital, elsewhere []string
	var host *shell.Host
	for _, e := range j.withMoved(list) {
		// Where one of these speaks, the advice to set the path aside would not pass.
		spoken := j.checkProtected(e) && j.env.Verdict(protectedPath) == policy.Deny
		spoken = j.checkSelf(e) && j.env.Verdict(guardSettings) >= j.env.Verdict(deleteOutside) && j.zoneOf(e.Path) == outside || spoken
		j.checkSecretWritten(e)
		switch zone := j.zoneOf(e.Path); {
		case j.checkDeviceWrite(e):
		case e.action == modifies:
			j.checkPermissions(e)
			j.checkGitData(e)
		case e.Fresh || e.Search != nil && e.Search.OnlyEmpty:
		case j.takesVital(e, zone):
			vital, host = append(vital, e.Abs), e.Host
		case j.checkProject(e), j.checkGitData(e), zone == scratch, spoken:
		case e.action == movesAway && !j.isScratch(e.to):
		case zone == inProject:
			if e.action != movesAway {
				inside = append(inside, e)
			}
		case e.action == overwrites:
			j.checkOverwrite(e)
		case j.mattersOutside(e):
			elsewhere, host = append(elsewhere, e.Abs), e.Host
		}
	}
	if len(vital) > 0 {
		j.report(deleteSystem, "This would delete %s%s%s, which cannot be undone. Name only what you made yourself; %s shows what is there.",
			j.list(vital), onHost(host), unsetNote(j.current), shell.Suggest("ls", "-la", vital[0]))
	} else if len(elsewhere) > 0 {
		j.report(deleteOutside, "This would delete from outside the project, where git has no copy: %s%s%s. Leave that to the user, or set it aside with %s.",
			j.list(elsewhere), onHost(host), unsetNote(j.current), shell.Suggest("mv", "-n", elsewhere[0], elsewhere[0]+".old"))
	}
	j.checkWork(inside, deleteWork)
}

func (j *judge) withMoved(list []effect) []effect {
	for _, e := range slices.Clone(list) {
		if e.action == movesAway && e.to != "" && len(j.moves) < maxFindings {
			j.moves = append(j.moves, move{e, e.to})
		}
		for _, m := range j.moves {
			if e.action == deletes && (e.takes(m.to, false) || e.recursive && e.Abs == m.to+"/*") {
				m.from.action = deletes
				list = append(list, m.from)
			}
		}
	}
	return list
}

func (j *judge) isScratch(abs string) bool {
	return abs != "" && j.zoneOf(shell.Path{Abs: abs}) == scratch
}

func (j *judge) takesVital(e effect, z zone) bool {
	if e.action == overwrites && e.Search == nil || e.Host != nil && e.Host.Throwaway {
		return false
	}
	if e.Host == nil && j.where().home != "" && fspath.Within(j.where().home, e.Abs) && e.takesAll(j.where().home) {
		return true
	}
	return z == outside && j.isVital(e.Path) && e.takesAll(e.Abs)
}

func (j *judge) checkProject(e effect) (reported bool) {
	project := j.where().project
	if e.Host != nil || !e.recursive || len(e.spares) > 0 || project == "" || !e.takes(project, true) {
		return false
	}
	if e.action == movesAway && !j.isScratch(e.to) {
		return false
	}
	j.report(deleteProject, "This would delete the project itself, %s%s, with whatever is not pushed. For a clean tree use %s, which keeps a copy.",
		text.Quote(project), unsetNote(j.current), shell.Suggest("git", "stash", "push"))
	return true
}
