package curator

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/markdown"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/skillspec"
)

const absorbedHeading = "Lessons Absorbed"

// amendment is the new text of one skill.
type amendment struct {
	skill   *skill
	content string
	lessons []lesson                 // that it holds
	added   []lesson                 // those that it did not hold before
	broken  func() []*report.Finding // the errors that it had before
}

func newAmendment(s *skill) amendment {
	return amendment{skill: s, content: s.read().Content, broken: sync.OnceValue(func() []*report.Finding { return faults(s, s.read().Content) })}
}

// digests is what a backup notes, so that a rollback can tell the curator's edit from a person's.
func digests(amendments []amendment) map[string]string {
	all := map[string]string{}
	for _, a := range amendments {
		if len(a.added) > 0 {
			all[a.skill.name] = treeDigest(a.skill.dir, &a.content)
		}
	}
	return all
}

func (a *amendment) absorb(l lesson, now time.Time) error {
	file := a.skill.read()
	switch {
	case a.skill.isArchived:
		return fmt.Errorf("%s is archived", l.skill)
	case a.skill.isLink || fspath.Real(file.Path) != fspath.Real(a.skill.dir)+"/"+skillspec.FileName:
		return fmt.Errorf("%s is a link, so no backup would have its text", l.skill)
	case !file.IsParsed():
		return fmt.Errorf("the frontmatter of %s cannot be read", l.skill)
	}
	rule := markdown.EscapeIfActive(l.rule)
	for line := range strings.Lines(a.content) {
		if _, said, ok := strings.Cut(line, ") "); ok && strings.HasPrefix(line, "- (") && slices.Contains([]string{rule, l.rule}, strings.TrimSpace(said)) {
			a.lessons = append(a.lessons, l)
			return nil
		}
	}
	bullet := fmt.Sprintf("- (%s, occurrences=%d) %s", now.Format(time.DateOnly), l.occurrences, rule)
	content, err := withBullet(a.content, file.Body, bullet, file.LineBreak())
	if err != nil {
		return err
	}
	for _, fault := range faults(a.skill, content) {
		if !slices.ContainsFunc(a.broken(), func(old *report.Finding) bool { return old.Rule == fault.Rule }) {
			return fmt.Errorf("%s would fail skillspec verify: %s", l.skill, fault.Message)
		}
	}
	a.content, a.lessons, a.added = content, append(a.lessons, l), append(a.added, l)
	return nil
}

// faults returns the errors that the house rules find in a text for the skill.
func faults(s *skill, content string) []*report.Finding {
	draft := &skillspec.Skill{File: &report.File{Path: s.read().Path, Content: content}, Frontmatter: document.ParseFrontmatter(content)}
	skillspec.House{}.Check(&skillspec.Shelved{Skill: draft, Shelf: path.Base(path.Dir(s.rel)), Readable: true})
	return slices.DeleteFunc(draft.Findings, func(f *report.Finding) bool { return f.Severity != diag.Error })
}

// withBullet adds a line at the end of the skill's own section for lessons, which it starts if there is none.
func withBullet(content string, body int, bullet, lineBreak string) (string, error) {
	end, ok := sectionEnd(content, body)
	before, gap := strings.TrimRight(content[:end], "\r\n"), lineBreak
	lastLine := before[strings.LastIndexByte(before, '\n')+1:]
	if !ok {
		gap = lineBreak + lineBreak + "## " + absorbedHeading + lineBreak + lineBreak
	} else if !strings.HasPrefix(lastLine, "- ") {
		gap += lineBreak
	}
	after := content[len(before):]
	if after == "" {
		after = lineBreak
	}
	amended := before + gap + bullet + after
	blocks, _ := markdown.Outline(amended, body)
	if at := len(before + gap + "- "); !slices.ContainsFunc(blocks, func(b markdown.Block) bool { return b.Start == at }) || len(amended) > smallfile.MaxSize {
		return "", errors.New("the skill is too large, or ends within a code block or a comment")
	}
	return amended, nil
}

// sectionEnd returns where the section for lessons ends, or the text if it has none.
func sectionEnd(content string, body int) (end int, found bool) {
	blocks, _ := markdown.Outline(content, body)
	for _, b := range blocks {
		switch {
		case b.Level == 0 || b.Level > 2 || b.Nested:
		case found:
			return strings.LastIndexByte(content[:b.Start], '\n') + 1, true
		default:
			found = b.Level == 2 && strings.EqualFold(strings.TrimSpace(b.Text(content)), absorbedHeading)
		}
	}
	return len(content), found
}
