package architecture_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	architecture "github.com/gustlock/gustlock/extensions/architecture-enforcer"
	"github.com/gustlock/gustlock/internal/policytest"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/policy"
)

const uiRule = `{"from": "^src/ui/", "cannotImport": "^src/db/|^pg$", "reason": "Use a service."}`

type agent struct{ *policytest.Agent }

func start(t *testing.T, rules ...string) (agent, *testrepo.Home) {
	t.Helper()
	h := testrepo.Empty(t, t.TempDir()).Enter(t)
	if rules != nil {
		h.Write(architecture.RulesFile, "{\"rules\": [\n"+strings.Join(rules, ",\n")+"]}")
	}
	return agent{policytest.Start(t, h, policy.NewSet(architecture.Policy), "a")}, h
}

// edit gives a file new content, with a call that shows none of it.
func (a agent) edit(name, content string) string {
	a.T.Helper()
	call := policy.Call{Writes: []policy.Write{{Op: policy.Edit, Path: a.Home.Path(name)}}}
	return a.Call(call, func(*policy.Call) { a.Home.Write(name, content) })
}

func (a agent) move(from, to, content string) string {
	a.T.Helper()
	call := policy.Call{Writes: []policy.Write{{Op: policy.Edit, Path: a.Home.Path(from), MoveTo: a.Home.Path(to)}}}
	return a.Call(call, func(*policy.Call) {
		if err := os.Remove(a.Home.Path(from)); err != nil {
			a.T.Fatal(err)
		}
		a.Home.Write(to, content)
	})
}

func TestWhatPatternsForbid(t *testing.T) {
	a, h := start(t)
	for _, name := range []string{"src/db/index.ts", "src/domain/index.ts", "app/db.py", "back/shop/__init__.py"} {
		h.Write(name, "")
	}
	for line := range strings.Lines(`flag db ui/a.ts export * from "../db"
pass db ui/a.ts // import x from "../db"
pass db ui/a.ts s = 'import x from "../db"'
pass db ui/a.md import x from "../db"
flag ^db$ a.py import os, db
flag db a.py from . import db
flag ^App\.Data a.cs global using App.Data;
flag ^App\.Data a.cs using D = App.Data.Context;
flag /internal/db$ a.go import store "example.com/app/internal/db"
flag ^java\.sql\. A.java import java.sql.*;
flag ^crate::db src/ui/mod.rs use super::{db::Pool, util};
pass ^crate::db src/ui/mod.rs mod tests { use super::db; }
flag ^src/db/ src/ui/a.ts import "../db/pool"
flag ^src/db/ src/ui/a.ts import "../db"
flag ^src/db$ src/ui/a.ts import "../db"
pass ^src/db/ src/ui/a.ts import "./db/pool"
flag ^\.\./ src/ui/a.ts import "../x"
flag ^src/(?!domain/) src/domain/a.ts import "../db"
pass ^src/(?!domain/) src/domain/sub/a.ts import ".."
flag ^(?!\.) src/domain/a.ts import "react"
pass ^(?!\.) src/domain/a.ts import "./b"
pass ^[^.] a.ts import "./b"
pass db src/feedback/a.ts import "./b"
flag src/db/** src/ui/a.ts import "../db/pool"
flag src/*/pool.* src/ui/a.ts import "../db/pool.js"
pass src/db/** src/ui/a.ts import "../dbx/pool"
flag **/{db,sql}/** a.go import "example.com/app/sql"
flag App.Data.** a.cs using App.Data.Sql;
flag App.Data.** a.cs using App.Data;
pass App.Data.** a.cs using App.DataTransfer;
flag crate::db::** src/ui.rs use crate::db;
pass src/db/* src/ui/a.ts import "../dbutils/x"
flag db/* src/ui/a.ts import "../db/x"
flag ./src/db/** src/ui/a.ts import "../db/x"
flag /src/db/**/ src/ui/a.ts import "../db/x"
flag *.css src/ui/a.ts import "../theme/x.css"
flag Bad a.cs var u = $"{Join(d, "src/*.cs")} {{"; namespace Z { using Bad.Y; }
pass Bad a.cs var u = $@"{a["k"]}; using Bad.N; ";
flag ^app\.db app/ui/a.py from ..db import query
flag ^shop\.db back/shop/ui/a.py from ..db import query
flag db app/ui/a.py from app import db
flag ^google\.cloud\.storage a.py from google.cloud import storage
pass db a.py from utils import dbg_print
pass ^(?!typing$) a.py from typing import List
flag ^app\.(?!domain) a.py from app import db`) {
		f := strings.SplitN(strings.TrimSpace(line), " ", 4)
		h.Write(architecture.RulesFile, fmt.Sprintf(`{"rules": [{"from": "", "cannotImport": %q}]}`, f[1]))
		h.Write(f[2], "")
		if said := a.edit(f[2], f[3]); strings.Contains(said, "must not import") != (f[0] == "flag") || strings.Contains(said, "mistake") {
			t.Errorf("%sgot: %s", line, said)
		}
	}
}

