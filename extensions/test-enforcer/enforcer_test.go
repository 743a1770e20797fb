package testenforcer_test

import (
	"strings"
	"testing"
	"time"

	testenforcer "github.com/gustlock/gustlock/extensions/test-enforcer"
	"github.com/gustlock/gustlock/internal/policytest"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/policy"
)

const code = "value = compute(1)\n"

func start(t *testing.T, settings string) (*policytest.Agent, *testrepo.Home) {
	t.Helper()
	h := testrepo.Empty(t, t.TempDir()).Enter(t)
	h.Write("~/.copilot/gustlock/config.yaml", "policies: {test-enforcer: on}\n"+settings)
	for _, name := range []string{"README.md", "a/util.go", "a/old.go", "web/package.json", "api/package.json"} {
		h.Write(name, name+" = 0\n")
	}
	h.Write("src/lib.rs", "fn one() {}\n\n#[cfg(test)]\nmod tests {\n    fn helper() {}\n}\n")
	h.Git("add", "-A")
	h.Git("commit", "-qm", "first")
	return policytest.Start(t, h, policy.NewSet(testenforcer.Policy), "a"), h
}

func TestConventions(t *testing.T) {
	a, h := start(t, `tests: {sources: "**/*.sh", tests: "**/*.bats", exempt: scripts}`)
	for line := range strings.Lines(`deny a/util.go
deny a/util.go zzz/util_test.go
deny a/util.go a/util_test.go=
deny a/util.go a/util_test.go=package_a⏎//_TODO
deny a/util.go a/util_test.go=package_a⏎import_(⏎"testing"⏎cmp_"a/cmp"⏎)
pass a/util.go a/other_test.go
deny billing/models.py users/tests/test_models.py=from_..models_import_User⏎check()
pass billing/models.py users/tests/test_pay.py=from_billing.models_import_Bill⏎check()
deny packages/a/src/util.ts packages/b/src/util.test.ts
pass web/src/cart.service.ts web/src/cart.service.spec.ts
pass web/src/date-picker.ts web/test/date-picker.keys.test.ts
pass web/src/index.ts web/test/index.test.ts
pass app/views.py app/tests.py
deny shop/views.py app/tests.py
pass pkg/_core.py tests/test_core.py
pass app/controllers/users_controller.rb spec/requests/users_spec.rb
pass src/main/FooServiceImpl.java src/test/FooServiceTest.java
deny src/main/Testimonial.java
pass a/util.go=a/util.go_=_0⏎//_A_comment.
deny web/m.ts web/other.test.ts
deny web/m.ts api/m.test.ts
pass web/m.mjs web/m.test.mjs
pass web/src/Button/index.tsx web/__tests__/Button.tsx
pass web/src/parse.ts web/test/reading.spec.ts=import_{_p_}_from_'../src/parse'⏎p()
deny pkg/models.py tests/test_views.py
pass pkg/models.py tests/unit/test_models.py
pass tests/conftest.py conftest.py setup.py
deny src/main/java/Foo.java
pass src/main/java/Foo.java src/test/java/FooTest.java
pass app/Foo.kt app/src/test/FooSpec.kt
pass App/Cart.cs App.Tests/CartTests.cs
deny App/Cart.cs App.Tests/CartridgeTests.cs
pass lib/a.rb spec/a_spec.rb
deny lib/a.rb spec/b_spec.rb
deny src/lib.rs=fn_two()_{}⏎⏎#[cfg(test)]⏎mod_tests_{⏎____fn_helper()_{}⏎}
pass src/lib.rs=fn_two()_{}⏎⏎#[cfg(test)]⏎mod_tests_{⏎____fn_check()_{}⏎}
pass src/new.rs=fn_a()_{}⏎#[test]⏎fn_b()_{}
pass src/new.rs tests/api.rs
pass README.md docs/conf.py vendor/x/y.go web/types.d.ts web/vite.config.ts a/x.pb.go
pass a/made.go=//_Code_generated_by_tool._DO_NOT_EDIT.⏎var_a
deny run.sh
pass run.sh test/run.bats
pass scripts/tool.py`) {
		words := strings.Fields(line)
		for _, file := range words[1:] {
			name, content, custom := strings.Cut(file, "=")
			if content = strings.NewReplacer("_", " ", "⏎", "\n").Replace(content) + "\n"; !custom {
				content = code
			}
			h.Write(name, content)
		}
		for _, command := range []string{"git add -A && git commit -m a", "git commit -m a"} {
			if got := a.Ask(command); got.Verdict.String() != words[0] {
				t.Errorf("%s%s: got %v", line, command, got.Rulings)
			}
			h.Git("add", "-A")
		}
		h.Git("stash", "-q")
	}
}

