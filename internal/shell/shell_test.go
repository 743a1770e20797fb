package shell_test

import (
	"context"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/testrepo"
)

func read(t *testing.T, h *testrepo.Home, source string) *shell.Script {
	t.Helper()
	script, err := shell.ReadBash(t.Context(), source, shell.Options{Dir: h.App})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return script
}

// These scripts only print, so the real bash can say what is right.
func agreeWithBash(t *testing.T, h *testrepo.Home, source string) {
	t.Helper()
	source = `p() { printf '<%s>' "$@"; echo; }; ` + source
	cmd := h.Command("bash", "--norc", "--noprofile", "-O", "extglob", "-c", source)
	cmd.Env = append(cmd.Env, "LC_COLLATE=C")
	want, _ := cmd.Output()
	if diff := cmp.Diff(string(want), read(t, h, source).Output); diff != "" {
		t.Errorf("%s (-bash +ours):\n%s", source, diff)
	}
}

func TestAgreesWithBash(t *testing.T) {
	h := testrepo.New(t, t.TempDir()).Enter(t)
	for source := range strings.Lines(`p a\ b "c d" 'e $f' $'g\th' "\$\"\\\a" ""
p ~ ~/x "~" \~ a~ of=~/x ~+ ~"/x"
p $UNSET "$UNSET" $UNSET/x "${UNSET:-a b}" ${UNSET:-c} ${HOME:+set} ${UNSET+set}
a="x  y"; p $a "$a" pre$a"post" ${a:=z} ${b:=z} $b
f=dir/name.tar.gz; p ${f%.*} ${f%%.*} ${f#*/} ${f##*.} ${f/a/A} ${f//a/A} ${f^^} ${f%/}
p {a,b}/{c,d} {1..3} "{a,b}" x{,y} ~/{a,b} {a}
p * .* src/*.js */ s*/a*/* *.none "*" \* [R]* .[!.]* src/../*.md
p !(src|docs) @(src|docs) src/?????.js
shopt -s dotglob; p *
shopt -s globstar; p src/**/*.js
g='*.md'; p $g "$g"
a=(x "y z" *.md); a+=(w); p "${a[@]}" ${a[@]} "${a[1]}" "${a[*]}" $a
set -- a "b c"; p "$@" $* $# "$2" "$3"; shift; p "$1"
IFS=:; v=a:b; p $v
cd src; p $PWD $(pwd); cd ..; p "$PWD"; cd -P docs; cd; p $PWD
(cd src); p $PWD; pushd src >/dev/null; p $PWD; popd >/dev/null; p $PWD
p $(echo a b) "$(echo a; echo b)" ` + "`echo c`" + ` $(dirname a/b/) $(basename a/b.c .c)
f() { local a=$1; b=$2; p $a; return 0; p no; }; a=0; f 1 2; p $a $b
a=1; a=2 sh -c 'echo $a'; sh -c 'echo "[$a]"'; export a; sh -c 'echo $a $0 $1' x y
for x in a "b c" *.md; do p "$x"; [ "$x" = a ] && continue; p rest; done
for x in a b; do for y in c d; do break 2; done; p no; done; p $x $y
echo "a  b c" | { read x y; p "$x" "$y"; }; printf -v z %s- a b; p $z
set -e; f() { false; p on; }; f || p no; if f; then p yes; fi
printf 'a\nb c\n' | while read -r line; do p "$line"; done
if [ -n "$UNSET" ]; then p no; elif [[ abc == a* ]]; then p yes; else p no; fi
case a.js in *.md) p no;; *.js|*.ts) p yes;; *) p no;; esac
true || p no; false && p no; false || p yes; ! false && p yes
[ -d src ] && p yes; [ -f src ] && p no; test -z "" && p yes
p before; : "${UNSET:?}"; p after
set -u; p before; p $UNSET; p after
set -e; false || p on; false; p after
(exit 1) || p failed; exit; p after
trap 'p bye $a' EXIT; a=1; p hi
eval "a=1; p \$a"; p $a; eval 'cd src'; p $PWD
cat <<< "$HOME"; echo a | cat | tee
echo a b | xargs echo x; printf 'a\nb\n' | xargs -I{} echo "[{}]"
ls src | grep -v util | xargs echo
echo 'echo inner' | sh; echo ZWNobyBoaQ== | base64 -d | bash
env A=1 nice -n 5 timeout 5 sh -c 'echo $A'
p $(git rev-parse --show-toplevel)`) {
		agreeWithBash(t, h, source)
	}
	for _, source := range []string{
		"cat <<EOF\n$HOME \\$x `echo a` \"q\" \\\"\nEOF", "cat <<'EOF'\n$HOME \\$x\nEOF", "cat <<-EOF\n\ta\n\tEOF",
		"cat <<EOF\nnever closed\n", "p a \\\n  b # c\np d", "p a\np 'unclosed",
	} {
		agreeWithBash(t, h, source)
	}
}

