// Package gate is "skillspec verify": the house rules for every skill, and those for the dojo around them.
package gate

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/lint"
	"github.com/gustlock/gustlock/skillspec"
)

// Part is what to verify.
type Part string

// The parts.
const (
	Spec         Part = "spec"
	Plan         Part = "plan"
	Actions      Part = "actions"
	Tests        Part = "tests"
	Traceability Part = "traceability"
	All          Part = "all"
)

// Gate verifies one dojo.
type Gate struct {
	Root   skillspec.Root
	Strict bool          // is passed on to the traceability script
	Limit  time.Duration // for each program that is run
	Log    io.Writer     // gets what a failed program printed

	outcomes map[string]outcome // A second run, after fixes, does not repeat the programs.
}

// Result is what a run found.
type Result struct {
	Findings []*report.Finding
	Checked  []string // such as "11 skills"
}

type run struct {
	*Gate
	skills  *skillspec.Collection
	files   []*report.File
	checked []string
}

// Run verifies a part, or all of them.
func (g *Gate) Run(ctx context.Context, part Part) Result {
	r := &run{Gate: g}
	for _, step := range []struct {
		part  Part
		check func()
	}{
		{Spec, r.checkSkills}, {Spec, r.checkIndex}, {Spec, r.checkManifest}, {Spec, r.checkPersonas}, {Spec, r.checkScripts},
		{Plan, r.checkPlan}, {Actions, r.checkWorkflows}, {Actions, r.checkDependencies},
		{Tests, func() { r.runTests(ctx) }}, {Traceability, func() { r.runTraceability(ctx) }},
	} {
		if part == All || part == step.part {
			step.check()
		}
	}
	return Result{report.Collect(r.files), r.checked}
}

// CheckSkill applies the house rules to a skill, and those of lint's that are errors.
func CheckSkill(skill *skillspec.Shelved, hasServer func(id string) bool) {
	if skill.Readable {
		lint.CheckSkill(skill.Skill)
		skill.Findings = slices.DeleteFunc(skill.Findings, func(f *report.Finding) bool { return f.Severity != diag.Error })
		skillspec.House{HasServer: hasServer, Linted: true}.Check(skill)
	}
}

func (r *run) checkSkills() {
	registry := r.readRegistry()
	r.skills = r.Root.Load(func(skill *skillspec.Shelved) { CheckSkill(skill, registry.has) })
	r.files = append(r.files, r.skills.Problems...)
	byName := make(map[string]*skillspec.Shelved, len(r.skills.Skills))
	for _, skill := range r.skills.Skills {
		r.files = append(r.files, skill.File)
		if first, taken := byName[skill.Folder()]; taken {
			skill.At(skill.Start, duplicateName, "%s has this name too", r.Root.Rel(first.Dir())).
				So("Copilot uses only one of them, and the curator counts them as one.").Hint("rename or remove one")
		} else {
			byName[skill.Folder()] = skill
		}
	}
	registry.checkLinks(r.Root, byName)
	if r.count(len(r.skills.Skills), "skill"); len(r.skills.Skills) == 0 {
		r.about(skillspec.SkillsDir).Report(nothingToCheck, "there are no skills").So("The house rules were applied to nothing.").Hint("run skillspec new NAME, or skillspec add")
	}
}

func (r *run) count(n int, noun string) {
	if n > 0 {
		r.checked = append(r.checked, text.Count(n, noun))
	}
}

// about is for findings on a path from the root, which is not read.
func (r *run) about(rel string) *report.File {
	r.files = append(r.files, &report.File{Path: r.Root.Path(rel)})
	return r.files[len(r.files)-1]
}

func (r *run) has(rel string) bool { return fspath.Exists(r.Root.Path(rel)) }

func (r *run) open(rel string) (*report.File, bool) {
	file, ok := report.Open(r.Root.Path(rel))
	r.files = append(r.files, file)
	return file, ok
}

func (r *run) openYAML(rel string) (*report.File, *document.Node, bool) {
	file, ok := r.open(rel)
	root, err := document.ParseYAML(file.Content)
	if err != nil {
		reportSyntax(file, err.Offset, err.Message)
	}
	return file, root, ok && err == nil
}

func reportSyntax(file *report.File, offset int, message string) {
	file.At(offset, unparsable, "%s", message).So("Nothing in this file is checked.").Hint("mend the syntax")
}
