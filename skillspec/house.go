package skillspec

import (
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/text"
)

// House holds skills to the house rules.
type House struct {
	HasServer func(id string) bool // in the MCP registry; if nil, ids are not looked up
	Linted    bool                 // leaves out what lint says of the frontmatter, the name and a missing description
}

// Check reports on the skill's file. It is safe to call for several skills at once.
func (h House) Check(skill *Shelved) {
	if !skill.Readable {
		return
	}
	if !h.Linted {
		checkIdentity(skill.Skill)
	}
	if skill.IsParsed() {
		h.checkKeys(skill)
		checkDescription(skill.Skill)
	}
	if skill.Fence == document.Closed {
		checkBody(skill.Skill)
	}
	checkFolders(skill)
}

func checkIdentity(skill *Skill) {
	if !skill.IsParsed() {
		skill.At(skill.Start, requiredKey, "the frontmatter is missing or cannot be read").So("Copilot drops this skill.").Hint("run skillspec lint for the reason")
		return
	}
	for _, key := range []string{"name", "description"} {
		if skill.value(key) == "" {
			reportMissing(skill, key).Hint("add it, as text")
		}
	}
	if name := skill.Root.Get("name"); name.Str() != "" && (name.Str() != skill.Folder() || NameProblem(name.Str()) != "") {
		skill.At(name.Offset, keyValue, "the name %s is not the folder's, in lower case with hyphens", text.Quote(name.Str())).
			So("The skill is not found by its folder.").Hint("rename one or both")
	}
}
