package testenforcer

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// ecosystem is a language's conventions for tests.
type ecosystem struct {
	extensions text.Words
	testNames  string     // file names without the extension; % stands for the source's. The first is suggested
	exempt     string     // file names, with * for any text
	stems      text.Words // names that say nothing, so that the folder's counts
	roles      text.Words // endings of a source's name that its test may leave out
	sameFolder bool       // any test in the folder is related, and no other
	apart      bool       // tests are in a project of their own
}

var ecosystems = []ecosystem{
	{extensions: ".go", testNames: "%_test", exempt: "doc.go *.pb.go *.pb.gw.go *_gen.go *_string.go zz_* mock_* *_mock.go tools.go", sameFolder: true},
	{extensions: ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte", testNames: "%.test %.spec %.cy %.e2e %.e2e-spec %.test-d %-test %_test", stems: "index",
		exempt: "*.d.ts *.d.mts *.d.cts *.config.* *.min.js *.stories.* *.setup.* .*rc.*"},
	{extensions: ".py", testNames: "test_% %_test %_tests", stems: "__init__ __main__", exempt: "conftest.py setup.py noxfile.py manage.py *_pb2.py *_pb2_grpc.py"},
	{extensions: ".java .kt", testNames: "%Test %Tests %IT %Spec %TestCase Test%", exempt: "package-info.java module-info.java", roles: "impl", apart: true},
	{extensions: ".cs", testNames: "%Tests %Test %Specs %Facts", exempt: "*.g.cs *.Designer.cs AssemblyInfo.cs GlobalUsings.cs", apart: true},
	{extensions: ".rb", testNames: "%_spec %_test test_%", exempt: "schema.rb *_helper.rb version.rb", roles: "_controller"},
	{extensions: ".rs", testNames: "%_test %_tests test_%", stems: "lib main mod", exempt: "build.rs"},
}

const (
	testDirs   text.Words = "test tests __tests__ spec specs e2e androidTest integrationTest"
	exemptDirs text.Words = "vendor vendored third_party third-party external dist generated __generated__ gen testdata fixtures __fixtures__ __mocks__ " +
		"docs doc examples example benches migrations migrate"
)

type role int

const (
	other role = iota
	source
	test
)

// file is a path of the project, classified.
type file struct {
	abs, name string // name is from the top
	role      role
	ecosystem *ecosystem
	stem      string // the name that a source and its test have in common
}

func (en *enforcer) classify(abs, root string) file {
	name, _ := fspath.Rel(abs, root)
	base, dirs := path.Base(name), strings.Split(path.Dir(name), "/")
	f := file{abs: abs, name: name, stem: strings.TrimSuffix(base, path.Ext(base))}
	if i := slices.IndexFunc(ecosystems, func(e ecosystem) bool { return e.extensions.Has(path.Ext(base)) }); i >= 0 {
		f.ecosystem, f.role = &ecosystems[i], source
		if stem, ok := f.ecosystem.tested(f.stem); ok {
			f.role, f.stem = test, stem
		} else if !f.ecosystem.sameFolder && (f.stem == "tests" || slices.ContainsFunc(dirs, isTestDir)) {
			f.role = test
		}
	}
	settings := en.env.Tests
	switch {
	case en.env.Matches(settings.Exempt, abs):
		f.role = other
	case en.env.Matches(settings.Tests, abs):
		f.role = test
	case f.role != test && en.env.Matches(settings.Sources, abs):
		f.role = source
	case f.role == source && (slices.ContainsFunc(dirs, isExemptDir) || text.Words("build out target").Has(dirs[0]) || strings.Contains(base, ".generated.") || f.ecosystem.exempts(base)):
		f.role = other
	}
	if f.ecosystem != nil && (f.ecosystem.stems.Has(f.stem) || f.stem == "tests") {
		f.stem = path.Base(path.Dir(abs))
	}
	return f
}

func isTestDir(name string) bool   { return testDirs.Has(name) || strings.HasSuffix(name, ".Tests") }
func isExemptDir(name string) bool { return exemptDirs.Has(name) || filekind.IsGeneratedDir(name) }

// tested returns the source's name, if stem is a test's.
func (e *ecosystem) tested(stem string) (string, bool) {
	for pattern := range strings.FieldsSeq(e.testNames) {
		prefix, suffix, _ := strings.Cut(pattern, "%")
		rest, ok := strings.CutPrefix(stem, prefix)
		if ok && len(rest) > len(suffix) && strings.HasSuffix(rest, suffix) && (prefix != "Test" || !unicode.IsLower(rune(rest[0]))) { // Not Testimonial.
			return strings.TrimSuffix(rest, suffix), true
		}
	}
	return "", false
}

func (e *ecosystem) exempts(base string) bool {
	return slices.ContainsFunc(strings.Fields(e.exempt), func(pattern string) bool {
		matched, _ := path.Match(pattern, base) // The patterns are ours.
		return matched
	})
}

// ownStem is the name without the extension, even where stem is the folder's.
func (f file) ownStem() string { return strings.TrimSuffix(path.Base(f.name), path.Ext(f.name)) }

// suggestedTest names the usual test of a source file.
func (f file) suggestedTest() string {
	if f.ecosystem == nil {
		return "a test that is named after it"
	}
	if f.ecosystem.extensions == ".rs" {
		return "its #[cfg(test)] module, or a file in tests/"
	}
	pattern, _, _ := strings.Cut(f.ecosystem.testNames, " ")
	return text.Quote(strings.Replace(pattern, "%", strings.Trim(f.ownStem(), "_"), 1) + strings.NewReplacer(".vue", ".ts", ".svelte", ".ts").Replace(path.Ext(f.name)))
}
