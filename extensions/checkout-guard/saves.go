package checkoutguard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/text"
)

const (
	savedRefs = "refs/gustlock/saved/"
	savedAge  = 14 * 24 * time.Hour
	maxSaved  = 50

	readOnlyAgents text.Words = "explore code-review research security-review"
)

// save is a copy of the tracked changes, made before a subagent started.
type save struct {
	Call       string `json:"call"`
	Root       string `json:"root"`
	Ref        string `json:"ref"`
	Base       string `json:"base"` // HEAD, or else the empty tree
	Background bool   `json:"background,omitempty"`
	Due        bool   `json:"due,omitempty"` // a subagent has stopped since
}

func (g *guard) delegationKey() string {
	if g.e.Delegation == nil {
		return ""
	}
	return state.Key(g.e.Delegation.AgentType + " " + g.e.Delegation.Prompt)
}

func (g *guard) saveWork() {
	if g.e.Delegation == nil || readOnlyAgents.Has(g.e.Delegation.AgentType) {
		return
	}
	for _, repo := range withSubmodules(g.env.Repo) {
		co := g.Checkout(repo)
		changes := co.Changes(git.Tracked, co.Root)
		if len(changes) == 0 {
			continue
		}
		saved := save{Call: g.delegationKey(), Root: co.Root, Ref: fmt.Sprint(savedRefs, time.Now().UnixMicro()), Base: co.Head(), Background: g.e.Delegation.Background}
		if saved.Base == "" {
			saved.Base = co.Ask("hash-object", "-t", "tree", "--stdin")
		}
		if err := co.SaveTracked(g.ctx, changes, co.Head(), saved.Ref, "Uncommitted changes before a subagent"); err != nil {
			g.Answered(fmt.Errorf("the uncommitted changes could not be saved before the subagent starts: %w", err))
			return
		}
		g.remember(func(s *session) { s.Saves = append(s.Saves[max(len(s.Saves)-maxSaved, 0):], saved) })
	}
	g.pruneSaves(true)
}

// pruneSaves starts git only if there may be a ref.
func (g *guard) pruneSaves(justSaved bool) {
	for _, repo := range withSubmodules(g.env.Repo) {
		packed, _ := smallfile.Read(repo.CommonDir + "/packed-refs") // Of a huge one, they go with the next save.
		if !justSaved && !fspath.Exists(repo.CommonDir+"/"+savedRefs) && !strings.Contains(packed, savedRefs) {
			continue
		}
		list, err := repo.Query(g.ctx, "for-each-ref", "--sort=-refname", "--format=%(refname)", savedRefs)
		var old []string
		for i, ref := range strings.Fields(list) {
			if made, _ := strconv.ParseInt(strings.TrimPrefix(ref, savedRefs), 10, 64); i >= maxSaved || time.Since(time.UnixMicro(made)) > savedAge {
				old = append(old, ref)
			}
		}
		_ = g.lapsed(err) || g.lapsed(repo.DeleteRefs(g.ctx, old))
	}
}

func (g *guard) noteSubagentStop() {
	if slices.ContainsFunc(g.session.Saves, func(s save) bool { return s.Background }) {
		g.remember(func(s *session) {
			for i := range s.Saves {
				s.Saves[i].Due = s.Saves[i].Background
			}
		})
	}
}

// checkSavedWork runs when the subagent's call ends, or for one in the
// background, at the end of the next call after it has stopped.
func (g *guard) checkSavedWork() {
	isDue := func(s save) bool { return s.Due && g.e.Agent == "" || !s.Background && s.Call == g.delegationKey() }
	if !slices.ContainsFunc(g.session.Saves, isDue) {
		return
	}
	var due []save
	g.remember(func(s *session) {
		due = slices.DeleteFunc(slices.Clone(s.Saves), func(s save) bool { return !isDue(s) })
		s.Saves = slices.DeleteFunc(s.Saves, isDue)
	})
	told := map[string]bool{}
	for _, saved := range slices.Backward(due) {
		repo := git.Open(saved.Root)
		if repo == nil || told[saved.Root] {
			continue
		}
		undone, overwritten := g.goneSince(g.Checkout(repo), saved)
		if told[saved.Root] = len(undone)+len(overwritten) > 0; len(undone) > 0 {
			g.report(workGone, "Uncommitted changes to %s are gone since the subagent started. Unless that was meant, get them back with %s.",
				g.list(undone), g.gitCommandOn(repo.Root, undone, "restore", "--source="+saved.Ref))
		}
		if len(overwritten) > 0 {
			g.report(workGone, "Uncommitted changes to %s are gone since the subagent started, and there are newer ones that a restore would undo. Unless that was meant, put back by hand what %s shows.",
				g.list(overwritten), g.gitCommand(repo.Root, "diff", saved.Base, saved.Ref))
		}
	}
}
