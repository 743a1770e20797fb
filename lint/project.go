package lint

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/parallel"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

// project is what the areas share. They run at the same time, so its methods are safe for concurrent use.
type project struct {
	Target
	tree

	// files is every file that may be configuration, sorted. No link to a folder was followed to find them.
	files []string
	// bases are the folders that have a .github, .agents or .claude, and Root. A session can start in any.
	bases []string
	// plugins are the folders that have a plugin's manifest.
	plugins []plugin

	realPaths []string // Paths, without links

	mu      sync.Mutex
	reports []*report.File
}

// notOurs are folders whose content is someone else's, or broken on purpose.
const notOurs text.Words = ".git node_modules bower_components vendor .venv venv site-packages __pycache__ target .next .cache testdata fixtures __fixtures__ .archive"

// templateFolders hold what is yet to be copied and filled in.
const templateFolders text.Words = "template templates"

// userFolders are the ones in Copilot's own folder that a user writes into. The rest holds its sessions and packages.
const userFolders text.Words = "skills agents instructions hooks extensions prompts commands skill agent instruction hook extension"

func newProject(target Target) *project {
	p := &project{Target: target}
	for _, wanted := range p.Paths {
		p.realPaths = append(p.realPaths, fspath.Real(wanted))
	}
	if !p.User {
		p.bases = []string{p.Root}
	}
	// Level by level, so that both cores read folders.
	for level := []string{p.Root}; len(level) > 0; {
		parallel.Each(len(level), func(i int) { p.list(level[i]) })
		var next []string
		for _, dir := range level {
			next = p.survey(dir, next)
		}
		level = next
	}
	slices.Sort(p.files)
	p.plugins = findPlugins(p)
	return p
}

func (p *project) survey(dir string, next []string) []string {
	if _, isCheckout := p.child(dir, ".git"); isCheckout && !p.leadsToWanted(dir) && dir != p.Root {
		return next
	}
	for _, e := range p.list(dir) {
		path := strings.TrimSuffix(dir, "/") + "/" + e.name
		if e.isDir && configFolders.Has(e.name) && !p.User && !slices.Contains(p.bases, dir) && !p.isTemplate(dir) {
			p.bases = append(p.bases, dir)
		}
		switch {
		case !e.isDir:
			p.files = append(p.files, path)
		case e.isLink:
		case p.leadsToWanted(path):
			next = append(next, path)
		case notOurs.Has(e.name) || p.User && dir == p.Root && !userFolders.Has(e.name):
		case p.wants(path) || p.isConfig(path):
			next = append(next, path)
		}
	}
	return next
}

// isTemplate reports a project that is yet to be filled in.
func (p *project) isTemplate(dir string) bool {
	return slices.ContainsFunc(strings.Split(p.rel(dir), "/"), templateFolders.Has) && !p.wasNamed(dir) && !p.leadsToWanted(dir)
}

// isConfig reports a folder that bears on the rest, even if it was not asked about.
func (p *project) isConfig(abs string) bool {
	return slices.ContainsFunc(strings.Split(p.rel(abs), "/"), func(name string) bool {
		return configFolders.Has(name) || name == ".plugin" || name == ".claude-plugin"
	})
}

func (p *project) wants(abs string) bool {
	if len(p.Paths) == 0 || slices.ContainsFunc(p.Paths, func(wanted string) bool { return wanted == p.Root || fspath.Within(abs, wanted) }) {
		return true
	}
	target := fspath.Real(abs) // Copilot may find by a link what was named by its place, or the other way round.
	return slices.ContainsFunc(p.realPaths, func(wanted string) bool { return fspath.Within(target, wanted) })
}

func (p *project) leadsToWanted(dir string) bool {
	return slices.ContainsFunc(p.Paths, func(wanted string) bool { return fspath.Within(wanted, dir) })
}

// rel is a path from the root, or whole if it lies elsewhere.
func (p *project) rel(abs string) string {
	if inside, ok := fspath.Rel(abs, p.Root); ok {
		return inside
	}
	return abs
}

