package testenforcer

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

// testFile is a test that a commit changes, read once however many sources there are.
type testFile struct {
	file
	pkg   string // the nearest folder with a build of its own
	home  string // the part of the project that it is kept with
	named map[string]bool
	// mentions has the words of its imports, or where a file is a class, which needs none, all words.
	mentions map[string]bool
}

func newTestFile(f file, root string) *testFile {
	t := &testFile{file: f, pkg: fspath.Dir(f.abs), home: root, named: map[string]bool{fold(f.stem): true}, mentions: map[string]bool{}}
	for len(t.pkg) > len(root) && !filekind.IsPackage(t.pkg) {
		t.pkg = fspath.Dir(t.pkg)
	}
	for dir := range strings.SplitSeq(path.Dir(f.name), "/") {
		if isTestDir(dir) {
			break
		}
		t.home = fspath.Join(t.home, dir)
	}
	if path.Base(t.home) == "src" && t.home != root {
		t.home = fspath.Dir(t.home)
	}
	// test_cart_total.py and cart.total.test.ts are both tests of cart.
	parts := strings.Split(strings.ReplaceAll(fold(path.Base(f.name)), ".", "_"), "_")
	for i := range parts {
		for j := range i {
			t.named[strings.Join(parts[j:i], "_")] = true
		}
	}
	for line := range strings.Lines(smallfile.Text(f.abs)) {
		if f.ecosystem != nil && f.ecosystem.apart || slices.ContainsFunc([]string{"import", "from ", "require", "use "}, func(word string) bool { return strings.Contains(line, word) }) {
			for word := range text.Identifiers(strings.ReplaceAll(line, "-", "_")) {
				t.mentions[fold(word)] = true
			}
		}
	}
	return t
}

func (t *testFile) covers(s file) bool {
	stem := fold(s.stem)
	switch e := s.ecosystem; {
	case e == nil:
		return t.named[stem] || t.mentions[stem]
	case t.ecosystem != nil && e != t.ecosystem:
		return false
	case e.sameFolder && t.ecosystem != nil:
		return path.Dir(s.name) == path.Dir(t.name)
	case !e.apart && !fspath.Within(s.abs, t.pkg):
		return false
	case path.Ext(s.name) == ".rs" && strings.Contains("/"+t.name, "/tests/"):
		return true // A crate's integration tests see only its public face.
	case !e.apart && t.ecosystem != nil && !fspath.Within(s.abs, t.home): // Each part of a project may have its own models.py.
		return t.imports(stem) && t.mentions[fold(path.Base(path.Dir(s.name)))]
	case path.Base(t.name) == "tests.py": // Django's, for the whole app.
		return true
	}
	for suffix := range strings.FieldsSeq(string(s.ecosystem.roles)) {
		if subject, ok := strings.CutSuffix(stem, suffix); ok && subject != "" && t.named[subject] {
			return true
		}
	}
	return t.named[strings.ReplaceAll(stem, ".", "_")] || t.named[stem] || t.named[fold(s.ownStem())] || t.imports(stem)
}

// imports goes by each word of a name such as "cart.service".
func (t *testFile) imports(stem string) bool {
	for word := range strings.SplitSeq(stem, ".") {
		if !t.mentions[word] {
			return false
		}
	}
	return true
}

func fold(name string) string {
	return strings.Trim(strings.ToLower(strings.ReplaceAll(name, "-", "_")), "_")
}
