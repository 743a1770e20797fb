package skillspec

import (
	"sort"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/markdown"
	"github.com/gustlock/gustlock/internal/text"
)

// replacementFor returns Copilot's tool for one of the shell's, or "".
func replacementFor(word string) string {
	switch word {
	case "cat", "head", "tail", "Get-Content":
		return "view"
	case "sed", "awk":
		return "edit"
	case "rg", "findstr", "Select-String":
		return "grep"
	case "find", "ls", "dir":
		return "glob"
	case "curl", "wget", "gh":
		return "web_fetch"
	}
	return ""
}

// checkProse parses a block's inline markup only once a word in it looks wrong.
func checkProse(skill *Skill, blocks []markdown.Block) {
	source, namesPrograms := skill.Content, false
	for _, block := range blocks {
		if block.Level == 2 {
			namesPrograms = isSection(source, block, prerequisites)
		}
		var spans []markdown.Span
		prose := block.Text(source)
		for start, end := range words(prose) {
			word := prose[start:end]
			banned, instead := isBanned(word), replacementFor(word)
			use := mention{prose[:start], word, prose[end:]}
			if !banned && (instead == "" || !use.mayBeCommand()) {
				continue
			}
			if spans == nil {
				spans = block.Spans(source)
			}
			at := block.Start + start
			i := sort.Search(len(spans), func(i int) bool { return spans[i].End > at })
			if i == len(spans) || spans[i].Start > at {
				continue
			}
			switch {
			case banned && !spans[i].IsCode && !use.isInPath():
				reportBanned(skill, at, word).Milder(diag.Warning)
			case banned, use.isAdvisedAgainst(), namesPrograms && !runVerbs.Has(use.previousWord()):
			case spans[i].IsCode && use.isCommandInCode(), !spans[i].IsCode && use.isCommandInText():
				skill.At(at, shellTool, "the prose names the shell's %q", word).
					So("The model may run it on a system that lacks it.").Hint("name Copilot's %q, or put the command in a fenced block", instead)
			}
		}
	}
}

// mention is a word, with the rest of its block.
type mention struct{ before, word, after string }

const (
	englishToo text.Words = "cat dir find head tail"
	runVerbs   text.Words = "run runs running execute invoke"
	useWords   text.Words = "use using call via with through"
	namesToo   text.Words = "dir find gh head tail"
)

func (m mention) mayBeCommand() bool { return m.isCommandInText() || m.isCommandInCode() }

// isAdvisedAgainst reports a clause such as "not the shell's `cat`".
func (m mention) isAdvisedAgainst() bool {
	const reach = 120
	against, previous := false, ""
	for word := range strings.FieldsSeq(strings.ToLower(m.before[max(0, len(m.before)-reach):])) {
		word = strings.Trim(word, "*_(")
		switch {
		case word == "":
		case text.Words("not never don't avoid").Has(word), previous == "instead" && word == "of", previous == "rather" && word == "than":
			against = true
		case strings.IndexByte(".,;:|", word[len(word)-1]) >= 0 && !strings.HasSuffix(word, "`,"), word == "—", word == "but":
			against = false
		}
		previous = word
	}
	return against
}

func (m mention) isInPath() bool {
	return m.before != "" && strings.IndexByte(`/\._$@=`, m.before[len(m.before)-1]) >= 0 ||
		len(m.after) > 1 && strings.IndexByte(`/\._=`, m.after[0]) >= 0 && isWordByte(m.after[1])
}

func (m mention) previousWord() string {
	before := strings.TrimRight(m.before, " \r\n`*")
	start := len(before)
	for start > 0 && isWordByte(before[start-1]) {
		start--
	}
	return strings.ToLower(before[start:])
}

func (m mention) isCommandInText() bool {
	if m.isInPath() {
		return false
	}
	previous := m.previousWord()
	hasFlag := len(m.after) > 2 && strings.HasPrefix(m.after, " -") && isWordByte(m.after[2]) && !strings.HasPrefix(m.after, " -- ")
	// "Use tail recursion" goes on with a noun; "use tail to" does not.
	endsPhrase := m.after == "" || m.after[0] != ' ' || strings.HasPrefix(m.after, " to ") || strings.HasPrefix(m.after, " on ")
	return !englishToo.Has(m.word) || hasFlag || previous != "" && (runVerbs.Has(previous) || useWords.Has(previous) && endsPhrase)
}

func (m mention) isCommandInCode() bool {
	before := strings.TrimRight(m.before, " ")
	if before == "" || m.after == "" || strings.IndexByte("`|;&(", before[len(before)-1]) < 0 && !text.Words("sudo xargs").Has(m.previousWord()) {
		return false
	}
	if m.after[0] == '`' && strings.HasSuffix(before, "`") { // Alone, `head` may as well name a field, and `gh` a product.
		return !namesToo.Has(m.word) || runVerbs.Has(m.previousWord()) || useWords.Has(m.previousWord())
	}
	return m.after[0] == '`' || m.after[0] == ' ' && !strings.HasPrefix(m.after, " =") && !strings.HasPrefix(m.after, " :=")
}
