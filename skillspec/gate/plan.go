package gate

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/markdown"
	"github.com/gustlock/gustlock/skillspec"
)

func (r *run) checkPlan() {
	if !r.Root.KeepsState() {
		return
	}
	const effect = "The work has no plan to be checked against."
	r.checked = append(r.checked, "the plan")
	if !r.has(skillspec.LessonsFile) {
		r.about(skillspec.LessonsFile).Report(planRule, "there is no log of lessons").Milder(diag.Warning).So("Corrections are forgotten.").Hint("run skillspec init")
	}
	if !r.has(skillspec.PlanFile) {
		r.about(skillspec.PlanFile).Report(planRule, "there is no plan").So(effect).Hint("run skillspec init, and write the steps")
		return
	}
	file, ok := r.open(skillspec.PlanFile)
	if !ok {
		return
	}
	body := strings.TrimPrefix(file.Content, jsontext.BOM)
	blocks, _ := markdown.Outline(file.Content, len(file.Content)-len(body)) // What nests too deep is no plan either.
	placeholder := slices.IndexFunc(blocks, func(b markdown.Block) bool {
		step := b.Text(file.Content)
		return b.Nested && (step == "[ ] Step 1" || step == "[x] Step 1")
	})
	switch canonical := r.Root.IsCanonical(); {
	case !slices.ContainsFunc(blocks, func(b markdown.Block) bool { return b.Level == 0 }):
		file.Report(planRule, "the plan is empty").So(effect).Hint("write the steps")
	case placeholder >= 0 && !canonical:
		file.At(blocks[placeholder].Start, planRule, "the plan is still the scaffold").Milder(diag.Warning).So(effect).Hint("write the real steps")
	case placeholder < 0 && canonical:
		file.Report(planRule, "this is a real plan, in the repository from which dojos are copied").Milder(diag.Warning).
			So("Every copy starts with it.").Hint("restore the scaffold")
	}
}
