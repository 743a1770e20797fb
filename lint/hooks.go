package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/parallel"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/spec"
)

var (
	hookRules = []*report.Rule{hookEvent, hookMatcher, hookScript}

	hookFileSchema = spec.Named("hooks.schema.json")
)

const hookFileDropped = "Copilot drops every hook in this file, and says nothing."

// hookSource is what the place of some hooks means for them.
type hookSource struct {
	dir        string // where they start, or "" if that is not known
	projectDir string // $COPILOT_PROJECT_DIR, if that is known
	pluginRoot string
	bounds     string // a script within this folder must be there; "" for hooks that are yet to be installed
	inSettings bool   // one bad entry voids the file
	forClaude  bool   // what only Claude Code knows is no mistake
}

func (p *project) ownHooks() hookSource {
	if p.User {
		return hookSource{bounds: fspath.Real(fspath.Home())}
	}
	return hookSource{dir: p.Root, projectDir: p.Root, bounds: p.Root}
}

func (pl plugin) hookSource() hookSource {
	return hookSource{dir: pl.root, pluginRoot: pl.root, bounds: pl.root, forClaude: pl.isForClaude()}
}

func (p *project) hookFolder() (abs, shown string) {
	if p.User {
		return p.Root + "/hooks", "~/.copilot/hooks/"
	}
	return p.Root + "/.github/hooks", ".github/hooks/ at the root of the repository"
}

func checkHooks(p *project) {
	sources := map[string]hookSource{}
	var paths []string
	seen := map[string]bool{}
	add := func(file string, source hookSource) {
		if target := fspath.Real(file); !seen[target] {
			seen[target], sources[file], paths = true, source, append(paths, file)
		}
	}
	for _, pl := range p.plugins {
		if file := p.pluginFile(pl, "hooks"); file != "" {
			add(file, pl.hookSource())
		}
	}
	folder, _ := p.hookFolder()
	for _, dir := range append([]string{folder}, p.configured("hookDirectories")...) {
		p.walk(dir, func(file string, e entry) bool {
			isHidden := strings.HasPrefix(e.name, ".")
			if !e.isDir && !isHidden && strings.HasSuffix(e.name, ".json") {
				add(file, p.ownHooks())
			}
			return !isHidden && !notOurs.Has(e.name)
		})
	}
	for _, file := range p.named(func(name string) bool { return text.Words(".json .jsonc .json5").Has(strings.ToLower(path.Ext(name))) }) {
		rel := strings.ToLower(p.rel(file))
		if !strings.Contains(rel, "hook") || seen[fspath.Real(file)] {
			continue
		}
		root, isPublished := peekJSON(file), strings.HasPrefix(rel, "hooks/") && !p.User && !p.isPluginHookPlace(file)
		switch {
		case isPublished && (hasHooks(root) || root == nil && path.Base(file) == "hooks.json"):
			add(file, hookSource{})
		case hasHooks(root):
			p.reportStrayHooks(file)
		}
	}
	parallel.Each(len(paths), func(i int) { p.checkHookFile(paths[i], sources[paths[i]]) })
}

// hasHooks tells a hook file from other JSON.
func hasHooks(root *document.Node) bool { return hasEvents(root.Get("hooks")) }

func hasEvents(object *document.Node) bool {
	return slices.ContainsFunc(object.Members(), func(m document.Member) bool {
		_, ok := nearestEvent(m.Key.Text())
		return ok
	})
}

func (p *project) isPluginHookPlace(file string) bool {
	pl := p.pluginAround(file)
	return pl != nil && slices.Contains(hookPlaces, strings.TrimPrefix(file, pl.root+"/"))
}

func (p *project) reportStrayHooks(file string) {
	folder, shown := p.hookFolder()
	switch {
	case p.isSample(file):
	case fspath.Within(file, folder):
		p.about(file).Report(misplaced, "Copilot reads only files whose names end in .json, and nothing whose name starts with a dot").So("These hooks never run.").Hint("rename it")
	case p.isPluginHookPlace(file):
		p.reportUnreadInPlugin(*p.pluginAround(file), file, "hooks")
	case p.isNearMiss(file) || p.User || strings.Contains(file, "/.github/hooks/"):
		p.reportMisplaced(file, shown)
	}
}

func (p *project) checkHookFile(abs string, source hookSource) {
	if !p.wants(abs) {
		return
	}
	file, ok := p.openJSON(abs, strictJSON, hookFileDropped)
	if !ok {
		return
	}
	root := file.root
	meant := checkSpelling(file.File, root, hookFileSchema.Keys())
	if root.Get("hooks") == nil && !slices.Contains(meant, "hooks") {
		reportNoHooks(file, source)
		return
	}
	for _, v := range hookFileSchema.Check(root) {
		// What lies deeper costs less than the file, and is checked event by event.
		if len(v.Path) == 1 {
			file.reportViolation(v, hookFileDropped)
		}
	}
	p.checkHookEvents(file, root.Get("hooks"), source)
}

func reportNoHooks(file jsonFile, source hookSource) {
	root := file.root
	found := file.At(root.Offset, badValue, `the file has no "hooks"`)
	isEntry := func(n *document.Node) bool {
		return slices.ContainsFunc(scriptKeys, func(key string) bool { return n.Get(key) != nil })
	}
	if source.pluginRoot != "" || root.Get("version").Kind() == document.Number || hasEvents(root) || isEntry(root) || slices.ContainsFunc(root.Items(), isEntry) {
		found.So(hookFileDropped).Hint(`write {"version": 1, "hooks": {"EVENT": [ENTRY]}}`)
		return
	}
	found.Milder(diag.Warning).So("Copilot takes all JSON in this folder for hooks, and logs an error for this file.").Hint("keep other JSON elsewhere")
}
