package skillspec

import (
	"strings"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

// The values that keys may have.
const (
	Tiers      text.Words = "core practical optional"
	Categories text.Words = "activation debugging delegation discipline documentation integration mcp meta onboarding quality refactoring release requirements review testing workflow"
	Creators   text.Words = "human agent"
	Platforms  text.Words = "windows macos linux"
	Verifiers  text.Words = "traceability-sample"
)

const (
	houseKeys   text.Words = "name description tier category created_by platforms tags author config mcp verifier"
	foreignKeys text.Words = "license compatibility metadata allowed-tools argument-hint user-invocable disable-model-invocation"
	mcpKeys     text.Words = "required optional"

	misread = "The index and the curator cannot rely on this skill's keys."
)

func suggest(value string, choices text.Words) string {
	return text.Suggest(value, strings.Fields(string(choices)))
}

func reportMissing(skill *Skill, key string) *report.Finding {
	return skill.At(0, requiredKey, "there is no %q", key).So(misread)
}

func (h House) checkKeys(skill *Shelved) {
	for _, required := range [...]struct {
		key     string
		choices text.Words
	}{{"tier", Tiers}, {"category", Categories}, {"created_by", Creators}, {"platforms", Platforms}} {
		if skill.Root.Get(required.key) == nil {
			reportMissing(skill.Skill, required.key).Hint("add it, choosing from: %s", required.choices)
		}
	}
	for _, member := range skill.Root.Members() {
		f := field{skill.Skill, member}
		switch key := member.Key.Text(); key {
		case "tier":
			if tier := skill.value(key); f.isOneOf(f.Value, Tiers) && ShelfOf(tier) != skill.Shelf {
				skill.At(f.Value.Offset, tierPlace, "a skill of the tier %q belongs in %s/", tier, ShelfOf(tier)).
					So("Its folder, not its tier, decides whether Copilot loads it.").Hint("move the skill, or change its tier")
			}
		case "category":
			f.isOneOf(f.Value, Categories)
		case "created_by":
			f.isOneOf(f.Value, Creators)
		case "verifier":
			f.isOneOf(f.Value, Verifiers)
		case "platforms":
			f.checkPlatforms()
		case "tags", "config":
			f.list()
		case "author":
			f.checkAuthors()
		case "mcp":
			f.checkServers(h.HasServer)
		default:
			if !houseKeys.Has(key) && !foreignKeys.Has(key) && !f.isReported() {
				f.reportUnknown(houseKeys)
			}
		}
	}
}

// field is one key of a skill, with its value.
type field struct {
	skill *Skill
	document.Member
}

// isReported tells whether lint has found the key to be a misspelling of one of Copilot's.
func (f field) isReported() bool {
	return f.skill.HasFindingAt(f.Key.Offset)
}

func (f field) reportUnknown(known text.Words) {
	f.skill.At(f.Key.Offset, unknownKey, "the key %s is not known", text.Quote(f.Key.Text())).So("Nothing reads it.").Hint("%s", suggest(f.Key.Text(), known))
}

func (f field) reportType(value *document.Node, wanted string) *report.Finding {
	at := value.Offset
	if value.Kind() == document.Null {
		at = f.Key.Offset
	}
	return f.skill.At(at, keyValue, "%q needs %s here, but this is %s", f.Key.Text(), wanted, value.Kind()).So(misread)
}

func (f field) isOneOf(value *document.Node, choices text.Words) bool {
	given := strings.TrimSpace(value.Str())
	switch {
	case value.Kind() != document.String:
		f.reportType(value, "text").Hint("choose from: %s", choices)
	case given == "" || strings.Contains(given, " ") || !choices.Has(given):
		found := f.skill.At(value.Offset, keyValue, "%q cannot be %s", f.Key.Text(), text.Quote(given)).So(misread).Hint("%s", suggest(given, choices))
		if lower := strings.ToLower(given); value.End > 0 && choices.Has(lower) && lower != given {
			found.Replace(value.Offset, value.End, lower)
		}
	default:
		return true
	}
	return false
}

// list returns the items that are plain values, and reports anything else.
func (f field) list() (items []*document.Node) {
	if f.Value.Kind() != document.List {
		f.reportType(f.Value, "a list").Hint("write it in brackets, as in [one, two]")
	}
	for _, item := range f.Value.Items() {
		if item.Kind() == document.String || item.Kind() == document.Number {
			items = append(items, item)
		} else {
			f.reportType(item, "text").Hint("put it in quotes, or remove it")
		}
	}
	return items
}

func (f field) checkPlatforms() {
	for _, item := range f.list() {
		f.isOneOf(item, Platforms)
	}
	if f.Value.Kind() == document.List && len(f.Value.Items()) == 0 {
		f.skill.At(f.Value.Offset, keyValue, "the list of platforms is empty").So("The skill claims to run nowhere.").Hint("choose from: %s", Platforms)
	}
}

func (f field) checkServers(hasServer func(string) bool) {
	if f.Value.Kind() != document.Object {
		f.reportType(f.Value, "a mapping").Hint("write it as {required: [id], optional: [id]}")
	}
	for _, member := range f.Value.Members() {
		ids := field{f.skill, member}
		if !mcpKeys.Has(member.Key.Text()) {
			ids.reportUnknown(mcpKeys)
			continue
		}
		for _, id := range ids.list() {
			if hasServer != nil && !hasServer(id.Text()) {
				f.skill.At(id.Offset, unknownServer, "the server %s is not in mcp/registry.yaml", text.Quote(id.Text())).
					So("Nobody can tell how to install it, or what access it needs.").Hint("correct the id, or add the server to the registry")
			}
		}
	}
}

func (f field) checkAuthors() {
	const effect = "Nobody can tell whom to ask about this skill."
	if f.Value.Kind() != document.String {
		f.reportType(f.Value, "text").Hint("write Name (@handle), and join several with a comma")
		return
	}
	for i, author := range strings.Split(strings.TrimSpace(f.Value.Str()), ", ") {
		name, rest, _ := strings.Cut(author, " (@")
		handle, isClosed := strings.CutSuffix(rest, ")")
		switch isCopilot := strings.EqualFold(strings.TrimPrefix(name, "GitHub "), "Copilot"); {
		case isCopilot && i == 0:
			f.skill.At(f.Value.Offset, authorForm, "Copilot is the first author").So(effect).Hint("put a person first")
		case !isCopilot && (name == "" || handle == "" || !isClosed || strings.ContainsAny(handle, " ,()@")):
			f.skill.At(f.Value.Offset, authorForm, "%s is not of the form Name (@handle)", text.Quote(author)).So(effect).Hint("write it so, and join several with a comma and a space")
		}
	}
}
