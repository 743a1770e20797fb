package scaffold

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/markdown"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
	"github.com/gustlock/gustlock/skillspec/gate"
)

// Draft is a skill to be. A key that is empty is the template's, but the description is then a placeholder.
type Draft struct{ Name, Description, Tier, Category, CreatedBy string }

// New writes a skill from the root's template, or else ours, but none that the gate would fail.
func New(root skillspec.Root, draft Draft) (o Outcome, err error) {
	if problem := skillspec.NameProblem(draft.Name); problem != "" {
		return o, command.Misusef("the name %s %s", text.Quote(draft.Name), problem)
	}
	if err := refuseTaken(draft.Name, shelves(root)...); err != nil {
		return o, err
	}
	// Our template is sound, so what is wrong with it filled in is the draft's fault.
	skill, err := draft.fill(root, ourTemplate())
	if err != nil {
		return o, command.Misuse(err)
	}
	if own := root.Path(skillspec.TemplateFile); fspath.Exists(own) {
		template, err := smallfile.Read(own)
		if err == nil {
			skill, err = draft.fill(root, template)
		}
		if err != nil {
			return o, fmt.Errorf("%s gives no skill that passes: %w; mend it, or remove it to use ours", own, err)
		}
	}
	if err := o.create(skill.Path, skill.Content); err != nil {
		return o, err
	}
	for _, warning := range skill.Findings {
		o.notef("%s [%s]", warning.Message, warning.Rule)
	}
	o.settle(root, map[string]bool{skill.Shelf: true})
	return o, nil
}

func (d Draft) fill(root skillspec.Root, content string) (*skillspec.Shelved, error) {
	given, ours := document.ParseFrontmatter(content).Root, document.ParseFrontmatter(ourTemplate()).Root
	choose := func(key, chosen string) string { return cmp.Or(chosen, given.Get(key).Str(), ours.Get(key).Str()) }
	tier := choose("tier", d.Tier)
	description := strings.Join(strings.Fields(cmp.Or(d.Description, ours.Get("description").Str())), " ")
	for _, pair := range [][2]string{
		{"name", d.Name}, {"description", description}, {"tier", tier}, {"category", choose("category", d.Category)}, {"created_by", choose("created_by", d.CreatedBy)},
	} {
		content = withValue(content, pair[0], pair[1])
	}
	if blocks, _ := markdown.Outline(content, document.ParseFrontmatter(content).Body); len(blocks) > 0 && blocks[0].Level == 1 {
		content = content[:blocks[0].Start] + skillspec.Title(d.Name) + content[blocks[0].End:]
	}
	file := &report.File{Path: root.Path(skillspec.ShelfOf(tier) + "/" + d.Name + "/" + skillspec.FileName), Content: content}
	skill := &skillspec.Shelved{Skill: &skillspec.Skill{File: file, Frontmatter: document.ParseFrontmatter(content)}, Shelf: skillspec.ShelfOf(tier), Readable: true}
	gate.CheckSkill(skill, nil)
	for _, found := range skill.Findings {
		if found.Severity == diag.Error {
			return nil, fmt.Errorf("%s (%s)", found.Message, cmp.Or(found.Fix, found.Rule))
		}
	}
	return skill, nil
}

// withValue sets a key of the frontmatter, and keeps the comments between keys.
func withValue(content, key, value string) string {
	head := document.ParseFrontmatter(content)
	if head.Root.Kind() != document.Object {
		return content
	}
	if plain, _ := document.ParseYAML(key + ": " + value); plain.Get(key).Str() != value || strings.Contains(value, "#") {
		value = document.Quote(value)
	}
	member := head.Root.Member(key)
	if member.Key == nil {
		return content[:head.End] + (&report.File{Content: content}).LineBreak() + key + ": " + value + content[head.End:]
	}
	start := member.Key.Offset
	end, at := start, start
	for line := range strings.Lines(content[start:head.End]) {
		if at > start && line[0] > ' ' {
			break
		}
		if written := strings.TrimRight(line, " \r\n"); written != "" {
			end = at + len(written)
		}
		at += len(line)
	}
	return content[:start] + key + ": " + value + content[end:]
}