func TestRandomWordsAgreeWithBash(t *testing.T) {
	h := testrepo.New(t, t.TempDir()).Enter(t)
	pieces := strings.Fields(`a src / . * ? ~ ${e} ${s} ${g} "$e" "$s" "$g" "" '' 'x*' \* \  {a,b} "$@" $@ ${none:-d} "${none:-d}" $(pwd) = [sd]`)
	pieces[slices.Index(pieces, `\`)] = `\ `
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		source := `e= s=' x y ' g='*.md'; set -- 1 '2 3'`
		for range 25 {
			source += "; p @ ." // The dot keeps wildcards inside the scratch folder.
			for range 1 + random.IntN(4) {
				source += pieces[random.IntN(len(pieces))]
			}
		}
		agreeWithBash(t, h, strings.NewReplacer("../", "./", "/*", "/x*", "/?", "/x?", "/[", "/x[").Replace(source))
	}
}

func TestEveryWayIsFollowed(t *testing.T) {
	h := testrepo.New(t, t.TempDir()).Enter(t)
	for source, want := range map[string][]string{
		"cd missing; x":                            {"app/missing: x", "app: x"},
		"cd missing && x":                          {"app/missing: x"},
		"cd missing || exit; x":                    {"app/missing: x"},
		"set -e; cd missing; x":                    {"app/missing: x"},
		"mkdir -p new/dir; cd new; x":              {"app/new: x"},
		"cd $(other); x":                           {"…: x"},
		"if other; then a=1; else a=2; fi; x $a":   {"app: x 1", "app: x 2"},
		"source env.sh; x $UNSET":                  {"app: x …"},
		"a=1; while other; do x $a; a=2; done":     {"app: x 1", "app: x 2"},
		"f() { x; f; }; f":                         {"app: x"},
		"f() { x; }":                               nil,
		"echo x; # x":                              nil,
		"echo $(x) <(x 2) $(( $(x 3) ))":           {"app: x", "app: x 2", "app: x 3"},
		"cat > s.sh <<'E'\nx $1\nE\nbash s.sh one": {"app: x one"},
		"find src -name '*.js' -exec x {} +":       {"app: x src/…"},
		"git -c alias.a='!x' -C src a one":         {"app: x one"},
		"echo ${a b}\nx":                           {"app: x"},
	} {
		var got []string
		for _, c := range read(t, h, source).Commands {
			if line := shell.Show(strings.TrimPrefix(c.Dir, h.Dir+"/")) + ": " + c.String(); c.Name == "x" && !slices.Contains(got, line) {
				got = append(got, line)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", source, diff)
		}
	}
}

// The real find lists what an expression selects; it is given no action.
func TestSearchAgreesWithFind(t *testing.T) {
	h := testrepo.New(t, t.TempDir()).Enter(t)
	list := func(command string) []string {
		out, err := h.Command("sh", "-c", command).Output()
		if err != nil {
			t.Fatal(err)
		}
		return slices.Sorted(slices.Values(strings.Fields(string(out))))
	}
	all := list("find .")
	for _, expression := range []string{
		"-name '*.js'", "-iname 'readme*' -o -type d -name 'a*'", "-maxdepth 1 -mindepth 1 ! -name '.*'", "-path './src/*' -type f",
		`-name .git -prune -o \( -name '*.md' -o -name HEAD \) -print`, "-name node_modules -prune", `-regex '.*/[a-z]*\.sh'`,
		"-type f | grep -v '^./.git/' | grep -E 'js$' | sort",
	} {
		commands := read(t, h, "find . "+expression+" | xargs x").Commands
		last := commands[len(commands)-1]
		search := last.Path(last.Args[0]).Search
		got := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
			info, _ := os.Stat(h.Path(name))
			return !search.Yields(h.Path(name), info.IsDir())
		})
		if diff := cmp.Diff(list("find . "+expression), got); diff != "" {
			t.Errorf("%s (-find +ours):\n%s", expression, diff)
		}
	}
}

func TestParseArgs(t *testing.T) {
	args := shell.ParseArgs(strings.Fields("a -rfm text -nx --mode=1 --mode 2 --har b -- -c"), "-m -n --mode")
	got := [][]string{args.Operands, args.Values("-m -n --mode")}
	if diff := cmp.Diff([][]string{{"a", "b", "-c"}, {"text", "x", "1", "2"}}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !args.Has("-f") || args.Has("-x -c --hard") || !args.Abbreviates("--hard") || args.Dashes != 2 {
		t.Errorf("got %+v", args)
	}
}

func fuzzReader(f *testing.F, read func(context.Context, string, shell.Options) (*shell.Script, error), seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, source string) {
		start := time.Now()
		script, _ := read(t.Context(), source, shell.Options{Dir: dir})
		for _, c := range script.Commands[:min(len(script.Commands), 100)] {
			for _, arg := range c.Args[:min(len(c.Args), 100)] {
				if p := c.Path(arg); !shell.Known(p.Abs) {
					t.Errorf("the path %q has a hole", p.Abs)
				} else if p.Search != nil {
					p.Search.Covers(p.Abs+"/a/b", false)
				}
			}
		}
		if took := time.Since(start); took > 8*time.Second {
			t.Errorf("reading took %v", took)
		}
	})
}

func FuzzReadBash(f *testing.F) {
	fuzzReader(f, shell.ReadBash,
		`cd "${A:-x}" && for f in *.{a,b}; do x "${f%.*}" $((i++)) >> ~/log; done`,
		"f() { local a=(1 2); x \"${a[@]}\" <<-E\n\t$(y)\n\tE\n}; f | while read -r l; do eval $l; done",
		`find . \( -name a -o -type d \) -prune -exec sh -c 'x "$1"' _ {} \; | grep -v b | xargs -I{} sudo env A=1 x {}`,
		`case $1 in a) [[ -n $b ]] || exit 1;; esac; trap 'x' EXIT; git -C a -c alias.b='!c' b; printf '%s\n' a > s; . s`)
}
