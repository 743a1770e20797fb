package gate

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/markdown"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
)

const runIndex = "run skillspec index"

// firstDifference is the start of the first line in which a file is not as it should be.
func firstDifference(file skillspec.Generated) int {
	at := 0
	for at < len(file.Old) && at < len(file.New) && file.Old[at] == file.New[at] {
		at++
	}
	return strings.LastIndexByte(file.Old[:at], '\n') + 1
}

func (r *run) checkIndex() {
	const effect = "Whoever goes by the index gets a wrong picture of the skills."
	index, err := r.skills.Index()
	file := r.about(skillspec.IndexFile)
	switch file.Content = index.Old; {
	case errors.Is(err, skillspec.ErrIndexShape):
		if differing := r.differingLinks(index.Old); len(differing) > 0 {
			file.Report(indexDrift, "the index and the folders differ in %s", text.List(differing)).So(effect).Hint("edit it by hand: %v", err)
		}
	case err != nil:
		file.ReportUnreadable(err).Hint("mend or remove it")
	case !index.Exists:
		file.Report(indexDrift, "there is no index").So("Nothing lists the skills.").Hint(runIndex)
	case !index.IsCurrent():
		message := "the index is out of date"
		if differing := r.differingLinks(index.Old); len(differing) > 0 {
			message += ": it and the folders differ in " + text.List(differing)
		}
		file.At(firstDifference(index), indexDrift, "%s", message).So(effect).Hint(runIndex).Replace(0, len(index.Old), index.New)
	}
}

// differingLinks returns the skills that are only in the index, or only on the disk.
func (r *run) differingLinks(index string) (differing []string) {
	linked := map[string]bool{}
	for _, link := range markdown.Links(index) {
		to := strings.TrimPrefix(link.Destination, "./")
		if shelf, _, _ := strings.Cut(to, "/"); (shelf == skillspec.SkillsDir || shelf == skillspec.OptionalDir) && strings.HasSuffix(to, "/"+skillspec.FileName) {
			linked[to] = true
		}
	}
	for _, skill := range r.skills.Skills {
		link := r.skills.Link(skill)
		linked[link] = !linked[link]
	}
	for link, differs := range linked {
		if differs {
			differing = append(differing, strings.TrimSuffix(link, "/"+skillspec.FileName))
		}
	}
	slices.Sort(differing)
	return differing
}

func (r *run) checkManifest() {
	if !r.Root.KeepsState() {
		return
	}
	const effect = "The curator cannot tell which skills are bundled."
	manifest, err := r.skills.Manifest()
	file := r.about(skillspec.ManifestFile)
	file.Content = manifest.Old
	listed, wanted := skillspec.ManifestNames(manifest.Old), skillspec.ManifestNames(manifest.New)
	slices.Sort(listed)
	var found *report.Finding
	switch {
	case err != nil:
		file.ReportUnreadable(err).Hint("mend or remove it")
	case !manifest.Exists:
		file.Report(manifestRule, "there is no list of bundled skills").Milder(diag.Warning).So(effect).Hint(runIndex)
	case len(listed) == 0 && len(wanted) > 0:
		found = file.Report(manifestRule, "the list of bundled skills is empty")
	case !slices.Equal(listed, wanted):
		found = file.At(firstDifference(manifest), manifestRule, "the list of bundled skills is out of date").Milder(diag.Warning)
	}
	if found != nil {
		found.So(effect).Hint(runIndex).Replace(0, len(manifest.Old), manifest.New)
	}
}

func (r *run) checkPersonas() {
	const personaRegistry = "agents/registry.yaml"
	if !r.has(personaRegistry) {
		return
	}
	file, root, ok := r.openYAML(personaRegistry)
	if !ok {
		return
	}
	entries, _ := os.ReadDir(r.Root.Path("agents")) // A file in it has just been read.
	var personas []string
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Name(), ".md"); ok && name != "README" {
			personas = append(personas, strings.TrimSuffix(name, ".agent"))
		}
	}
	listed := map[string]bool{}
	for _, slug := range slugs(root) {
		if listed[slug.Text()] = true; !slices.Contains(personas, slug.Text()) {
			file.At(slug.Offset, personaDrift, "there is no file for the persona %s", text.Quote(slug.Text())).So("Work given to it has no instructions.").Hint("write the file, or remove the entry")
		}
	}
	for _, persona := range personas {
		if !listed[persona] {
			file.Report(personaDrift, "the persona %s is not listed", text.Quote(persona)).So("No work is given to it.").Hint("add an entry with that slug")
		}
	}
}

// slugs finds them in any list, whatever key it stands under.
func slugs(n *document.Node) (found []*document.Node) {
	for _, item := range n.Items() {
		if slug := item.Get("slug"); slug != nil {
			found = append(found, slug)
		}
	}
	for _, member := range n.Members() {
		found = append(found, slugs(member.Value)...)
	}
	return found
}
