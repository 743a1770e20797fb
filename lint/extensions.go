package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

var (
	extensionFile = &report.Rule{
		ID: "extension-file", Severity: diag.Error, Summary: "an extension is not an extension.mjs in a folder of its own",
		Help: "Copilot starts NAME/extension.mjs, or .js or .cjs, directly below .github/extensions, ~/.copilot/extensions or a plugin's extensions. " +
			"It does not compile TypeScript, and says nothing of a folder without that file.",
	}

	extensionRules = []*report.Rule{extensionFile}
)

const extensionEntries text.Words = "extension.mjs extension.js extension.cjs"

const extensionUnseen = "Copilot never starts this extension, and says nothing."

func checkExtensions(p *project) {
	home, shown := p.Root+"/.github/extensions", ".github/extensions"
	if p.User {
		home, shown = p.Root+"/extensions", "~/.copilot/extensions"
	}
	// A top-level folder is a collection to publish.
	shelves := []string{home, p.Root + "/extensions"}
	for _, pl := range p.plugins {
		if place := pl.places("extensions")[0]; p.has(pl.root, place) {
			shelves = append(shelves, pl.root+"/"+place)
		}
	}
	slices.Sort(shelves)
	shelves = slices.Compact(shelves)
	for _, shelf := range shelves {
		if count := p.checkExtensionShelf(shelf); count > 0 && p.User {
			p.checkExtensionsAreOn(shelf)
		}
	}
	for _, file := range p.named(extensionEntries.Has) {
		isShelved := slices.ContainsFunc(shelves, func(shelf string) bool { return fspath.Within(file, shelf) })
		switch pl := p.pluginAround(file); {
		case isShelved || p.isSample(file) || !joinsSession(file):
		case pl != nil && path.Dir(path.Dir(file)) == pl.root+"/extensions":
			p.reportMisplaced(file, p.rel(pl.root+"/"+pl.places("extensions")[0])+"/")
		case p.User || p.isNearMiss(file) && path.Dir(file) != p.Root:
			p.reportMisplaced(file, shown+"/NAME/")
		}
	}
}

// joinsSession tells an extension from a module that one imports, and from an editor's extension.
func joinsSession(file string) bool {
	content, _ := smallfile.Read(file) // What cannot be read is no extension to speak of.
	return strings.Contains(content, "joinSession") || strings.Contains(content, "@github/copilot-sdk/extension")
}

func isModule(name string) bool {
	return text.Words(".mjs .js .cjs .ts .mts").Has(strings.ToLower(path.Ext(name)))
}

// checkExtensionShelf returns how many extensions Copilot finds there.
func (p *project) checkExtensionShelf(shelf string) (count int) {
	// Under a bare "extensions" may lie any product's, so there the name alone proves nothing.
	isCopilots := p.User || strings.HasSuffix(shelf, "/.github/extensions")
	isMeant := func(file string) bool {
		name := strings.ToLower(path.Base(file))
		return isModule(name) && (isCopilots && strings.TrimSuffix(name, path.Ext(name)) == "extension" || joinsSession(file))
	}
	var loose []string
	for _, e := range p.list(shelf) {
		abs := shelf + "/" + e.name
		switch {
		case strings.HasPrefix(e.name, ".") || notOurs.Has(e.name):
		case !e.isDir:
			loose = append(loose, abs)
		case slices.ContainsFunc(p.list(abs), func(e entry) bool { return extensionEntries.Has(e.name) }):
			count++
		default:
			p.checkEntryless(abs, isCopilots, isMeant)
		}
	}
	for _, file := range loose {
		if isMeant(file) || isCopilots && count == 0 && path.Ext(file) == ".mjs" {
			p.about(file).Report(extensionFile, "an extension needs a folder of its own").So(extensionUnseen).Hint("move it to NAME/extension.mjs")
		}
	}
	return count
}

// checkEntryless looks at a folder without an entry, which may as well hold code that extensions share.
func (p *project) checkEntryless(dir string, isCopilots bool, isMeant func(file string) bool) {
	for _, e := range p.list(dir) {
		abs := dir + "/" + e.name
		switch {
		case e.isDir && isCopilots && p.has(abs, "extension.mjs"):
			p.about(abs+"/extension.mjs").Report(extensionFile, "this is one folder too deep").So(extensionUnseen).Hint("move it up")
		case e.isDir || !isMeant(abs):
		case !strings.HasSuffix(e.name, "ts"):
			p.about(abs).Report(extensionFile, "the file is called %s", text.Quote(e.name)).So(extensionUnseen).Hint("rename it to extension.mjs")
			return
		case isCopilots: // One that is to be published may be built first.
			p.about(abs).Report(extensionFile, "Copilot does not compile TypeScript").So(extensionUnseen).Hint("build it to extension.mjs")
			return
		}
	}
}

func (p *project) checkExtensionsAreOn(shelf string) {
	if settings, err := copilot.ReadSettings(p.Root + "/settings.json"); err == nil && !settings.ExtensionsFlagged() && !settings.ExtensionsDisabled() {
		p.about(shelf).Report(noEffect, "extensions are not switched on").Milder(diag.Warning).
			So("Copilot starts none of these, unless its environment switches them on.").Hint(`put "enabledFeatureFlags": {"EXTENSIONS": true} into settings.json`)
	}
}
