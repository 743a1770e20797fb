package skillspec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/markdown"
	"github.com/gustlock/gustlock/internal/text"
)

// ErrIndexShape means that rewriting skills.md could lose what somebody wrote in it.
var ErrIndexShape = errors.New(IndexFile + " is left as it is")

const entryStart = "- [`"

// list is the part of a tier that is generated.
type list struct {
	start, end int
	lead       string // the line breaks that are missing before it
}

func lineStart(source string, offset int) int {
	return strings.LastIndexByte(source[:offset], '\n') + 1
}

// locateLists returns where the first tier starts, and the list of each.
func locateLists(source string, from int) (head int, lists []list, err error) {
	blocks, _ := markdown.Outline(source, from) // Without blocks, no tier is found.
	for i, tier := range tierTitles {
		at := slices.IndexFunc(blocks, func(b markdown.Block) bool { return isSection(source, b, tier.title) })
		if at < 0 {
			return 0, nil, fmt.Errorf("%w, since it lacks the heading %q in its place; add the three tiers' headings, or move the file away", ErrIndexShape, "## "+tier.title)
		}
		start, end := lineStart(source, blocks[at].Start), len(source)
		if i == 0 {
			head = start
		}
		blocks = blocks[at+1:]
		own := blocks
		if next := slices.IndexFunc(blocks, func(b markdown.Block) bool { return b.Level == 1 || b.Level == 2 }); next >= 0 {
			own, end = blocks[:next], lineStart(source, blocks[next].Start)
		}
		found, err := locateList(source[:end], start, own)
		if err != nil {
			return 0, nil, err
		}
		lists = append(lists, found)
	}
	return head, lists, nil
}

// locateList searches the tier that runs from an offset to the end of source.
func locateList(source string, at int, blocks []markdown.Block) (list, error) {
	found, proseEnd, foreign, isClosed := list{start: -1}, at, -1, false
	for line := range strings.Lines(source[at:]) {
		start := at
		at += len(line)
		for len(blocks) > 0 && blocks[0].End <= start {
			blocks = blocks[1:]
		}
		content := strings.TrimRight(line, " \t\r\n")
		switch isProse := len(blocks) > 0 && blocks[0].Start < at; {
		case content == "":
			if found.end == start && !strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(source[:start], "\n"), "\r"), "\n") {
				found.end = at
			}
		case isProse && (isEntry(content) && (found.start >= 0 || followsHeading(source[:start])) || isCategory(content) && isEntry(strings.TrimLeft(source[at:], " \r\n"))):
			if foreign >= 0 {
				return found, fmt.Errorf("%w, since line %d stands among the entries and is none; move it above or below the tier's entries", ErrIndexShape, strings.Count(source[:foreign], "\n")+1)
			}
			if found.end = at; found.start < 0 {
				found.start = start
			}
		case found.start >= 0:
			if foreign < 0 {
				foreign = start
			}
		default:
			if isClosed = isClosed || content == "---"; !isClosed {
				proseEnd = at
			}
		}
	}
	if found.start >= 0 {
		return found, nil
	}
	if next, _, ok := strings.Cut(source[proseEnd:], "\n"); ok && strings.TrimSpace(next) == "" {
		return list{start: proseEnd + len(next) + 1, end: proseEnd + len(next) + 1}, nil
	} else if strings.HasSuffix(source[:proseEnd], "\n") {
		return list{proseEnd, proseEnd, "\n"}, nil
	}
	return list{proseEnd, proseEnd, "\n\n"}, nil
}

// followsHeading tells a list's first entry from a line of the same look in the tier's introduction.
func followsHeading(before string) bool {
	before = strings.TrimRight(before, " \r\n")
	return strings.HasPrefix(before[lineStart(before, len(before)):], "### ")
}

func isCategory(line string) bool {
	rest, ok := strings.CutPrefix(line, "### ")
	icon, _, _ := strings.Cut(rest, " ")
	return ok && text.Words(icons).Has(icon)
}

// isEntry looks at the first line of s.
func isEntry(s string) bool {
	line, _, _ := strings.Cut(s, "\n")
	_, link, _ := strings.Cut(line, "`](")
	return strings.HasPrefix(line, entryStart) && strings.Contains(link, "/"+FileName+") —") && (strings.HasPrefix(link, SkillsDir+"/") || strings.HasPrefix(link, OptionalDir+"/"))
}
