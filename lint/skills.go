package lint

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/parallel"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
)

var (
	skillFile = &report.Rule{
		ID: "skill-file", Severity: diag.Error, Summary: "a skill is not a SKILL.md in a folder of its own",
		Help: "Copilot looks only for that name, in capitals, even where the file system ignores letter case. It stops at the first folder that has one, " +
			"so a SKILL.md directly in the skills folder hides all the others.",
	}
	skillCollection = &report.Rule{
		ID: "skill-collection", Severity: diag.Note, Summary: "a top-level skills folder is not loaded",
		Help: `That is right for skills that you publish. To use them in this repository too, link .github/skills to ../skills, ` +
			`or put {"skillDirectories": ["skills"]} into .github/copilot/settings.json, which counts only in a trusted folder.`,
	}

	skillRules = []*report.Rule{skillFile, skillName, skillDescription, brokenLink, skillBudget, skillCollection}
)

// shelf is a folder in which skills are looked for.
type shelf struct {
	dir    string
	source string // Copilot's word for it, or "" if it does not load the folder here
	scope  string // skills compete for a name only within one of these
}

// shelved is a skill and where it was found.
type shelved struct {
	path string
	shelf

	// Of one that loads.
	file              *report.File
	name, description string
	nameAt            int
	isListed          bool // for the model
}

type skillSearch struct {
	*project
	found   []shelved
	claimed map[string]bool // the real paths of the shelves that have been searched
}

func checkSkills(p *project) {
	s := &skillSearch{project: p, claimed: map[string]bool{}}
	for _, shelf := range s.shelves() {
		s.search(shelf)
	}
	s.searchCollections()
	s.searchStrays()
	parallel.Each(len(s.found), func(i int) { s.check(&s.found[i]) })
	checkBudget(p, reportShadowed(p, s.found))
	checkCommands(p)
}

// shelves lists those that Copilot reads, in the order in which their skills win.
func (s *skillSearch) shelves() []shelf {
	var shelves []shelf
	if s.User {
		shelves = []shelf{{s.Root + "/skills", "personal", s.Root}, {fspath.Home() + "/.agents/skills", "personal", s.Root}}
	}
	for _, base := range s.bases {
		for folder := range strings.FieldsSeq(string(configFolders)) {
			shelves = append(shelves, shelf{base + "/" + folder + "/skills", "project", base})
		}
	}
	for _, dir := range s.configured("skillDirectories") {
		shelves = append(shelves, shelf{dir, shelves[0].source, s.Root})
	}
	for _, plugin := range s.plugins {
		for _, dir := range plugin.folders("skills") {
			shelves = append(shelves, shelf{dir, "plugin", "plugin " + plugin.root})
		}
	}
	return shelves
}

func (s *skillSearch) isClaimed(path string) bool {
	for ; !fspath.IsRoot(path); path = fspath.Dir(path) {
		if s.claimed[path] {
			return true
		}
	}
	return false
}

func (s *skillSearch) search(at shelf) {
	if e, ok := s.child(fspath.Dir(at.dir), path.Base(at.dir)); !ok || !e.isDir {
		if e.isLink {
			s.open(at.dir)
		}
		return
	}
	target := fspath.Real(at.dir)
	if s.isClaimed(target) {
		return
	}
	if s.claimed[target] = true; fspath.Within(target, s.Root) && !s.wasNamed(at.dir) {
		at.dir = target // Where the user edits it.
	}
	before := len(s.found)
	s.walk(at.dir, func(path string, e entry) bool { return s.visit(at, path, e) })
	if _, ok := s.child(at.dir, skillspec.FileName); !ok {
		return
	}
	top, hidden := at.dir+"/"+skillspec.FileName, len(s.found)-before
	if hidden == 0 || path.Base(at.dir) != "skills" { // A setting or a plugin may name one skill's own folder.
		s.found = append(s.found[:before], shelved{path: top, shelf: at})
		return
	}
	s.about(top).Report(skillFile, "this file makes the whole folder one skill").So("Copilot never sees the %s below it.", text.Count(hidden, "skill")).Hint("move it into a folder of its own")
}

