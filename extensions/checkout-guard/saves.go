package checkoutguard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/gitcall"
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
	Head       string `json:"head"`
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
		if len(co.Changes(git.Tracked, co.Root)) == 0 {
			continue
		}
		saved := save{Call: g.delegationKey(), Root: co.Root, Ref: fmt.Sprint(savedRefs, time.Now().UnixMicro()), Head: co.Head(), Background: g.e.Delegation.Background}
		if err := co.SaveTracked(g.ctx, saved.Head, saved.Ref, "Uncommitted changes before a subagent"); err != nil {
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
		if gone := goneSince(g.Checkout(repo), saved); len(gone) > 0 {
			told[saved.Root] = true
			shown := make([]string, len(gone))
			for i, abs := range gone {
				shown[i] = g.name(abs)
			}
			if len(gone) > maxOffered {
				gone = []string{repo.Root}
			}
			g.report(workGone, "Uncommitted changes to %s are gone since the subagent started. Unless that was meant, get them back with %s.",
				text.ListUpTo(shown, 10), g.gitCommand(repo.Root, append([]string{"restore", "--source=" + saved.Ref, "--"}, gone...)...))
		}
	}
}

// goneSince returns the files that have kept nothing of the saved changes.
func goneSince(co *gitcall.Checkout, saved save) []string {
	base := saved.Head
	if base == "" {
		base = co.Ask("hash-object", "-t", "tree", "--stdin")
	}
	added := map[string]string{}
	for _, diff := range co.Diffs(base + ".." + saved.Ref) {
		added[diff.Path] = diff.Added
	}
	changedIn := func(revisions ...string) []string {
		return co.Names(co.Root, slices.Concat([]string{"diff", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules", "-z"}, revisions, []string{"--"})...)
	}
	stillChanged, changedSince := changedIn(base), changedIn(saved.Ref)
	var gone []string
	for _, name := range changedIn(base, saved.Ref) {
		abs := co.Root + "/" + name
		if !slices.Contains(changedSince, name) || slices.Contains(stillChanged, name) && keepsAny(abs, added[abs]) {
			continue
		}
		if added[abs] != "" && keepsAny(abs, added[abs]) && co.Ask("ls-files", "--", co.Literal(abs)) == "" {
			continue // It was only unstaged.
		}
		gone = append(gone, abs)
	}
	return gone
}

// keepsAny reports whether the file still has one of the lines that say anything.
func keepsAny(abs, lines string) bool {
	content, telling := smallfile.Text(abs), false
	for line := range strings.Lines(lines) {
		if line = strings.TrimSpace(line); len(line) > 3 {
			if strings.Contains(content, line) {
				return true
			}
			telling = true
		}
	}
	return !telling && fspath.Exists(abs)
}
