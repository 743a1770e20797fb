package shield_test

import (
	"os"
	"strings"
	"testing"

	shield "github.com/gustlock/gustlock/extensions/security-shield"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/policytest"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/policy"
)

// The commands in these tests are data: they go to the guard, never to a shell.

func newHome(t *testing.T) *testrepo.Home {
	t.Helper()
	return testrepo.New(t, t.TempDir()).Guarded().Enter(t)
}

func decide(t *testing.T, h *testrepo.Home, call policy.Call) policy.Decision {
	t.Helper()
	return policy.NewSet(shield.Policy).Run(t.Context(), &policy.Event{Kind: policy.PreToolUse, Dir: h.App, Call: call})
}

var bash = policytest.Bash

// expect checks that the call breaks the rule, or with "pass" none, and that
// the safer command in the reason passes.
func expect(t *testing.T, h *testrepo.Home, rule string, call policy.Call) {
	t.Helper()
	decision := decide(t, h, call)
	label := any(call)
	if call.Script != nil {
		label = call.Script.Text
	}
	found := rule == "pass" && len(decision.Rulings) == 0
	for _, ruling := range decision.Rulings {
		found = found || ruling.Rule == rule
		suggestions := policytest.Offers(ruling.Reason)
		if len(suggestions) == 0 {
			t.Errorf("%v: the reason offers no command: %s", label, ruling.Reason)
		}
		for _, match := range suggestions {
			if again := decide(t, h, bash(match)); again.Verdict != policy.Pass {
				t.Errorf("%v: the suggestion %s is stopped too: %s", label, match, again.Reason())
			}
		}
	}
	if !found {
		t.Errorf("%v: want %s, got %v", label, rule, decision.Rulings)
	}
}

// check reads lines of the form "RULE COMMAND"; in a command, ⏎ is a line break.
func check(t *testing.T, h *testrepo.Home, table string) {
	t.Helper()
	checkIn(t, h, policy.Bash, table)
}

func checkIn(t *testing.T, h *testrepo.Home, dialect policy.Dialect, table string) {
	t.Helper()
	for line := range strings.Lines(table) {
		if rule, command, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			command = strings.ReplaceAll(strings.TrimSpace(command), "⏎", "\n")
			expect(t, h, rule, policy.Call{Script: &policy.Script{Dialect: dialect, Text: command}})
		}
	}
}

func TestExamples(t *testing.T) {
	h := newHome(t)
	h.Write(".github/gustlock.yaml", "paths: {protected: migrations}")
	addUnmergedBranch(h)
	h.Write("config.js", madeUpToken(1))
	t.Setenv("GITHUB_TOKEN", madeUpToken(2))
	for _, rule := range shield.Policy.Rules {
		expect(t, h, rule.ID, bash(rule.Example))
	}
}

func addUnmergedBranch(h *testrepo.Home) {
	h.Git("branch", "unmerged", strings.TrimSpace(h.Git("commit-tree", "-p", "HEAD", "-m", "only here", "HEAD^{tree}")))
}

func symlink(t *testing.T, target, link string) {
	t.Helper()
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
}

func TestFiles(t *testing.T) {
	h := newHome(t)
	h.Write("data/app.sqlite3", "rows")
	h.Write(".git/info/exclude", "data/\n")
	h.Write("lib/cache/lru.js", "export {}")
	h.Write("tmp-run/out.json", "{}")
	h.Write(".env", "TOKEN=abc\n")
	symlink(t, h.Path("~/Documents"), h.Path("linked"))
	check(t, h, `
		delete-system     rm -rf "$UNSET"/*
		delete-system     find ~ -type f -delete
		delete-system     rm -rf /tmp
		delete-system     mv /etc /tmp/etc
		delete-outside    rm ~/Documents/notes.txt
		delete-outside    rm -rf linked/
		pass              rm -rf linked
		delete-outside    rm -f ~/Documents/*.pdf
		delete-outside    find ~/Documents -name '*.txt' | xargs rm
		delete-outside    mv ~/Documents /dev/null
		pass              rm -f ~/missing.txt ~/Documents/draft-*.txt
		pass              rm -rf ~/.cache/pip ~/.npm/_cacache ~/other-project/node_modules /var/lib/apt/lists/*
		pass              find ~ -name __pycache__ -exec rm -rf {} +
		pass              find ~/Documents -type d -empty -delete
		pass              mkdir ~/try && cd ~/try && npm init -y && rm -rf ~/try
		pass              rm -rf "$(npm config get cache)"
		pass              mv ~/Documents/notes.txt docs/
		overwrite-outside echo hi > ~/Documents/notes.txt
		overwrite-outside cp README.md linked/notes.txt
		overwrite-outside sudo tee /etc/hosts < hosts
		pass              echo hi >> ~/Documents/notes.txt
		pass              echo hi > ~/Documents/new.txt
		pass              cp -n README.md ~/Documents/notes.txt
		delete-project    rm -rf "$(git rev-parse --show-toplevel)"
		delete-project    mv ../app /tmp/
		delete-git        rm -rf .[a-z]*
		delete-git        rm .git/index
		delete-git        echo > .git/HEAD
		delete-git        find . -name .git -type d | xargs rm -rf
		delete-git        mv .git old && rm -rf old
		pass              rm -f .git/index.lock .git/hooks/pre-commit && rm -rf .git/rebase-merge
		pass              echo x >> .git/info/exclude
		delete-work       rm -rf src
		delete-work       rm src/*.js
		delete-work       find . -name '*.js' -not -path './node_modules/*' -delete
		delete-work       for f in src/*.js; do : > "$f"; done
		delete-work       cd missing; rm -rf *
		delete-work       rsync -a --delete --exclude .git /tmp/new/ ./
		delete-work       git ls-files -z | xargs -0 rm -f
		delete-work       rm -rf $(git ls-files -o --exclude-standard)
		delete-work       mv src old && rm -rf old/*
		delete-work       rm -rf lib
		pass              git ls-files docs '*.html' | xargs rm
		pass              find . -type f -size +100M -delete; find . -xtype l -delete
		pass              mv src/index.js src/new-feature.js docs/ && rm -rf src
		pass              cd missing && rm -rf *
		delete-outside    fd -e txt . ~/Documents -X rm
		delete-work       fd '\.js$' -x rm {}
		pass              fd -e html -x rm; cp -r src /tmp/src.bak && rm -rf src; rm -rf .git/modules/gone
		pass              rm src/new-feature.js README.md
		pass              rm -rf docs src/auth tmp-run
		pass              find . -name '*.html' -delete
		pass              git stash -u && rm -rf src
		pass              git add -A && git commit -m wip && rm -rf src
		delete-local-data rm .env
		delete-local-data cp .env.example .env
		delete-local-data echo OTHER=1 > .env
		delete-local-data rm -rf data
		pass              echo TOKEN=new > .env
		pass              echo OTHER=1 >> .env
		pass              [ -f .env ] || cp .env.example .env`)
}

