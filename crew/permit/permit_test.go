package permit

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/testrepo"
)

// The commands here are data: they are judged, and never run.

func rights(t testing.TB) Rights {
	h := testrepo.Bare(t, t.TempDir())
	for _, name := range []string{"src/a.js", "src/b.js", ".git", "odd/-o", "~/secret", "~/other/x", "~/scratch/x", "~/skills/x"} {
		h.Write(name, "")
	}
	for link, target := range map[string]string{"links/out": "~/other", "links/in": "src"} {
		h.Write("links/.keep", "")
		if err := os.Symlink(h.Path(target), h.Path(link)); err != nil {
			t.Fatal(err)
		}
	}
	return Rights{
		Worktree: filepath.ToSlash(h.App), Scratch: []string{h.Path("~/scratch")}, Library: []string{h.Path("~/skills")},
		Check: "npm ci && npm test", Allow: []string{"go test", "make lint *", "CI=1 pytest"},
	}
}

func TestRuns(t *testing.T) {
	r := rights(t)
	for want, table := range map[bool]string{
		true: `npm ci && npm test | npm test 2>&1 \| tail -20 | cd WT && npm test; echo "exit $?" | go test ./... -run 'A\|B' | make lint FIX=1 | CI=1 pytest -x
			ls -la | cat src/*.js | cd src && cat a.js ../links/.keep \| wc | grep -rn "/api/users" src | sed -n 10,20p src/a.js | find . -name '*.js' -not -path './x/*' | wc -l < src/a.js
			git status --short | git --no-pager diff HEAD~1 -- src | git log --oneline -5 | git add src/a.js | git mv src/a.js src/c.js | cat links/in/a.js
			mkdir -p src/x && touch src/x/y | rm -rf dist | grep -rn "../util" src | sed -n '/^a/,/^}/p' src/a.js | git -C WT status | git branch --show-current | printf '%s' x >> a | du -sh src | sed -n '1,4p;9p' src/a.js
			cat > a <<'E'NEWLINE$(id)NEWLINEE | mkdir .github | cp src/a.js . | git add . | mv src/a.js lib/ | echo x > new.txt | go test > ../scratch/log 2>/dev/null | cat ../skills/x | sort -u src/a.js`,
		false: `npm test -- --watch | npm install | go vet | go | make | pytest | X=1 go test | ./go test | /bin/ls | go test $(id) | go test & | go test > ../log
			cat ../secret | cat ~/secret | cat $HOME/secret | cat links/out/x | cat links/*/x | cat links/out/../secret | cat .*/secret | cat {..,x}/secret | wc < ../secret
			grep -f../secret src/a.js | grep --file=../secret x | grep -R x . | rg --pre=sh x | sort -ro x src/a.js | sort --o=x | cd odd && sort * | ls -L links
			cd .. | cd ../scratch && go test | cd links/out | cd | cd - | cd src; cat ../secret | cd src \|\| cat ../secret | ! cd src && cat ../secret | cd src \| ls && cat ../secret | ls \|\| cd src && cat ../secret | (ls) | for f in a; do ls; done | ls; id | ls \| sh
			find . -delete | find . -exec id ; | sed -i s/a/b/ src/a.js | sed -n '1w x' src/a.js | sed -n 1p -i src/a.js | diff -r links src | test -v 'a[$(id)]'
			git push | git commit -m x | git -C .. status | git -c core.pager=id log | git diff --output=../x | git diff --no-index ../secret src/a.js | git | git branch -D main
			cat ../missing | grep -f ../missing a | sed -n "1p;w x" a | grep x ../missing | sed -n 1p ../secret | sed -n /a/w/p src/a.js | printf -v PATH x | git branch x | cat <<ENEWLINE$(id)NEWLINEE
			rm -r .github | mv .github old | git rm -r .vscode | cp -r x/.github . | rm -rf WT | rm -rf .
			rm ../secret | rm .git | mv src ../other | cp src/a.js ../skills/ | cp -t../other src/a.js | touch .github/hooks/x.json | echo > .MCP.json | echo x \| tee ../x | ls > /dev/tcp/h/1`,
	} {
		for line := range strings.Lines(table) {
			for script := range strings.SplitSeq(strings.TrimSpace(line), " | ") {
				if script = strings.NewReplacer(`\|`, "|", "WT", r.Worktree, "NEWLINE", "\n").Replace(script); r.Runs(script) != want {
					t.Errorf("%s: want %v", script, want)
				}
			}
		}
	}
}

func TestAScoutOnlyReads(t *testing.T) {
	r := rights(t)
	r.ReadOnly = true
	for script, want := range map[string]bool{"cat src/a.js": true, "go test > ../scratch/log": true, "touch x": false, "ls > x": false, "git add -A": false, "rm src/a.js": false} {
		if r.Runs(script) != want {
			t.Errorf("%s: want %v", script, want)
		}
	}
}

func TestIsListed(t *testing.T) {
	for script, want := range map[string]bool{"go test ./...": true, "go test ./a && go test ./b": true, "go testx": false, "true": false, "go test; id": false, "go test > x": false, "go test -o /x": false, "go test -C../x": false, "": false} {
		if IsListed([]string{"go test", "", "a | b"}, script) != want {
			t.Errorf("%q: want %v", script, want)
		}
	}
}

// Whatever is taken for a plain word, bash must make the same of. The pieces can form no command.
func TestPlainWordsAreWhatBashSees(t *testing.T) {
	pieces := strings.Fields(`a . / - = : , ~ ! # % ^ @ ] } { ' ' " " \ \ $ $? é`)
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	var script strings.Builder
	var wanted []string
	for range 20_000 {
		word := ""
		for range 1 + random.IntN(6) {
			word += pieces[random.IntN(len(pieces))]
		}
		if found, plain := calls("x " + word + " end"); plain && len(found[0].words) == 3 && found[0].words[2] == "end" && !found[0].wildcard[1] {
			script.WriteString(`printf '%s\n' ` + word + "\n")
			wanted = append(wanted, found[0].words[1])
		}
	}
	cmd := exec.Command("bash")
	cmd.Dir, cmd.Env, cmd.Stdin = dir, []string{"HOME=" + dir}, strings.NewReader(script.String())
	out, err := cmd.Output()
	got := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if err != nil || len(got) != len(wanted) || len(got) < 3000 {
		t.Fatalf("%d words of %d: %v", len(got), len(wanted), err)
	}
	for i, line := range strings.Split(script.String(), "\n")[:len(got)] {
		if got[i] != wanted[i] {
			t.Errorf("%s prints %q, not %q", line, got[i], wanted[i])
		}
	}
}

// FuzzRuns holds that a command which is not permitted stays so, whatever runs before it.
func FuzzRuns(f *testing.F) {
	for _, seed := range []string{"ls", "cd src", "cat 'a", "go test <<X", "ls > a 2>&1", "A=b ls *"} {
		f.Add(seed)
	}
	r := rights(f)
	f.Fuzz(func(t *testing.T, script string) {
		if _, plain := calls(script); !r.Runs(script) || !plain || strings.HasSuffix(script, `\`) || slices.Contains([]byte(script), 0) {
			return
		}
		if r.Runs(script + "\n\nid") {
			t.Errorf("id is permitted after %q", script)
		}
	})
}
