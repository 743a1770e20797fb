package lint

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
	"github.com/gustlock/gustlock/spec"
)

var (
	skillName = &report.Rule{
		ID: "skill-name", Severity: diag.Error, Summary: "Copilot or the open spec refuses a skill's name",
		Help: "The open Agent Skills spec wants the folder's name, in up to 64 lower-case letters, digits and single hyphens. Copilot also takes capitals and _ . : " +
			"and a name that is not the folder's, but then does not find the skill by its folder; other agents refuse it. With any other character, Copilot drops the skill.",
	}
	skillDescription = &report.Rule{
		ID: "skill-description", Severity: diag.Error, Summary: "a skill's description is missing, empty or too long",
		Help: "The model chooses a skill by its description alone. The limit is 1,024 characters, which Copilot counts in UTF-16 units: an emoji counts twice.",
	}

	skillSchema = spec.Named("skill.schema.json")
)

const (
	skillDropped   = "Copilot drops this skill."
	maxName        = 64
	maxDescription = 1024
)

// CheckSkill applies the rules for one skill on its own, and reports whether Copilot loads it.
func CheckSkill(skill *skillspec.Skill) bool { return checkSkill(new(tree), skill, false) }

// checkSkill does not hold the name to the folder's if anyFolder, as for a repository that is one skill.
func checkSkill(t *tree, skill *skillspec.Skill, anyFolder bool) bool {
	isRead := checkFrontmatter(skill.File, skill.Frontmatter, skillDropped)
	if skill.Fence == document.Closed {
		checkLinks(t, skill)
	}
	if !isRead {
		return skill.Root != nil && isLoadableName(skill.Name()) // What is no mapping counts as empty.
	}
	meant := checkSpelling(skill.File, skill.Root, skillSchema.Keys())
	loads := checkFields(skill.File, skill.Frontmatter, skillSchema, skillDropped)
	loads = checkName(skill, anyFolder, slices.Contains(meant, "name")) && loads
	return checkDescription(skill, slices.Contains(meant, "description")) && loads
}

func isLoadableName(name string) bool {
	return name != "" && len(name) <= maxName && strings.Trim(name, keyCharacters+".: ") == "" && !strings.ContainsAny(name[:1], "-_.:")
}

func checkName(skill *skillspec.Skill, anyFolder, isMisspelt bool) (loads bool) {
	node, folder := skill.Root.Get("name"), skill.Folder()
	if node == nil {
		loads = isLoadableName(skill.Name())
		if !isMisspelt || !loads {
			reportNoName(skill, loads)
		}
		return loads
	}
	if node.Kind() != document.String {
		return false
	}
	name := node.Text()
	loads = isLoadableName(strings.TrimSpace(name))
	problem, effect := skillspec.NameProblem(name), "Copilot loads it, but the open spec forbids the name, and other agents refuse it."
	switch {
	case !loads:
		effect = skillDropped
	case problem == "" && (name == folder || anyFolder):
		return true
	case problem == "":
		problem, effect = "is not the folder's, "+text.Quote(folder), fmt.Sprintf("Copilot loads it as %q, and does not find it by the folder's name. The open spec forbids this.", name)
	}
	found := skill.At(node.Offset, skillName, "the name %s %s", text.Quote(text.Clip(secrets.Mask(name), 80)), problem).So("%s", effect)
	if skillspec.NameProblem(folder) != "" || anyFolder {
		found.Hint("use lower-case letters, digits and single hyphens, for the folder too")
		return loads
	}
	found.Hint("call it %q", folder)
	// Another name altogether may be the one by which people call the skill.
	if f, ok := rawValue(skill.File, skill.Frontmatter, "name"); ok && (!loads || slug(name) == folder) && !strings.ContainsAny(skill.Content[f.value:f.end], "\n#") && f.value < f.end {
		found.Replace(f.value, f.end, skillspec.NameValue(folder))
	}
	return loads
}

func slug(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(" _-.:\n", r) }), "-")
}

func reportNoName(skill *skillspec.Skill, loads bool) {
	found := skill.At(0, skillName, `there is no "name"`).So("Copilot takes the folder's name, but the open spec requires the key.")
	if !loads {
		found.So("%s The folder's name will not do for one.", skillDropped)
	}
	if skillspec.NameProblem(skill.Folder()) == "" {
		line := "name: " + skillspec.NameValue(skill.Folder())
		// A line can be put first only where the keys start their lines.
		if found.Hint("add %q", line); skill.Root == nil || len(skill.Root.Members()) > 0 && skill.Content[skill.Root.Members()[0].Key.Offset-1] == '\n' && skill.Content[skill.Root.Offset] != '{' {
			found.Replace(skill.Start, skill.Start, line+skill.LineBreak())
		}
	}
}

func checkDescription(skill *skillspec.Skill, isMisspelt bool) (loads bool) {
	node := skill.Root.Get("description")
	checkCut(skill.File, skill.Frontmatter, "description")
	switch length := utf16Length(node.Str()); {
	case node == nil && !isMisspelt:
		skill.At(0, skillDescription, `there is no "description"`).
			So("Copilot shows the model the first lines of the body instead, and the open spec requires the key.").Hint("say what the skill does, and when to use it")
	case node.Kind() == document.String && strings.TrimSpace(node.Text()) == "":
		skill.At(node.Offset, skillDescription, "the description is empty").So("The model has nothing by which to choose this skill.").Hint("say what it does, and when to use it")
		return length <= maxDescription
	case length > maxDescription:
		skill.At(node.Offset, skillDescription, "the description has %d characters, and the limit is %d", length, maxDescription).So(skillDropped).Hint("move the details into the body")
		return false
	}
	return true
}

// utf16Length is a text's length in JavaScript.
func utf16Length(s string) (units int) {
	for _, r := range s {
		units += utf16.RuneLen(r)
	}
	return units
}