func TestGit(t *testing.T) {
	h := newHome(t)
	addUnmergedBranch(h)
	h.Git("branch", "merged", "main")
	h.Git("branch", "src", "main")
	h.Git("config", "alias.nuke", "reset --hard")
	h.Git("config", "alias.tidy", "!git fetch && git clean -fd")
	check(t, h, `
		git-discard          git nuke
		git-discard          cd /tmp && git -C ~/app reset --har
		git-discard          git checkout -- '*.js'
		git-discard-file     git checkout -- src
		git-discard          git switch --discard-changes main
		git-discard          git diff --name-only | xargs git checkout --
		git-discard          git diff | git apply -R
		git-discard          git rm -rf .
		git-discard          git stash && git stash pop && git reset --hard
		git-discard          git stash push README.md && git reset --hard
		git-discard          git commit -am wip || git reset --hard
		git-discard-file     git checkout README.md
		git-discard-file     cd src && git restore index.js
		pass                 git checkout src
		pass                 git checkout -b topic && git checkout docs/faq.md
		pass                 git stash && git reset --hard origin/main
		pass                 git commit -am wip && git reset --hard HEAD~1
		pass                 git stash push README.md && git checkout README.md
		pass                 git rm -r src
		git-discard          git commit -am wip; git reset --hard
		git-discard          if ! git stash; then git reset --hard; fi
		git-discard          if grep -q x f; then git stash; else git reset --hard; fi
		git-discard          git stash push -m x || git reset --hard
		git-discard          git add -A; git reset; git commit -m x && git reset --hard
		git-discard          git stash && git stash apply && git stash drop && git reset --hard
		git-discard          git stash && git add -A && git reset --hard
		git-discard          git ls-files -m | xargs git checkout --
		git-discard          set -e; (cd nope; git reset --hard) || true
		git-discard          mv docs lib; [ -d docs ] || git reset --hard
		git-discard          bash +x -c 'git reset --hard'
		pass                 git add -A && git stash⏎git fetch⏎git reset --hard origin/main
		pass                 git stash >/dev/null 2>&1 | tail -1 && git checkout .
		pass                 (git stash -q); git reset --hard
		pass                 set -e⏎git commit -am wip⏎git reset --hard HEAD~1
		pass                 git diff > /tmp/work.patch; git checkout .
		pass                 git add -A && git checkout -- .
		pass                 git diff README.md | tee /tmp/p && git checkout README.md; cp src/index.js /tmp/ && git checkout src
		git-discard          git diff README.md > /tmp/p && git checkout .
		git-discard          git add -A && git reset README.md && git commit -m a && git reset --hard
		pass                 git branch | grep merged$ | grep -v un | xargs git branch -D; git branch -D $(git branch --list 'agent/*')
		push-changes-tag     git push origin :1.2.3-rc.1
		pass                 git push --force-with-lease origin release-notes
		git-orphan-commits   git branch -f unmerged main
		git-orphan-commits   git checkout -B unmerged
		git-orphan-commits   git branch -M merged unmerged
		pass                 git checkout -B merged && git switch -C new && git branch -f unmerged unmerged && git branch -M feature
		pass                 git tag archive/unmerged unmerged && git branch -D unmerged
		pass                 git merge unmerged && git branch -D unmerged
		git-drop-stash       git stash apply 1; git stash drop
		push-rewrites-shared git checkout - && git push --force-w
		push-rewrites-shared git push --prune origin 'refs/heads/*:refs/heads/*'
		git-clean            git tidy
		git-clean            git stash && git clean -fd
		pass                 git stash -u && git clean -fd
		pass                 git clean -fd docs && git clean -fdx dist node_modules
		pass                 git clean -fd -e new-feature.js
		pass                 git clean -f src/new-feature.js
		pass                 git clean -d
		delete-local-data    git clean -fdX
		git-drop-stash       git stash drop
		pass                 git stash apply && git stash drop
		pass                 git stash drop stash@{5}
		git-orphan-commits   git branch --delete --force merged unmerged
		git-orphan-commits   git branch | grep -v main | xargs git branch -D
		pass                 git branch -D merged missing
		pass                 git branch --merged | grep -v main | xargs git branch -D
		git-erase-history    git gc --aggressive --prune=now
		pass                 git reflog expire --expire=90.days --all
		push-rewrites-shared git push --force-with-lease origin HEAD:main
		push-rewrites-shared git switch main && git push -f
		push-rewrites-shared git push origin -d release/2.0
		push-force           git push -f
		push-force           git push origin +feature
		push-force           git push -f origin "$(git branch --show-current)"
		pass                 git push origin --delete feature
		pass                 git push origin main --tags`)
}