// visit says whether to look further down for skills.
func (s *skillSearch) visit(at shelf, abs string, e entry) bool {
	switch {
	case !e.isDir:
		s.checkLoose(at, abs, e)
	case e.name == ".archive" || e.name == ".git":
	case strings.HasPrefix(e.name, "."):
		for _, hidden := range s.skillsBelow(abs) {
			s.reportMisplaced(hidden, "a folder whose name does not start with a dot, or to .archive")
		}
	default:
		if file, ok := s.child(abs, skillspec.FileName); !ok || file.isDir {
			return true
		}
		if e.isLink && s.claimed[fspath.Real(abs)] {
			break
		}
		if e.isLink {
			s.claimed[fspath.Real(abs)] = true
		}
		s.found = append(s.found, shelved{path: abs + "/" + skillspec.FileName, shelf: at})
	}
	return false
}

// skillsBelow looks among the project's files, which are sorted.
func (p *project) skillsBelow(dir string) []string {
	var below []string
	first, _ := slices.BinarySearch(p.files, dir+"/")
	for _, file := range p.files[first:] {
		if !strings.HasPrefix(file, dir+"/") {
			break
		}
		if strings.HasSuffix(file, "/"+skillspec.FileName) {
			below = append(below, file)
		}
	}
	return below
}

// checkLoose looks at a file on a shelf that belongs to no skill.
func (s *skillSearch) checkLoose(at shelf, abs string, e entry) {
	const unseen = "Copilot never sees this skill, and says nothing."
	dir, lower := path.Dir(abs), strings.ToLower(e.name)
	stem, _, _ := strings.Cut(lower, ".")
	_, hasSkill := s.child(dir, skillspec.FileName)
	switch {
	case e.isLink && !isReachable(abs) && e.name != skillspec.FileName:
		s.open(abs)
	case hasSkill || !strings.Contains(lower, ".md") && !strings.Contains(lower, ".markdown") && lower != "skill" && lower != "skill.txt":
	case dir != at.dir && len(s.skillsBelow(dir)) > 0: // A page about a group of skills.
	case dir != at.dir && (stem == "skill" || stem == "skills" && hasSkillHead(abs) || text.IsSwap(stem, "skill")):
		s.about(abs).Report(skillFile, "the file is called %s", text.Quote(e.name)).So(unseen).Hint("rename it to SKILL.md").Move(dir + "/" + skillspec.FileName)
	case !hasSkillHead(abs) || stem == "readme" && dir == at.dir:
	case dir == at.dir && stem != "skill":
		folder := e.name[:len(stem)]
		found := s.about(abs).Report(skillFile, "a skill needs a folder of its own").So(unseen).Hint("move it to %s/SKILL.md", folder)
		if content, _ := smallfile.Read(abs); len(linkCandidates(content)) == 0 && folder != "" && !e.isLink { // Relative links would not follow it.
			found.Move(dir + "/" + folder + "/" + skillspec.FileName)
		}
	default:
		s.about(abs).Report(skillFile, "the file is called %s", text.Quote(e.name)).So(unseen).Hint("make it the SKILL.md of a folder of its own")
	}
}

func hasSkillHead(path string) bool {
	content, _ := smallfile.Read(path) // What cannot be read is no skill to speak of.
	head := document.ParseFrontmatter(content)
	for f := range fields(content, head) {
		if f.key == "description" {
			return true
		}
	}
	return false
}

func (s *skillSearch) searchCollections() {
	isNoted := s.User
	for _, name := range []string{"skills", "optional-skills"} {
		dir, before := s.Root+"/"+name, len(s.found)
		if s.search(shelf{dir: dir, scope: dir}); len(s.found) > before && !isNoted {
			s.about(dir).Report(skillCollection, "these skills were checked as a collection to publish").
				So("Copilot does not load them in this repository.").Hint("to have it do so, link .github/skills to ../%s, or link single skills into it", name)
			isNoted = true
		}
	}
	if claude := fspath.Home() + "/.claude/skills"; s.User && len(s.Paths) == 0 {
		unread := slices.DeleteFunc(slices.Clone(s.list(claude)), func(e entry) bool {
			return !s.has(claude, e.name+"/"+skillspec.FileName) || slices.ContainsFunc(s.found, func(at shelved) bool { return path.Base(path.Dir(at.path)) == e.name })
		})
		if len(unread) > 0 {
			s.reportMisplaced(claude, "~/.copilot/skills, or link it from there")
		}
	}
}