// named returns those of the files whose last name passes the test.
func (p *project) named(test func(name string) bool) []string {
	var found []string
	for _, file := range p.files {
		if test(file[strings.LastIndexByte(file, '/')+1:]) {
			found = append(found, file)
		}
	}
	return found
}

// keep has a file's findings reported.
func (p *project) keep(file *report.File) *report.File {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reports = append(p.reports, file)
	return file
}

// open reads a file to check it. If it cannot, that is reported.
func (p *project) open(path string) (*report.File, bool) {
	file, ok := report.Open(path)
	return p.keep(file), ok
}

// about is for a finding on a file or folder whose content does not matter.
func (p *project) about(path string) *report.File { return p.keep(&report.File{Path: path}) }

// peekJSON reads a file for what it says of others. Its own mistakes are for its own area to report.
func peekJSON(path string) *document.Node {
	content, _ := smallfile.Read(path)
	root, _, _ := document.ParseJSON(content)
	return root
}

// settingsFiles lists the files whose settings Copilot applies.
func (p *project) settingsFiles() []string {
	if p.User {
		return []string{p.Root + "/settings.json"}
	}
	return []string{p.Root + "/.github/copilot/settings.json", p.Root + "/.github/copilot/settings.local.json"}
}

// configured returns the folders that a setting such as "skillDirectories" names.
func (p *project) configured(key string) []string {
	var dirs []string
	for _, file := range p.settingsFiles() {
		for _, item := range peekJSON(file).Get(key).Items() {
			if rest, ok := strings.CutPrefix(item.Str(), "~/"); ok {
				dirs = append(dirs, fspath.Join(fspath.Home(), rest))
			} else if item.Str() != "" {
				dirs = append(dirs, fspath.Join(p.Root, item.Str()))
			}
		}
	}
	return dirs
}

// dropIgnored leaves out what git ignores, such as a build's copies, unless
// Copilot reads it all the same or it was asked for by name.
func (p *project) dropIgnored() {
	repo := git.Open(p.Root)
	if repo == nil || p.User {
		return
	}
	var doubtful []string
	for _, file := range p.reports {
		inside, ok := fspath.Rel(file.Path, repo.Root)
		if ok && len(file.Findings) > 0 && !p.isReadAnyway(file.Path) && !p.wasNamed(file.Path) {
			doubtful = append(doubtful, inside)
		}
	}
	if len(doubtful) == 0 {
		return
	}
	paths, _ := repo.Ignored(context.Background(), doubtful) // Without git, nothing is left out.
	ignored := text.Set(paths)
	p.reports = slices.DeleteFunc(p.reports, func(file *report.File) bool {
		inside, _ := fspath.Rel(file.Path, repo.Root)
		return ignored[inside]
	})
}

// isSample reports a file that is there to be copied or looked at, and so is in its right place.
func (p *project) isSample(abs string) bool {
	const samples = templateFolders + " example examples sample samples docs assets references"
	return !p.wasNamed(abs) && slices.ContainsFunc(strings.Split(path.Dir(p.rel(abs)), "/"), samples.Has)
}

// isNearMiss reports a file in one of the folders where people expect Copilot to look.
func (p *project) isNearMiss(abs string) bool {
	top, _, isDeep := strings.Cut(p.rel(abs), "/")
	return !isDeep || text.Words(".github .copilot .agents").Has(top)
}

// isReadAnyway reports a path where git's ignore rules do not matter: local settings are ignored on purpose.
func (p *project) isReadAnyway(abs string) bool {
	top, _, isDeep := strings.Cut(p.rel(abs), "/")
	return !isDeep || configFolders.Has(top) || text.Words("skills agents instructions hooks plugins extensions").Has(top)
}

func (p *project) wasNamed(abs string) bool {
	return slices.ContainsFunc(p.Paths, func(wanted string) bool { return wanted != p.Root && fspath.Within(abs, wanted) })
}

// plugin is a folder with a manifest, which need not be valid, or with none but a marketplace's entry.
type plugin struct {
	root     string
	manifest string
	fields   *document.Node // of the manifest; nil if it cannot be parsed
}

// manifestFolders are where a plugin's manifest is looked for, in order.
var manifestFolders = []string{".plugin", "", ".github/plugin", ".claude-plugin"}