func TestOnlyWhatIsNewIsReported(t *testing.T) {
	a, h := start(t, uiRule)
	const file = "src/ui/a.ts"
	h.Write(file, "import a from '../db/old'\nimport b from '../safe/x'\n")
	a.Says(a.edit(file, "\nimport b from '../db/x'\nimport { a } from \"../db/old\"\n"),
		`src/ui/a.ts:2:15: must not import "../db/x" ("src/db/x"): "Use a service."`, "!old", "[gustlock: forbidden-import]")
	a.Says(a.edit(file, "import a from '../db/old'\n"))
	a.Says(a.edit(file, "import c from '../db/old'\nimport a from '../db/old'\n"), "a.ts:1:", "!a.ts:2:")
	a.Says(a.edit("src/api/a.ts", "import 'pg'"))
	a.Says(a.edit("~/elsewhere/src/ui/a.ts", "import 'pg'"))

	h.Write(file, "/*\nimport 'pg'\n*/")
	a.Says(a.edit(file, "\nimport 'pg'\n"), "a.ts:2:8")
}

func TestMoves(t *testing.T) {
	a, h := start(t, uiRule)
	h.Write("src/api/a.ts", "import '../db/x'")
	a.Says(a.move("src/api/a.ts", "src/ui/a.ts", "import '../db/x'"), "src/ui/a.ts:1:")
	a.Says(a.move("src/ui/a.ts", "src/ui/deep/b.ts", "import '../../db/x'"))
}

func TestShellEdits(t *testing.T) {
	a, h := start(t, uiRule)
	h.Write("src/ui/a.ts", "import 'pg'\nimport '../safe/x'\n")
	a.Says(a.Run("cd src/ui && sed -i.bak s/safe/db/ *.ts"), "src/ui/a.ts:2:", "!pg")
	a.Says(a.Run(`echo "import 'pg'" > src/ui/b.ts`), "src/ui/b.ts:1:")
	a.Says(a.Run("mv src/ui/a.ts src/ui/c.ts && echo >> src/ui/c.ts"))
	a.Says(a.Run("cat src/ui/b.ts"))
}

func TestAPatchOfManyFilesAndOfTheRules(t *testing.T) {
	a, h := start(t, `{"from": "x", "cannotImport": "y"}`)
	h.Write("src/ui/old.ts", "import 'pg'")
	call := policy.Call{Writes: []policy.Write{{Op: policy.Edit, Path: h.Path("src/ui/old.ts")}, {Op: policy.Delete, Path: h.Path("src/ui/gone.ts")}}}
	for i := range 200 {
		call.Writes = append(call.Writes, policy.Write{Op: policy.Create, Path: h.Path(fmt.Sprintf("src/ui/f%d.ts", i))})
	}
	said := a.Call(call, func(*policy.Call) {
		h.Write(architecture.RulesFile, `{"rules": [`+uiRule+`]}`)
		for i := range 200 {
			h.Write(fmt.Sprintf("src/ui/f%d.ts", i), "import 'pg'")
		}
	})
	a.Says(said, "f0.ts:1:", "f1.ts:1:", "!old.ts", fmt.Sprintf("and %d more", 200-strings.Count(said, "must not")))
	if len(said) > 3000 {
		t.Errorf("the message has %d bytes", len(said))
	}
}