// searchStrays takes the skills that no shelf holds.
func (s *skillSearch) searchStrays() {
	right := ".github/skills"
	if s.User {
		right = "~/.copilot/skills"
	}
	_, isCheckout := s.child(s.Root, ".git")
	isBare := !isCheckout && !s.User && !slices.ContainsFunc(s.list(s.Root), func(e entry) bool { return configFolders.Has(e.name) })
	warned := map[string]bool{}
	strays := s.named(func(name string) bool { return strings.EqualFold(name, skillspec.FileName) })
	slices.SortStableFunc(strays, func(a, b string) int { return cmp.Compare(len(a), len(b)) }) // A skill before those within it.
	for _, abs := range strays {
		dir, folders := path.Dir(abs), strings.Split(path.Dir(s.rel(abs)), "/")
		// A repository may be one skill, and a folder of skills may be checked on its own.
		isWhole := dir == s.Root && !s.User || isBare && len(folders) == 1 && !strings.HasPrefix(folders[0], ".")
		switch {
		case s.isClaimed(dir) || slices.ContainsFunc(folders, templateFolders.Has) && !s.wasNamed(abs):
		case path.Base(abs) != skillspec.FileName:
			if isWhole && hasSkillHead(abs) {
				s.checkLoose(shelf{}, abs, entry{name: path.Base(abs)})
			}
		default:
			s.found = append(s.found, shelved{path: abs, shelf: shelf{dir: path.Dir(dir), scope: path.Dir(dir)}})
			if s.claimed[dir] = dir != s.Root && !configFolders.Has(path.Base(dir)); !isWhole && !warned[path.Dir(dir)] {
				warned[path.Dir(dir)] = true
				s.reportMisplaced(abs, right+"/"+cmp.Or(strings.TrimLeft(path.Base(dir), "."), "NAME")+"/, with any skills beside it")
			}
		}
	}
}

func (s *skillSearch) check(at *shelved) {
	if !s.wants(at.path) && at.source == "" {
		return
	}
	skill, ok := skillspec.Read(at.path)
	if s.keep(skill.File); !ok {
		return
	}
	dir := skill.Dir()
	if checkSkill(&s.tree, skill, dir == s.Root || dir == at.dir) {
		at.file, at.name, at.description = skill.File, skill.Name(), skill.Root.Get("description").Text()
		at.isListed = !skill.Root.Get("disable-model-invocation").IsTrue()
		if name := skill.Root.Get("name"); name != nil {
			at.nameAt = name.Offset
		}
	}
	if nested := slices.DeleteFunc(s.skillsBelow(dir), func(p string) bool { return p == at.path }); len(nested) > 0 && dir != s.Root && !configFolders.Has(path.Base(dir)) {
		s.reportNested(skill, nested)
	}
}

// reportNested passes over the ones that the outer skill names, which are its reference pages.
func (s *skillSearch) reportNested(outer *skillspec.Skill, nested []string) {
	for _, abs := range nested {
		inner, _ := fspath.Rel(path.Dir(abs), outer.Dir())
		top, _, _ := strings.Cut(inner, "/")
		if !strings.Contains(outer.Content[outer.Body:], top+"/") {
			s.about(abs).Report(misplaced, "this skill is inside the skill %s", text.Quote(outer.Folder())).
				So("Copilot stops at the outer one, and never loads this.").Hint("move it beside that skill")
		}
	}
}

// reportShadowed returns the skills that keep their names.
func reportShadowed(p *project, all []shelved) []shelved {
	type slot struct{ scope, name string }
	taken := map[slot]shelved{}
	var winners []shelved
	for _, skill := range all {
		if skill.file == nil {
			continue
		}
		first, isTaken := taken[slot{skill.scope, skill.name}]
		if !isTaken {
			taken[slot{skill.scope, skill.name}], winners = skill, append(winners, skill)
		} else if fspath.Real(first.path) != fspath.Real(skill.path) {
			skill.file.At(skill.nameAt, shadowed, "%s is also the name of %s", text.Quote(skill.name), p.rel(first.path)).
				So("Copilot loads only one of them, and says nothing.").Hint("rename or remove one")
		}
	}
	return winners
}

// checkCommands takes Claude's commands, which Copilot loads as skills that need no frontmatter.
func checkCommands(p *project) {
	for _, base := range p.bases {
		for _, e := range p.list(base + "/.claude/commands") {
			if e.isDir || !strings.HasSuffix(e.name, ".md") {
				continue
			}
			file, ok := p.open(base + "/.claude/commands/" + e.name)
			if head := document.ParseFrontmatter(file.Content); ok && head.Fence == document.Closed && checkFrontmatter(file, head, skillDropped) {
				checkFields(file, head, skillSchema, skillDropped)
				checkCut(file, head, "description")
			}
		}
	}
}