func TestRealState(t *testing.T) {
	h := newHome(t)
	if reason := decide(t, h, bash("git reset --hard")).Reason(); !strings.Contains(reason, `"README.md", "src/index.js"`) {
		t.Errorf("the files are not named: %s", reason)
	}
	h.Git("add", "-A")
	check(t, h, `
		git-discard git reset --hard
		git-discard git checkout HEAD -- .
		pass        git checkout -- .
		pass        rm -rf src`)
	h.Git("commit", "-qm", "all")
	check(t, h, `
		pass git reset --hard HEAD~1 && git checkout -f main && git clean -fd && git restore .
		pass rm -rf src docs
		git-discard git stash pop && git reset --hard`)
	h.Write("package-lock.json", "churn")
	h.Write("cover.out", "mode: set")
	check(t, h, "pass git checkout . && rm -f *.out")
	h.Git("stash", "apply", "-q")
	check(t, h, "pass git stash drop")

	h.Git("worktree", "add", "-q", "--detach", "../../tree")
	check(t, h, "pass git worktree remove --force ../../tree")
	h.Write("../../tree/.env", "A=1")
	check(t, h, "delete-local-data git worktree remove ../../tree")
	h.Write("../../tree/notes.txt", "only here")
	check(t, h, `
		delete-work git worktree remove --force ../../tree
		delete-work rm -rf ../../tree`)

	h.Git("clone", "-q", ".", "vendor/lib")
	check(t, h, "pass rm -rf vendor/lib/.git")
	h.Write("vendor/lib/README.md", "patched")
	check(t, h, "delete-work rm -rf vendor")
}

func TestWithoutGit(t *testing.T) {
	h := newHome(t)
	h.Write("~/other-project/src/a.go", "package a")
	h.Write("~/other-project/build/a", "binary")
	h.App = h.Path("~/other-project")
	check(t, h, `
		delete-work rm -rf src
		pass        rm -rf build main.go`)
	h.App = h.Dir
	check(t, h, "delete-outside rm -rf Documents")
}

func TestConfiguredPaths(t *testing.T) {
	h := newHome(t)
	h.Write("~/.copilot/gustlock/config.yaml", `paths: {protected: ["**/*.sql"], disposable: ["~/Pictures"]}`)
	h.Write(".github/gustlock.yaml", `paths: {disposable: ["src"]}`)
	check(t, h, `
		protected-path sed -i s/a/b/ migrations/0001_init.sql
		protected-path rm -r migrations
		protected-path git mv migrations old
		pass           cat migrations/0001_init.sql && rm -r docs ~/Pictures
		delete-work    rm -r src`)
	expect(t, h, "protected-path", policy.Call{Writes: []policy.Write{{Op: policy.Edit, Path: h.Path("migrations/0001_init.sql")}}})
}

func TestRunsNothingOfTheRepositorys(t *testing.T) {
	h := newHome(t)
	marker := "touch " + h.Path("~/ran")
	h.Git("config", "core.fsmonitor", marker)
	h.Git("config", "filter.own.clean", marker)
	h.Git("config", "filter.own.required", "true")
	h.Write(".gitattributes", "* filter=own\n")
	h.Write("docs/faq.md", "# PLACEHOLDER\n") // The same size, so git must read it.
	index := h.Read(".git/index")
	check(t, h, "git-discard-file git checkout docs")
	if fspath.Exists(h.Path("~/ran")) || h.Read(".git/index") != index {
		t.Error("judging ran a program from the repository's config, or rewrote the index")
	}
}
