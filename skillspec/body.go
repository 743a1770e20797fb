package skillspec

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/markdown"
	"github.com/gustlock/gustlock/internal/report"
)

const (
	maxLines      = 500
	prerequisites = "Prerequisites"
	titleEnd      = " Skill"
)

var sectionNames = [...]string{"When to Use", prerequisites, "How to Run", "Quick Reference", "Procedure", "Pitfalls", "Verification"}

func checkBody(skill *Skill) {
	checkLength(skill)
	blocks, ok := markdown.Outline(skill.Content, skill.Body)
	if !ok {
		skill.At(skill.Body, report.Unreadable, "quotes or lists nest deeper than %d levels", markdown.MaxNesting).So("The body is not checked.").Hint("flatten them")
		return
	}
	checkOpening(skill, blocks)
	checkSections(skill, blocks)
	checkProse(skill, blocks)
}

func checkLength(skill *Skill) {
	lines := strings.Count(strings.TrimSuffix(skill.Content, "\n"), "\n") + 1
	if lines > maxLines {
		excess := strings.SplitAfterN(skill.Content, "\n", maxLines+1)[maxLines]
		skill.At(len(skill.Content)-len(excess), tooLong, "the file has %d lines, and the limit is %d", lines, maxLines).
			So("All of it enters the context at each use.").Hint("move what is seldom needed into references/")
	}
}

// Title is the text of the first heading for a skill's name.
func Title(name string) string {
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '-' })
	for i, part := range parts {
		parts[i] = capitalize(part)
	}
	return strings.Join(parts, " ") + titleEnd
}

func capitalize(word string) string {
	if word != "" && 'a' <= word[0] && word[0] <= 'z' {
		return strings.ToUpper(word[:1]) + word[1:]
	}
	return word
}

func checkOpening(skill *Skill, blocks []markdown.Block) {
	const effect = "The model cannot tell at once what it has opened."
	if len(blocks) == 0 || blocks[0].Level != 1 || blocks[0].Nested {
		start := len(skill.Content) - len(strings.TrimLeft(skill.Content[skill.Body:], " \r\n"))
		skill.At(start, title, "the body does not start with a title").So(effect).Hint("start it with %q", "# "+Title(skill.Folder()))
		return
	}
	heading := blocks[0]
	if !strings.HasSuffix(heading.Text(skill.Content), titleEnd) {
		found := skill.At(heading.Start, title, `the title is not of the form "<Name> Skill"`).So(effect).Hint("end it with the word Skill")
		if !strings.Contains(strings.ToLower(heading.Text(skill.Content)), "skill") {
			found.Replace(heading.End, heading.End, titleEnd)
		}
	}
	// Further paragraphs may follow an opening that is complete.
	count := 0
	for _, block := range blocks[1:] {
		if block.Level > 0 || count >= 2 {
			break
		}
		count += countSentences(block.Text(skill.Content))
	}
	if count < 2 || count > 3 {
		skill.At(heading.Start, opening, "the opening should have 2 or 3 sentences, and has %d", count).So(effect).Hint("say what the skill does, and what it does not do")
	}
}

func isSection(source string, block markdown.Block, name string) bool {
	if block.Level != 2 || block.Nested {
		return false
	}
	rest, ok := strings.CutPrefix(block.Text(source), name)
	return ok && (rest == "" || rest[0] == '-' || !isWordByte(rest[0]))
}

func checkSections(skill *Skill, blocks []markdown.Block) {
	const effect = "The model does not find each part where other skills have it."
	previous, previousName := -1, ""
	for _, name := range sectionNames {
		at := slices.IndexFunc(blocks, func(block markdown.Block) bool { return isSection(skill.Content, block, name) })
		if at >= 0 {
			if at < previous {
				skill.At(blocks[at].Start, sections, "the section %q is out of order", name).So(effect).Hint("put it after %q", previousName)
			}
			previous, previousName = at, name
			continue
		}
		miscased := slices.IndexFunc(blocks, func(block markdown.Block) bool {
			return block.Level == 2 && strings.EqualFold(block.Text(skill.Content), name)
		})
		switch {
		case miscased >= 0:
			near := blocks[miscased]
			skill.At(near.Start, sections, "there is no section %q", name).So(effect).Hint("mind the capitals").Replace(near.Start, near.End, name)
		case previous >= 0:
			skill.At(blocks[previous].Start, sections, "there is no section %q", name).So(effect).Hint("add %q after this one", "## "+name)
		default:
			skill.At(skill.Body, sections, "there is no section %q", name).So(effect).Hint("add %q after the opening", "## "+name)
		}
	}
}
