package skillspec

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxDescription = 60

func checkDescription(skill *Skill) {
	description, node := skill.value("description"), skill.Root.Get("description")
	if description == "" {
		return
	}
	if length := utf8.RuneCountInString(description); length > maxDescription {
		skill.At(node.Offset, descriptionForm, "the description has %d characters, and the dojo's limit is %d", length, maxDescription).
			So("It takes room from the other skills in every prompt.").Hint("move the details to the section When to Use")
	}
	if !strings.HasSuffix(description, ".") {
		found := skill.At(node.Offset, descriptionForm, "the description does not end with a full stop").So("It reads as if it had been cut off.").Hint("add one")
		// After a comment mark, the rest of the sentence may be what is missing.
		if last, _ := utf8.DecodeLastRuneInString(description); node.End > 0 && !unicode.IsPunct(last) && !strings.HasPrefix(strings.TrimLeft(skill.Content[node.End:], " \t"), "#") {
			found.Replace(node.End, node.End, ".")
		}
	}
	for start, end := range words(description) {
		if isBanned(description[start:end]) {
			reportBanned(skill, node.Offset+max(0, strings.Index(skill.Content[node.Offset:skill.End], description[start:end])), description[start:end])
		}
	}
	if count := countSentences(description); count > 1 {
		skill.At(node.Offset, descriptionStyle, "the description has %d sentences", count).So("The model chooses best by one clear statement.").Hint("make it one")
	}
	if echoes(description, skill.Folder()) {
		skill.At(node.Offset, descriptionStyle, "the description repeats the name").So("The model learns nothing new from those words.").Hint("say when to use the skill instead")
	}
}

// echoes lets a name of one word stand later in the sentence, where it is often just the subject matter.
func echoes(description, name string) bool {
	spaced := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
	}
	at := strings.Index(spaced(description), spaced(name))
	return at == 0 || at > 0 && strings.Contains(name, "-")
}
