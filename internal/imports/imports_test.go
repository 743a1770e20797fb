package imports

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// samples are whole statements and what they import. ´ stands for a backquote.
var samples = map[Language][]struct{ source, want string }{
	JavaScript: {
		{`import a from "a"; import 'b'`, "a b"},
		{"import d, {\n a as b, // from 'no'\n type C, 'x-y' as from,\n} from\n 'a' with { type: 'json' };", "a"},
		{`import type * as from from "a";`, "a"},
		{`export * from "a"; export * as n from "b"; export type { T } from "c";`, "a b c"},
		{"export { a }\nexport const from = 'no';", ""},
		{"import x = require('a');", "a"},
		{"await import(/* lazy */ 'a'); require(´b´); f(...require('c'));", "a b c"},
		{"require('no' + x); require(´no/${x}´); x.require('no'); x?.import('no'); import.meta.url;", ""},
		{"// import 'no'\n/* require('no')\nimport 'no' */", ""},
		{`s = "import 'no'" + 'a\'require("no")';`, ""},
		{"s = ´\nimport 'no' ${ f({a: ´}´}, require('a')) } require('no')´;", "a"},
		{"r = /[/´]'require('no')/; q = a / 2; require('a'); q = b / 2;", "a"},
		{"x = <p>Don't <b>import a from 'no'</b></p>;\ny = <b>import 'no'</b>;", ""},
		{"o = { import: 'no', require: 'no' };", ""},
	},
	Python: {
		{"import os, db.models as m, c", "os db.models c"},
		{"from . import db, x as y", ".db .x"},
		{"from .. import *", ".."},
		{"from ..a.b import (\n c, # import no\n d,\n)", "..a.b"},
		{"from a \\\n import b\nimport c, \\\n d", "a c d"},
		{"if x: import a; import b", "a b"},
		{"def f():\n  yield from g\n  import a\n  raise E from e\nimport b", "a b"},
		{"'''\nimport no\n'''\ns = r\"\\\"import no\" # import no\nx = a // 2; import a", "a"},
	},
	CSharp: {
		{"using A.B; global using C; using static D.E; global using static global::F.G;", "A.B C D.E F.G"},
		{"using X = A.B<int>;\nusing\n C\n .D;", "A.B C.D"},
		{"using (var a = f()) {} using var b = f(); using No.Stream s = f();", ""},
		{"s = @\"\\\"; using A; s = @\"\"\"\nusing No;\"; c = '\"'; using B;", "A B"},
		{"s = \"\"\"\"\n\"\"\" using No;\n\"\"\"\"; /* using No; */\n#region using No;", ""},
	},
	Go: {
		{"import \"a\"\nimport (\n x \"b\"; . \"c\"\n // \"no\"\n _ ´d´\n)", "a b c d"},
		{"var s = ´\\\nimport \"no\"\\´; var r = '\"'", ""},
		{"import ()", ""},
	},
	Java: {
		{"import a.B; import static c.D.e; import f\n.*; import module g.h;", "a.B c.D.e f.* g.h"},
		{"String s = \"\"\"\nimport no.A;\n\"\"\"; // import no.B;", ""},
	},
	Rust: {
		{"use a::b; pub(crate) use ::c::{self, d as e, f::{g, *},\n}; extern crate h as i;", "a::b c c::d c::f::g c::f::* h"},
		{"use {a, r#type::b};", "a type::b"},
		{"/* /* */ use no; */ let s = r#\"\" use no; \\\"#; let t = \"\nuse no;\";", ""},
		{"fn f<'a>(x: &'a str) -> impl T + use<'a> { let c = '\"'; use a; let r#use = 1; }", "a"},
	},
}

func names(list []Import) string {
	var all []string
	for _, im := range list {
		all = append(all, im.Name)
	}
	return strings.Join(all, " ")
}

func withBackquotes(source string) string { return strings.ReplaceAll(source, "´", "`") }

func TestSamples(t *testing.T) {
	for language, list := range samples {
		for _, sample := range list {
			if got := names(language.Read(withBackquotes(sample.source))); got != sample.want {
				t.Errorf("want %q, got %q in:\n%s", sample.want, got, sample.source)
			}
		}
	}
}

// No statement may change how the next is read, and none counts in a comment or a string.
func TestStatementsInAnyOrder(t *testing.T) {
	for language, list := range samples {
		r := rand.New(rand.NewPCG(7, uint64(language)))
		comment := "// "
		if language == Python {
			comment = "# "
		}
		for range 500 {
			source, want := []string{"", "\uFEFF"}[r.IntN(2)], ""
			for range r.IntN(8) {
				sample := list[r.IntN(len(list))]
				switch code := withBackquotes(sample.source); r.IntN(4) {
				case 0:
					source += comment + strings.ReplaceAll(code, "\n", "\n"+comment) + "\n"
				case 1:
					source += fmt.Sprintf("s = %q;\n", code)
				default:
					source, want = source+code+"\n", want+" "+sample.want
				}
			}
			if r.IntN(2) == 0 {
				source = strings.ReplaceAll(source, "\n", "\r\n")
			}
			if got := names(language.Read(source)); got != strings.Join(strings.Fields(want), " ") {
				t.Fatalf("want %q, got %q in:\n%s", want, got, source)
			}
		}
	}
}

func TestResolve(t *testing.T) {
	for _, test := range []struct {
		file, source string
		want         Target
	}{
		{"src/ui/a.ts", "import '../db/x.js'", Target{Path: "src/db/x.js"}},
		{"src/ui/a.ts", "import '.hidden/x'", Target{}},
		{"src/app/ui/a.py", "from ..db.models import X", Target{"src/app/db/models", "app.db.models"}},
		{"app/a.py", "from . import db", Target{"app/db", "app.db"}},
		{"c/src/ui/a.rs", "use super::super::db::X;", Target{"c/src/db/X", "crate::db::X"}},
		{"src/ui/mod.rs", "use super::db;", Target{"src/db", "crate::db"}},
		{"src/ui/mod.rs", "mod tests { use super::db; }", Target{"src/ui/db", "crate::ui::db"}},
		{"src/lib.rs", "mod a { fn f() {} } use self::db;", Target{"src/db", "crate::db"}},
	} {
		if got := (File{t.TempDir(), test.file}).Resolve(LanguageOf(test.file).Read(test.source)[0]); got != test.want {
			t.Errorf("%s in %s: want %v, got %v", test.source, test.file, test.want, got)
		}
	}
}

func TestCraftedFilesAreQuick(t *testing.T) {
	for _, unit := range []string{"import ", "use a::{", "/*", "(/[", "`${", `"`, "#", "from .", "mod a{", "using a.", "'"} {
		source, start := strings.Repeat(unit, 200_000)+"\nimport use using", time.Now()
		for language := range samples {
			language.Read(source)
		}
		if took := time.Since(start); took > 5*time.Second {
			t.Errorf("%q repeated takes %v", unit, took)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, list := range samples {
		for _, sample := range list {
			f.Add(withBackquotes(sample.source))
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, file := range []string{"src/a.ts", "src/a.py", "a.cs", "a.go", "a.java", "src/a.rs"} {
			last := 0
			for _, im := range LanguageOf(file).Read(source) {
				if im.Name == "" || im.Offset < last || im.Offset >= len(source) {
					t.Errorf("%s: %+v follows offset %d", file, im, last)
				}
				last = im.Offset
				File{"/nowhere", file}.Resolve(im)
			}
		}
	})
}
