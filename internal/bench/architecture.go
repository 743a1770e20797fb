package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/testrepo"
)

// architecture times gustlock check on a tree of which the rules cover every file.
func (b *bench) architecture() {
	const files, violations = 10_000, 100
	dir := b.moveHome(testrepo.Empty)
	b.Write(".copilot-architecture.json", `{"rules": [
		{"from": "^src/", "cannotImport": "^src/db/", "reason": "Go through a service."},
		{"from": "src/**/*.ts", "cannotImport": "**/legacy/**"},
		{"from": "^src/(?!db/)", "cannotImport": "^(pg|mysql2)(?!-types)"}]}`)
	for i := range files {
		source := "import React from 'react';\nimport { z } from 'zod';\nimport {\n  first,\n  second,\n} from '../common/util';\n"
		source += fmt.Sprintf("import type { Item } from './f%d';\nimport * as api from '@app/api/v%d';\n", i+1, i%7)
		if i%(files/violations) == 0 {
			source += "import { pool } from '../../db/pool';\n"
		}
		// With an export at its end, all of the file has to be read.
		source += strings.Repeat("\n// Adds up the items.\nexport function total(items: Item[]) {\n  return items.reduce((sum, item) => sum + item.price / 100, 0) + `${first} each`;\n}\n", 15)
		b.Write(fmt.Sprintf("src/m%d/p%d/f%d.ts", i/1000, i/20, i), source)
	}
	b.Git("add", "-A")
	time.Sleep(time.Second) // git rereads files that are as new as its index.
	b.Git("status")
	if out, err := b.Command(b.gustlock, "check").Output(); strings.Count(string(out), "[forbidden-import]") != violations {
		b.Fatal(fmt.Sprintf("gustlock check gave a wrong answer: %v %.500s", err, out))
	}
	grep := &row{name: "git grep -c import", start: func(int) *exec.Cmd { return b.Command("git", "grep", "-c", "import") }}
	check := &row{name: "gustlock check", start: func(int) *exec.Cmd { return b.Command(b.gustlock, "check") }}
	b.table(fmt.Sprintf("%d TypeScript files, 3 rules", files), 15, grep, check)
	ratio := median(check.wall) / median(grep.wall)
	fmt.Printf("  check takes %.1f× as long as git grep%s\n", ratio, against(ratio, 5))
	b.must(os.RemoveAll(dir))
}
