package curator

import (
	"fmt"
	"slices"
	"strings"
)

// pending is .dojo/pending-amendments.md: for each proposal a heading and a table, whose rows are what waits.
type pending string

const (
	pendingTitle    = "# Pending Skill Amendments\n"
	proposalHeading = "## Amendment proposal"
)

// rowKey returns the key of the lesson that a line is the row of, or "".
func rowKey(line string) string {
	cells := strings.Split(strings.TrimSpace(line), "|")
	if len(cells) != 5 || !strings.HasPrefix(strings.TrimSpace(cells[1]), "`") {
		return ""
	}
	return lesson{skill: strings.Trim(cells[1], "` "), rule: oneRule(strings.ReplaceAll(cells[3], "&lt;", "<"))}.key()
}

func (p pending) keys() map[string]bool {
	keys := map[string]bool{}
	for line := range strings.Lines(string(p)) {
		if key := rowKey(line); key != "" {
			keys[key] = true
		}
	}
	return keys
}

func (p pending) with(lessons []lesson, at string, threshold int) pending {
	var page strings.Builder
	if page.WriteString(string(p)); strings.TrimSpace(string(p)) == "" {
		page.WriteString(pendingTitle)
	}
	fmt.Fprintf(&page, "\n%s — %s\n\nThreshold: %d occurrences.\n\n| Skill | Occurrences | Rule to absorb |\n| --- | --: | --- |\n", proposalHeading, at, threshold)
	for _, l := range lessons {
		fmt.Fprintf(&page, "| %s | %d | %s |\n", code(l.skill), l.occurrences, strings.ReplaceAll(l.rule, "<", "&lt;"))
	}
	page.WriteString("\nAn idle `curator tick` applies these to the skills that agents made, and `curator lessons --now` to all.\n")
	return pending(page.String())
}

// only drops the other rows, and each proposal that has none left. It is "" if no row is.
func (p pending) only(waits func(key string) bool) pending {
	sections := strings.Split(string(p), "\n"+proposalHeading)
	kept := sections[:1]
	for _, section := range sections[1:] {
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(section)), func(line string) bool { return rowKey(line) != "" && !waits(rowKey(line)) })
		if section = strings.Join(lines, ""); len(pending(section).keys()) > 0 {
			kept = append(kept, section)
		}
	}
	if len(kept) == 1 {
		return ""
	}
	return pending(strings.Join(kept, "\n"+proposalHeading))
}
