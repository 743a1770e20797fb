package skillspec

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gustlock/gustlock/internal/markdown"
	"github.com/gustlock/gustlock/internal/text"
)

var tierTitles = [...]struct{ tier, title string }{
	{"core", "Core Kata — 基本型"}, {"practical", "Practical Kumite — 実践組手"}, {"optional", "Optional Dō — 拡張道"},
}

const (
	countSuffix = " production skill"
	icons       = "🥋 🔄 🤝 🔍 ✨ 🐛 🧪 📚 📋 🔌 📐 ▫️"

	emptyIndex = `# Skills Index

This collection has 0 production skills.

> **Auto-generated.** ` + "`skillspec index`" + ` rewrites the count, the categories and their entries. It keeps all other text.

---

## Core Kata — 基本型

Habits that apply to most tasks.


## Practical Kumite — 実践組手

Methods for one kind of task each.


## Optional Dō — 拡張道

Copilot does not load these until they are copied or linked to where it looks.

---

Start a skill with ` + "`skillspec new NAME`, and check it with `skillspec verify spec`.\n"
)

func iconOf(category string) string {
	const categories = "discipline workflow delegation review quality debugging testing onboarding requirements integration meta"
	if category == "activation" {
		category = "discipline"
	}
	all := strings.Fields(icons)
	if i := slices.Index(strings.Fields(categories), category); i >= 0 {
		return all[i]
	}
	return all[len(all)-1]
}

// Index renders skills.md. Of one that exists it keeps all but the count, the categories and the entries.
// Its error wraps [ErrIndexShape] if that cannot be done.
func (c *Collection) Index() (Generated, error) {
	g, err := c.Root.readGenerated(IndexFile)
	if err != nil {
		return g, err
	}
	old, from, lineBreak := g.Old, g.bodyStart(), g.lineBreak()
	if strings.TrimSpace(old[from:]) == "" {
		old, from = emptyIndex, 0
	}
	head, lists, err := locateLists(old, from)
	if err != nil {
		return g, err
	}
	var out strings.Builder
	out.Grow(len(old))
	out.WriteString(withCount(old[:head], len(c.Skills)))
	for i, list := range lists {
		out.WriteString(old[head:list.start])
		if entries := c.renderTier(tierTitles[i].tier); entries != "" {
			out.WriteString(strings.ReplaceAll(list.lead+entries, "\n", lineBreak))
		}
		head = list.end
	}
	out.WriteString(old[head:])
	g.New = out.String()
	return g, nil
}

func withCount(head string, count int) string {
	before, after, ok := strings.Cut(head, countSuffix)
	if words := strings.TrimRight(before, "0123456789"); ok && words != before {
		return words + strconv.Itoa(count) + countSuffix + after
	}
	return head
}

// tier falls back on the folder, so that a faulty skill is still listed.
func (s *Shelved) tier() string {
	if tier := s.value("tier"); tier != "" && Tiers.Has(tier) {
		return tier
	} else if s.Shelf == OptionalDir {
		return "optional"
	}
	return "practical"
}

func oneLine(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	return text.Printable(strings.Join(strings.Fields(s), " "))
}

func (c *Collection) renderTier(tier string) string {
	byCategory := map[string][]*Shelved{}
	for _, skill := range c.Skills {
		if skill.tier() == tier {
			category := cmp.Or(skill.value("category"), "other")
			byCategory[category] = append(byCategory[category], skill)
		}
	}
	var out strings.Builder
	for _, category := range slices.Sorted(maps.Keys(byCategory)) {
		out.WriteString("### " + iconOf(category) + " " + markdown.EscapeIfActive(capitalize(oneLine(category))) + "\n\n")
		for _, skill := range byCategory[category] {
			name := strings.ReplaceAll(oneLine(cmp.Or(skill.value("name"), skill.Folder())), "`", "'")
			description := markdown.EscapeIfActive(oneLine(cmp.Or(skill.value("description"), "No description can be read.")))
			out.WriteString(entryStart + name + "`](" + c.Link(skill) + ") — " + description + "\n")
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// Link is the destination by which the index refers to a skill.
func (c *Collection) Link(skill *Shelved) string {
	return (&url.URL{Path: strings.TrimPrefix(skill.Path[len(c.Root):], "/")}).EscapedPath()
}