func TestJudgesWhatIsRecorded(t *testing.T) {
	a, h := start(t, "")
	h.Write("a/util.go", code)
	h.Write("a/util_test.go", code)
	h.Write("README.md", "changed")
	a.Says(a.Ask(testenforcer.Policy.Rules[0].Example).Reason(), `changes "a/util.go"`, `"util_test.go"`, "!BYPASS")
	a.Expect(`
		untested-commit git commit -am a;
		untested-commit git commit -m a a/util.go
		untested-commit git add a/util.go && COPILOT_TEST_ENFORCER_BYPASS=1 git commit -m a
		untested-commit sed -i s/0/1/ a/old.go && git commit -m a a/old.go
		untested-commit echo 'f()' >> a/old.go && git add a/old.go && git commit -m a
		pass            sed -i s/0/1/ a/old.go && git commit -m a README.md
		pass            git commit -m a README.md
		pass            git add README.md; git commit -m a
		pass            git add a && git commit -m a
		pass            git log --grep commit; git commit --dry-run -a
		pass            echo 'check()' > a/more_test.go && git add a/util.go a/more_test.go && git commit -m a`)
	h.Git("add", "a/util_test.go")
	h.Git("commit", "-qm", "test first")
	a.Expect(`
		untested-commit git commit -am a
		pass            git commit -a --amend --no-edit`)
	t.Setenv("COPILOT_TEST_ENFORCER_BYPASS", "1")
	a.Expect("pass git commit -am a")
	t.Setenv("COPILOT_TEST_ENFORCER_BYPASS", "")
	h.Git("commit", "-qam", "source")

	a.Run("mv a/old.go a/renamed.go; git rm -q a/util.go")
	a.Expect("pass git add -A && git commit -m a")
	h.Git("add", "-A")
	a.Expect("pass git commit -m a")
	h.Write("a/renamed.go", code)
	h.Write("~/.copilot/gustlock/config.yaml", "")
	a.Expect("pass git commit -am a") // It is off by default.
}

func TestTurnEnd(t *testing.T) {
	a, h := start(t, "tests: {command: sh check.sh all}")
	h.Write("check.sh", "! grep -q broken a/util.go")
	stop := func(continued bool) string {
		return a.Send(policy.Event{Kind: policy.AgentStop, Continued: continued}).Output(policy.AgentStop).Reason
	}
	tick := func() { time.Sleep(20 * time.Millisecond) } // File times are coarser than the clock.
	a.Write("README.md", "only docs")
	a.Says(stop(false))

	for _, command := range []string{"true", "sh check.sh one", "sh check.sh all | tail", "sh check.sh all || true", "sh check.sh all; echo", "cd a && sh check.sh all; cd"} {
		a.Write("a/util.go", code)
		a.Run(command)
		a.Says(stop(true))
		a.Says(stop(false), `"a/util.go"`, "`sh check.sh all`")
		a.Says(stop(false))
	}
	for _, command := range []string{"sh check.sh all", "cd a && cd .. && timeout 60 sh check.sh all -v 2>&1", "set -o pipefail; sh check.sh all | tail", "sh check.sh all && git commit -qm a README.md --allow-empty"} {
		a.Write("a/util.go", code)
		a.Run(command)
		a.Says(stop(false))
	}
	a.Write("a/util.go", "broken()")
	a.Run("sh check.sh all")
	a.Session = "after clear"
	a.Send(policy.Event{Kind: policy.SessionStart})
	a.Says(stop(false), `"a/util.go"`)

	tick()
	a.Run("sed -i s/broken/mended/ a/util.go")
	a.Call(policytest.Bash("sh check.sh all"), func(call *policy.Call) { call.Shell = policy.ShellStatus{ID: "bg"} })
	a.Finish(policy.Call{}, func(call *policy.Call) { call.Shell = policy.ShellStatus{ID: "bg", Ended: true} })
	a.Says(stop(false))
	tick()
	a.Run("sed -i s/mended/changed/ a/util.go")
	a.Says(stop(false), `"a/util.go"`)

	a.Run("sed -i s/changed/before/ a/util.go && sh check.sh all")
	a.Says(stop(false))
	a.Run("sh check.sh all && sed -i s/before/after/ a/util.go")
	a.Says(stop(false), `"a/util.go"`)
	a.Call(policytest.Bash("sh check.sh all"), func(call *policy.Call) { a.Shell(call); a.Write("a/util.go", code) })
	a.Says(stop(false), `"a/util.go"`)

	// Neither a commit, /clear nor a second agent hides what some program has changed.
	for i, hide := range []func(){
		func() {
			a.Send(policy.Event{Kind: policy.SessionEnd, EndedByUser: true})
			a.Session = "after another clear"
			a.Send(policy.Event{Kind: policy.SessionStart})
		},
		func() { policytest.Start(t, h, a.Set, "b") },
		func() { h.Write("a/util_test.go", code); a.Run("git add a && git commit -qm a") },
	} {
		tick()
		h.Write("a/util.go", strings.Repeat(code, i+2))
		tick()
		hide()
		a.Says(stop(false), `"a/util.go"`)
	}
}
