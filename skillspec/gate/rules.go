package gate

import (
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/skillspec"
)

var (
	duplicateName = &report.Rule{
		ID: "duplicate-name", Severity: diag.Error, Summary: "two skills of the dojo have one name",
		Help: "Names are unique across skills/ and optional-skills/, since the manifest and the record of use go by the name alone.",
	}
	nothingToCheck = &report.Rule{
		ID: "nothing-to-check", Severity: diag.Warning, Summary: "there are no skills, no workflows, or no tests in a tests folder",
		Help: "A gate that has looked at nothing should not pass in silence. Often the root is the wrong folder.",
	}
	unparsable = &report.Rule{
		ID: "unparsable", Severity: diag.Error, Summary: "a workflow, a registry or a list of dependencies cannot be parsed",
		Help: "The gate reads YAML, JSON and TOML with real parsers, and cannot vouch for a file that they refuse.",
	}
	indexDrift = &report.Rule{
		ID: "index-drift", Severity: diag.Warning, Summary: "skills.md is missing or does not match the skills",
		Help: "skillspec index rewrites the count, the categories and the entries, and keeps the prose around them.",
	}
	manifestRule = &report.Rule{
		ID: "bundled-manifest", Severity: diag.Error, Summary: "the list of bundled skills is empty, missing or out of date",
		Help: "The curator never moves a skill that .dojo/bundled-manifest.txt lists. skillspec index writes it. It is an error only if it is empty while there are skills to list.",
	}
	personaDrift = &report.Rule{
		ID: "persona-drift", Severity: diag.Warning, Summary: "agents/registry.yaml and agents/*.md name different personas",
		Help: "Each slug in the registry has a file of that name, and each file has a slug.",
	}
	scriptRoot = &report.Rule{
		ID: "script-root", Severity: diag.Warning, Summary: "a script of the dojo ignores DOJO_ROOT",
		Help: "With a profile, the dojo is not where its scripts are. Each scripts/*.sh and *.ps1 takes its paths from DOJO_ROOT, and none from ../.",
	}
	registryRule = &report.Rule{
		ID: "mcp-registry", Severity: diag.Error, Summary: "mcp/registry.yaml is incomplete, or lists a server twice",
		Help: "spec/mcp-registry.schema.json gives its keys. A link to a skill that is not there is a warning.",
	}
	planRule = &report.Rule{
		ID: "plan", Severity: diag.Error, Summary: "tasks/todo.md is missing or holds no plan, or tasks/lessons.md is missing",
		Help: "A missing or empty plan is an error, and the rest are warnings. In the repository from which dojos are copied, the plan should stay the scaffold.",
	}
	actionPin = &report.Rule{
		ID: "action-pin", Severity: diag.Error, Summary: "a workflow uses an action that is not pinned to a commit",
		Help: "A tag or a branch can be moved to other code, which then runs with your secrets. Use all 40 digits of a commit, or an image's sha256 digest.",
	}
	actionVersion = &report.Rule{
		ID: "action-version", Severity: diag.Warning, Summary: "a pinned action has no comment that gives its version",
		Help: "Readers and update bots learn from a comment such as # v4 which release the commit is.",
	}
	openRange = &report.Rule{
		ID: "dependency-range", Severity: diag.Error, Summary: "a PyPI or npm dependency lacks a floor or a ceiling",
		Help: "Without a ceiling, any later release is installed unseen. Write >=0.28.1,<1 or an exact version; ~=, ^ and ~ have both bounds.",
	}
	skillTests = &report.Rule{
		ID: "skill-tests", Severity: diag.Error, Summary: "a skill's tests fail, or cannot be run",
		Help: "pytest runs on each skill's tests/ in UTC and the C.UTF-8 locale, without *_TOKEN and *_API_KEY variables, and within --timeout.",
	}
	traceabilityRule = &report.Rule{
		ID: "traceability", Severity: diag.Error, Summary: "scripts/verify-traceability.sh fails",
		Help: "The script is the dojo's own. It runs with bash in the same environment as the tests, and with --strict under --check.",
	}
)

// Rules lists those that verify adds to lint's.
func Rules() []*report.Rule {
	return append(skillspec.Rules(), duplicateName, nothingToCheck, unparsable, indexDrift, manifestRule, personaDrift, scriptRoot,
		registryRule, planRule, actionPin, actionVersion, openRange, skillTests, traceabilityRule)
}
