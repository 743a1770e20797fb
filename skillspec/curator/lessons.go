package curator

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
)

// notebook is the lessons and the proposals, as they are on disk.
type notebook struct {
	content string
	lessons []lesson
	pending pending
	waiting map[string]bool
}

func (r *run) openNotebook(complain bool) (*notebook, error) {
	proposals, err := os.ReadFile(r.state(pendingFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	content, err := os.ReadFile(r.Root.Path(skillspec.LessonsFile))
	if slices.Contains(content, 0) || bytes.Contains(content, []byte("\r- date:")) {
		err = fmt.Errorf("%s is not UTF-8 text with LF or CRLF; save it as that", r.Root.Path(skillspec.LessonsFile))
	}
	if err != nil {
		return nil, err
	}
	n := &notebook{content: string(content), pending: pending(proposals), waiting: pending(proposals).keys()}
	var problems []string
	if n.lessons, problems = parseLessons(n.content); complain {
		for _, problem := range problems {
			r.Warnf("%s:%s", skillspec.LessonsFile, problem)
		}
	}
	return n, nil
}

// Lessons proposes the lessons that have recurred often enough, or with now applies them.
func (c *Curator) Lessons(ctx context.Context, threshold int, now bool) error {
	return c.do(ctx, func(r *run) error {
		n, err := r.openNotebook(true)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("there is no %s", c.Root.Path(skillspec.LessonsFile))
		} else if err != nil {
			return err
		}
		due := slices.DeleteFunc(slices.Clone(n.lessons), func(l lesson) bool {
			return l.occurrences < threshold && !(now && n.waiting[l.key()]) || !now && n.waiting[l.key()]
		})
		amendments := r.draft(due, true)
		r.countLessons(n, amendments)
		switch {
		case !now:
			r.propose(n, amendments, threshold)
			return nil
		case len(digests(amendments)) > 0:
			c.Warnf("warning: changing skills now invalidates the prompt cache of running sessions, which costs tokens")
			r.backUp(Backup{Reason: "pre-lessons", Written: digests(amendments)})
		}
		r.amend(n, amendments)
		return nil
	})
}

func (r *run) countLessons(n *notebook, amendments []amendment) {
	for _, a := range amendments {
		for _, l := range a.added {
			if !n.waiting[l.key()] && r.usage.exists {
				e := r.update(a.skill)
				e.Lessons, e.LastLesson = e.Lessons+1, r.now
			}
		}
	}
}

func (r *run) propose(n *notebook, amendments []amendment, threshold int) {
	var proposed []lesson
	for _, a := range amendments {
		when := "at the next idle tick"
		if !r.mayAmendUnasked(a.skill) {
			when = "only with --now, as it is " + string(r.exemption(a.skill))
		}
		for _, l := range a.added {
			proposed = append(proposed, l)
			r.sayf("propose for %s, to be applied %s: %s", l.skill, when, l.rule)
		}
	}
	if len(proposed) > 0 {
		r.change.write(r.state(pendingFile), []byte(n.pending.with(proposed, timestamp(r.now), threshold)))
	}
}

func (r *run) mayAmendUnasked(s *skill) bool {
	why := r.exemption(s)
	return why == NotExempt || why == Pinned
}

// deferredAmendments drafts those of the proposals that a tick may apply. A lesson that has been resolved or reworded since is none.
func (r *run) deferredAmendments() (*notebook, []amendment, error) {
	if _, err := os.Stat(r.state(pendingFile)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	n, err := r.openNotebook(false)
	if errors.Is(err, fs.ErrNotExist) { // On another branch, the lessons may be back.
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	due := slices.DeleteFunc(slices.Clone(n.lessons), func(l lesson) bool {
		s := r.skills.byName[l.skill]
		return !n.waiting[l.key()] || s == nil || !r.mayAmendUnasked(s)
	})
	return n, r.draft(due, false), nil
}

// amend writes the skills, marks their lessons, and clears what no longer waits.
func (r *run) amend(n *notebook, amendments []amendment) {
	if n == nil {
		return
	}
	var absorbed []lesson
	for _, a := range amendments {
		if absorbed = append(absorbed, a.lessons...); len(a.added) > 0 {
			r.change.edit(a.skill.read().Path, a.skill.read().Content, a.content)
		}
		for _, l := range a.added {
			r.logf("amend %s (occurrences=%d)", l.skill, l.occurrences)
			r.sayf("amend %s: %s", l.skill, l.rule)
		}
	}
	if len(absorbed) > 0 {
		r.change.edit(r.Root.Path(skillspec.LessonsFile), n.content, markAmended(n.content, absorbed))
	}
	waits := map[string]bool{}
	for _, l := range n.lessons {
		waits[l.key()] = true
	}
	for _, key := range slices.Sorted(maps.Keys(n.waiting)) {
		if !waits[key] {
			r.sayf("withdraw a proposal whose lesson was resolved or reworded: %s", strings.Replace(key, "|", ": ", 1))
		}
	}
	for _, l := range absorbed {
		delete(waits, l.key())
	}
	switch left := n.pending.only(func(key string) bool { return waits[key] }); left {
	case n.pending:
	case "":
		r.change.discard(r.state(pendingFile))
	default:
		r.change.write(r.state(pendingFile), []byte(left))
	}
}

// draft works out each skill's new text. It passes over a lesson that cannot go in, and says why if asked to.
func (r *run) draft(lessons []lesson, complain bool) []amendment {
	var amendments []amendment
	for _, l := range lessons {
		s, err := r.skills.find(l.skill)
		if err == nil && (len(amendments) == 0 || amendments[len(amendments)-1].skill != s) {
			amendments = append(amendments, newAmendment(s))
		}
		if err == nil {
			err = amendments[len(amendments)-1].absorb(l, r.now)
		}
		if err != nil && complain {
			r.Warnf("%s:%d: %s is not applied: %v", skillspec.LessonsFile, l.line, text.Quote(text.Clip(l.rule, 60)), strings.TrimSpace(err.Error()))
		}
	}
	return slices.DeleteFunc(amendments, func(a amendment) bool { return len(a.lessons) == 0 })
}