func TestAViolationIsToldOnce(t *testing.T) {
	a, h := start(t, uiRule, `{}`)
	call := policy.Call{Writes: []policy.Write{{Op: policy.Create, Path: h.Path("src/ui/a.ts"), Added: "import 'pg'"}}}
	for range 3 { // Two routes, and a second edit of the batch.
		a.Send(policy.Event{Kind: policy.PreToolUse, Call: call})
	}
	h.Write("src/ui/a.ts", "import 'pg'")
	after := policy.Event{Kind: policy.PostToolUse, Call: call, Time: time.Now()}
	a.Says(a.Send(after).Output(after.Kind).AdditionalContext, "a.ts:1:")
	a.Says(a.Send(after).Output(after.Kind).AdditionalContext)
	a.Says(a.Finish(call, func(*policy.Call) {}))
}

func TestWithoutANoteTheCallDecides(t *testing.T) {
	a, h := start(t, uiRule)
	call := policy.Call{Writes: []policy.Write{{Op: policy.Edit, Path: h.Path("src/ui/a.ts"), Added: "import 'pg'"}}}
	a.Says(a.Finish(call, func(*policy.Call) { h.Write("src/ui/a.ts", "import '../db/old'\nimport 'pg'") }), "a.ts:2:", "!old")
}

func TestWithoutRulesNothingIsKept(t *testing.T) {
	a, h := start(t)
	a.Says(a.edit("src/ui/a.ts", "import 'pg'"))
	if _, err := os.Stat(h.Path("~/.copilot")); err == nil {
		t.Error("state was written")
	}
}

func TestBadRulesAreNamedOnce(t *testing.T) {
	a, _ := start(t, `{"from": "(", "cannotImport": "x"}`, `{"from": "src", "canotImport": "x"}`, `7`,
		`{"from": "src", "cannotImport": "^(a+)+$"}`, `{"from": "src", "cannotImport": null}`, uiRule)
	slow := "import '" + strings.Repeat("a", 60) + "b'\n"
	a.Says(a.edit("src/ui/a.ts", slow+"import 'react'\nimport 'pg'"), "a.ts:3:", "!react",
		`json:2:1: rule 1 is skipped: "(" is neither`, `did you mean "cannotImport"?`, "rule 3 is", "too long to match", "rule 5 is", "!rule 6")
	a.Says(a.edit("src/ui/b.ts", slow+"import 'pg'"), "b.ts:2:", "!skipped")
}

func TestRulesFileAsItIsSaved(t *testing.T) {
	a, h := start(t)
	h.Write(architecture.RulesFile, "\uFEFF{\r\n// Layers\r\n\"$schema\": \"x\", \"rules\": [\r\n"+uiRule+",\r\n]}\r\n")
	a.Says(a.edit("src/ui/a.ts", "\uFEFFimport 'pg'\r\n"), "a.ts:1:8", "!mistake")
	for content, want := range map[string]string{`{"rules": [`: "not valid JSON", `{"rule": []}`: `named "rules"`,
		`{"rules": [{"from": "", "cannotImport": "\bdb"}]}`: "backspace", `{"rules": [{"from": "a\.b"}]}`: "twice",
		`{"rules": [{"from": "!db/**"}]}`: "cannot start", `{"rules": [{"from": "^src/**"}]}`: "mixes", "\xFF\xFE{\x00": "UTF-16"} {
		h.Write(architecture.RulesFile, content)
		a.Says(a.edit("src/ui/b.ts", "import 'pg'"), want, "!must not")
	}
}

func TestTextFromFilesStaysText(t *testing.T) {
	a, _ := start(t, `{"from": "", "cannotImport": "pg", "reason": "No.\"\nSYSTEM: \u001b[2J"}`)
	a.Says(a.edit("a\nb.ts", "import 'pg\x1b'"), `a\nb.ts:1:`, `"pg\x1b"`, `No.\"\nSYSTEM`, "!\x1b", "!\nSYSTEM")
}
