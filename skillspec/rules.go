package skillspec

import (
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/report"
)

var (
	noSkill = &report.Rule{
		ID: "unseen-skill", Severity: diag.Error, Summary: "a skill of the dojo is not a SKILL.md in a folder of its own",
		Help: "Copilot, the index and the curator look only for skills/NAME/SKILL.md, with the file's name in capitals.",
	}
	requiredKey = &report.Rule{
		ID: "required-key", Severity: diag.Error, Summary: "a skill lacks a key that the dojo requires",
		Help: "Every skill has name, description, tier, category, created_by and platforms. The index sorts by them, and the curator decides by them.",
	}
	keyValue = &report.Rule{
		ID: "key-value", Severity: diag.Error, Summary: "a key has a type or a value that the dojo does not allow",
		Help: "tier, category, created_by, platforms and verifier take their values from fixed lists. tags and config are lists of text, and mcp has the lists required and optional.",
	}
	unknownKey = &report.Rule{
		ID: "unknown-skill-key", Severity: diag.Warning, Summary: "a key is known to neither the dojo, Copilot nor the open spec",
		Help: "Nothing reads it, so it is often a misspelling. Put data of your own under metadata.",
	}
	tierPlace = &report.Rule{
		ID: "tier-place", Severity: diag.Error, Summary: "a skill's tier does not match the folder that it is in",
		Help: "core and practical skills are in skills/, which Copilot loads. optional ones are in optional-skills/, which it does not.",
	}
	authorForm = &report.Rule{
		ID: "author", Severity: diag.Error, Summary: "the author is not given as Name (@handle), or Copilot comes first",
		Help: "A person answers for each skill. Join several authors with a comma and a space. Copilot may follow, and needs no handle.",
	}
	descriptionForm = &report.Rule{
		ID: "description-form", Severity: diag.Error, Summary: "a description is over 60 characters or does not end with a full stop",
		Help: "Every description is in every prompt, within a budget of about 15,000 characters. Move details to the section When to Use.",
	}
	descriptionStyle = &report.Rule{
		ID: "description-style", Severity: diag.Warning, Summary: "a description has several sentences or repeats the name",
		Help: "The model sees the name beside the description. Spend the one sentence on what the name does not say.",
	}
	bannedWord = &report.Rule{
		ID: "banned-word", Severity: diag.Error, Summary: "a skill praises itself",
		Help: "These words fail a description and draw a warning in the body, outside code: advanced, comprehensive, cutting-edge, intelligent, powerful, revolutionary, robust and seamless.",
	}
	title = &report.Rule{
		ID: "title", Severity: diag.Error, Summary: `a skill does not open with "# <Name> Skill"`,
		Help: "The body starts with a first-level heading that names the skill and ends in the word Skill.",
	}
	opening = &report.Rule{
		ID: "opening", Severity: diag.Warning, Summary: "the title is not followed by two or three sentences",
		Help: "They say what the skill does and what it does not do, so that the model can leave the wrong skill at once.",
	}
	sections = &report.Rule{
		ID: "sections", Severity: diag.Error, Summary: "one of the seven sections is missing or out of order",
		Help: "The second-level headings are When to Use, Prerequisites, How to Run, Quick Reference, Procedure, Pitfalls and Verification. " +
			"A heading may have more words after these, and other sections may be added. A heading in a fenced block does not count.",
	}
	tooLong = &report.Rule{
		ID: "skill-length", Severity: diag.Error, Summary: "a skill has over 500 lines",
		Help: "The whole file enters the context at each use. Move what is seldom needed into references/, and link to it.",
	}
	shellTool = &report.Rule{
		ID: "shell-tool", Severity: diag.Warning, Summary: "prose names a shell tool where Copilot has its own",
		Help: "Shell tools differ between systems, and need approval. Name view, edit, create, grep, glob, web_fetch or web_search. " +
			`Fenced blocks, the list of prerequisites, advice against a tool and ordinary English, as in "find the cause", do not count.`,
	}
	unknownFolder = &report.Rule{
		ID: "unknown-folder", Severity: diag.Warning, Summary: "a skill has a folder that the dojo does not know",
		Help: "The folders beside SKILL.md are these: " + string(supportFolders) + ". Only scripts is audited, and only tests is run.",
	}
	scriptTwin = &report.Rule{
		ID: "script-twin", Severity: diag.Warning, Summary: "a skill's x.sh has no x.ps1",
		Help: "On Windows, Copilot runs PowerShell. A skill that does not list windows needs no twin.",
	}
	platformAudit = &report.Rule{
		ID: "platform", Severity: diag.Error, Summary: "a skill lists a platform, and its scripts use what that lacks",
		Help: "That is fcntl, termios, os.setsid, signal.SIGKILL, /proc, /tmp, here-documents, osascript, apt or systemctl. Comments do not count.",
	}
	unknownServer = &report.Rule{
		ID: "mcp-id", Severity: diag.Error, Summary: "a skill names an MCP server that is not in mcp/registry.yaml",
		Help: "The registry lists the servers that have been vetted, with how to install them and the least access that they need.",
	}
)

// Rules lists those of [Root.Load] and [House.Check].
func Rules() []*report.Rule {
	return []*report.Rule{
		noSkill, requiredKey, keyValue, unknownKey, tierPlace, authorForm, descriptionForm, descriptionStyle, bannedWord,
		title, opening, sections, tooLong, shellTool, unknownFolder, scriptTwin, platformAudit, unknownServer,
	}
}
