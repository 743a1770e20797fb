package curator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/text"
)

// lesson is an entry of tasks/lessons.md that is active and names a skill.
type lesson struct {
	skill, rule string
	occurrences int
	line        int
	statusAt    int // the offset of the word "active"
}

// key is the same for a lesson and for its row in the pending file.
func (l lesson) key() string { return l.skill + "|" + l.rule }

// oneRule is a rule as it goes into a table or a list.
func oneRule(rule string) string {
	return secrets.Mask(text.Printable(strings.ReplaceAll(strings.Join(strings.Fields(rule), " "), "|", "/")))
}

// withoutComments blanks out HTML comments, and keeps every offset. One that an entry merely speaks of does not start a line.
func withoutComments(content string) string {
	blanked, isOpen, at := []byte(content), false, 0
	for line := range strings.Lines(content) {
		if isOpen = isOpen || strings.HasPrefix(strings.TrimLeft(line, " \t"+jsontext.BOM), "<!--"); isOpen {
			copy(blanked[at:], strings.Repeat(" ", len(strings.TrimRight(line, "\r\n"))))
			isOpen = !strings.Contains(line, "-->")
		}
		at += len(line)
	}
	return string(blanked)
}

// value is one key of an entry, with its further lines.
type value struct {
	raw string
	at  int
}

// text reads the value as YAML. People and agents write colons and backticks unquoted, so what is no YAML text stands as it is.
func (v value) text() string {
	parsed, _ := document.ParseYAML("x:" + v.raw)
	if node := parsed.Get("x"); node != nil && node.Kind() < document.List {
		// In a sentence, "#12" is no comment.
		if before, after, ok := strings.Cut(v.raw, " #"); !node.Plain || !ok || strings.TrimSpace(before) == "" || strings.HasPrefix(after+" ", " ") {
			return strings.TrimSpace(node.Text())
		}
	}
	sentence, _, _ := strings.Cut(v.raw, " # ")
	return strings.TrimSpace(sentence)
}

// parseLessons returns those that could amend a skill, by skill and then the most frequent first, and complaints about others.
func parseLessons(content string) (lessons []lesson, problems []string) {
	var entry map[string]*value
	var last *value
	at, number, start, indent := 0, 0, 0, 0
	finish := func() {
		if l, problem := lessonOf(entry, start); problem != "" {
			problems = append(problems, fmt.Sprintf("%d: this lesson is passed over, since %s", start, problem))
		} else if l.skill != "" {
			lessons = append(lessons, l)
		}
		entry, last, indent = nil, nil, 0
	}
	for line := range strings.Lines(withoutComments(content)) {
		number, at = number+1, at+len(line)
		body := strings.TrimLeft(line, " \t")
		key, raw, isKey := strings.Cut(body, ":")
		switch depth := len(line) - len(body); {
		case strings.HasPrefix(strings.TrimPrefix(line, jsontext.BOM), "- date:"):
			finish()
			entry, start = map[string]*value{}, number
		case entry == nil || strings.TrimSpace(line) == "" || strings.HasPrefix(body, "#") && (depth > 0 && depth <= cmp.Or(indent, depth)):
		case depth == 0:
			finish()
		case isKey && depth <= cmp.Or(indent, depth):
			last, indent = &value{raw, at - len(raw)}, depth
			entry[strings.ToLower(strings.TrimSpace(key))] = last
		case last != nil:
			last.raw += line
		}
	}
	finish()
	slices.SortStableFunc(lessons, func(a, b lesson) int {
		return cmp.Or(cmp.Compare(a.skill, b.skill), cmp.Compare(b.occurrences, a.occurrences))
	})
	return lessons, problems
}

func lessonOf(entry map[string]*value, line int) (l lesson, problem string) {
	get := func(key string) string {
		if entry[key] == nil {
			return ""
		}
		return entry[key].text()
	}
	l = lesson{skill: get("related_skill"), rule: oneRule(get("rule")), line: line}
	status := strings.ToLower(get("status"))
	count, err := strconv.Atoi(get("occurrences"))
	switch {
	case l.skill == "" || text.Words("null ~").Has(l.skill) || text.Words("resolved amended-to-skill").Has(status):
		return lesson{}, ""
	case status != "active":
		return l, "its status is not active, resolved or amended-to-skill"
	case l.rule == "":
		return l, "it has no rule"
	case err != nil:
		return l, "its occurrences is not a whole number"
	}
	l.occurrences, l.statusAt = count, entry["status"].at+strings.Index(strings.ToLower(entry["status"].raw), "active")
	return l, ""
}

// markAmended changes the status of the lessons, and no other byte.
func markAmended(content string, lessons []lesson) string {
	slices.SortFunc(lessons, func(a, b lesson) int { return cmp.Compare(a.statusAt, b.statusAt) })
	var marked strings.Builder
	end := 0
	for _, l := range lessons {
		marked.WriteString(content[end:l.statusAt] + "amended-to-skill")
		end = l.statusAt + len("active")
	}
	return marked.String() + content[end:]
}
