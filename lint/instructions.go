package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/parallel"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

var (
	instructionFile = &report.Rule{
		ID: "instruction-file", Severity: diag.Error, Summary: "an instruction file's name is not one that Copilot reads",
		Help: "In an instructions folder, a name must end in .instructions.md. The files that are always sent are .github/copilot-instructions.md, AGENTS.md, CLAUDE.md and GEMINI.md. Letter case does not count.",
	}

	instructionRules = []*report.Rule{instructionFile, applyToIgnored, applyToPattern, applyToUnmatched, excludedFromCLI, missingImport}
)

const (
	instructionSuffix   = ".instructions.md"
	mainInstructions    = "copilot-instructions.md"
	instructionsUnread  = "Copilot never reads these instructions, and says nothing."
	instructionsGarbled = "The model cannot read these instructions."
)

func checkInstructions(p *project) {
	g := &gathering{project: p, kind: "instructions", suffix: instructionSuffix}
	var found []gathered
	for _, at := range instructionShelves(p) {
		found = append(found, g.filesOn(at)...)
	}
	found = append(found, g.collection()...)
	found = append(found, g.strays(found)...)
	parallel.Each(len(found), func(i int) {
		switch f := found[i]; {
		case !p.wants(f.path):
		case !g.isMarked(f.path) && f.source != claudeRules:
			checkInstructionFileName(p, f.path)
		case hasSuffixInAnyCase(f.path, ".md"):
			if file, ok := p.open(f.path); ok && checkEncoding(file, instructionsGarbled) {
				checkScope(p, file, f.shelf)
			}
		}
	})
	for _, abs := range p.named(func(name string) bool { return standingName(name) != "" }) {
		if !g.wasSearched(abs) && !p.isMaterial(abs) {
			checkStanding(p, abs)
		}
	}
}

// claudeRules is the source of a shelf on which any Markdown file counts.
const claudeRules = "rules"

func instructionShelves(p *project) []shelf {
	var shelves []shelf
	if p.User {
		shelves = []shelf{{p.Root + "/instructions", "personal", p.Root}}
	}
	for _, base := range p.bases {
		shelves = append(shelves, shelf{base + "/.github/instructions", "project", base}, shelf{base + "/.claude/rules", claudeRules, base})
	}
	for _, dir := range p.configured("instructionDirectories") {
		shelves = append(shelves, shelf{dir, "custom", p.Root})
	}
	return shelves
}

// checkInstructionFileName looks at a file in an instructions folder that Copilot passes over.
func checkInstructionFileName(p *project, abs string) {
	name := path.Base(abs)
	stem := strings.TrimSuffix(name, path.Ext(name))
	if !text.Words(".md .mdc .markdown").Has(strings.ToLower(path.Ext(name))) && !hasSuffixInAnyCase(name, ".instructions") || strings.EqualFold(stem, "readme") {
		return
	}
	lastWord := strings.LastIndexAny(stem, ".-_")
	isNearlyMarked := text.Distance(strings.ToLower(stem[lastWord+1:]), "instructions") <= 2
	if isNearlyMarked && lastWord > 0 {
		stem = stem[:lastWord]
	}
	found := p.about(abs).Report(instructionFile, "the name does not end in %s", instructionSuffix).So(instructionsUnread).Hint("rename it to %s", stem+instructionSuffix)
	if content, _ := smallfile.Read(abs); isNearlyMarked || strings.Contains(content, "\napplyTo:") {
		found.Move(path.Dir(abs) + "/" + stem + instructionSuffix)
	} else { // It may be a page that the instructions link to.
		found.Milder(diag.Warning)
	}
}

// standingName returns the file that is always sent which a name is, or nearly is, or else "".
func standingName(name string) string {
	if !hasSuffixInAnyCase(name, ".md") {
		return ""
	}
	switch lower := strings.ToLower(name); {
	case lower == "agents.md" || name == "AGENT.md":
		return "AGENTS.md"
	case lower == "claude.md" || lower == "gemini.md":
		return strings.ToUpper(lower[:len(lower)-len(".md")]) + ".md"
	case strings.Contains(lower, "pilot") && !strings.HasSuffix(lower, instructionSuffix) && text.Distance(lower, mainInstructions) <= 2:
		return mainInstructions
	}
	return ""
}

// standingPlace is where a file that is always sent belongs, and whether it is plain that the one at abs was meant to be that.
func standingPlace(p *project, abs string) (right string, isMeant bool) {
	dir, name := path.Dir(abs), standingName(path.Base(abs))
	base := dir
	if configFolders.Has(path.Base(dir)) || path.Base(dir) == ".copilot" {
		base = path.Dir(dir)
	}
	switch {
	case p.User:
		return p.Root + "/" + mainInstructions, dir == p.Root
	case name == mainInstructions:
		return base + "/.github/" + name, base != dir || slices.Contains(p.bases, dir)
	}
	return base + "/" + name, strings.EqualFold(path.Base(abs), name) || slices.Contains(p.bases, base)
}

func checkStanding(p *project, abs string) {
	right, isMeant := standingPlace(p, abs)
	switch {
	case !isMeant:
	case strings.EqualFold(abs, right):
		// Copilot expands no @file in Gemini's.
		if file, ok := p.open(abs); ok && checkEncoding(file, instructionsGarbled) && path.Base(right) != "GEMINI.md" {
			checkImports(p, file)
		}
	case isCarriedBy(abs, right):
	case path.Dir(abs) == path.Dir(right) && standingName(path.Base(abs)) == mainInstructions:
		p.about(abs).Report(instructionFile, "the file is called %s", text.Quote(path.Base(abs))).So(instructionsUnread).Hint("rename it to %s", mainInstructions).Move(right)
	default:
		p.reportMisplaced(abs, p.rel(right))
	}
}

// isCarriedBy reports a file whose text reaches the model through another: its copy, or one that names it.
func isCarriedBy(abs, carrier string) bool {
	content, _ := smallfile.Read(abs) // What cannot be read has no copy.
	carried, err := smallfile.Read(carrier)
	inside, isBelow := fspath.Rel(abs, path.Dir(carrier))
	return err == nil && (content == carried || isBelow && strings.Contains(carried, inside))
}
