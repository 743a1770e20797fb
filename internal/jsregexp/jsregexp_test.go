package jsregexp

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	for _, test := range []struct{ pattern, match, miss string }{
		{`^src/(?!shared/)`, "src/db/x", "src/shared/x"},
		{`db(?=/|$)`, "../db", "../dbx"},
		{`(?<!test-)utils$`, "a/utils", "a/test-utils"},
		{`(?<=^@app\/\w+\/)internal`, "@app/ui/internal", "@app/a/b/internal"},
		{`^(\w+)/\1$`, "a/a", "a/b"},
		{`^(?<x>\w+)/\k<x>$`, "a/a", "a/b"},
		{`^[\w-.]{2,3}$`, "a-.", "a-.b"},
		{`^\u00e9\x41[^]\e$`, "éA\ne", "éAe"},
		{`\bdb\b`, "a.db.b", "a_db"},
		{`^a{,2}$`, "a{,2}", "aa"},
	} {
		re, err := Compile(test.pattern)
		if err != nil {
			t.Fatalf("%s: %v", test.pattern, err)
		}
		for subject, want := range map[string]bool{test.match: true, test.miss: false} {
			if got, err := re.Match(subject); got != want || err != nil {
				t.Errorf("%s on %q: %v, %v", test.pattern, subject, got, err)
			}
		}
	}
	for _, bad := range []string{`(`, `)`, `[a`, `a**`, `*a`, `(?i)a`, `[z-a]`, `a{2,1}`, `a\`, `\2`, `(a{999}){999}`} {
		if _, err := Compile(bad); err == nil {
			t.Errorf("%s compiles", bad)
		}
	}
}

func TestBacktrackingIsBounded(t *testing.T) {
	re, err := Compile(`^(a+)+$`)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := re.Match(strings.Repeat("a", 60) + "b"); !errors.Is(err, ErrTooSlow) {
		t.Errorf("got %v", err)
	}
}

func randomPattern(r *rand.Rand, depth int) string {
	pick := func(choices string) string {
		list := strings.Split(choices, " ")
		return list[r.IntN(len(list))]
	}
	var b strings.Builder
	for range 1 + r.IntN(3) {
		const repeats = "    * + ? *? +? {2} {1,2} {0,}"
		switch choice := r.IntN(10); {
		case choice < 2 && depth > 0:
			b.WriteString(pick("( (?:") + randomPattern(r, depth-1) + ")" + pick(repeats))
		case choice < 4 && depth > 0:
			b.WriteString(pick("(?= (?! (?<= (?<!") + randomPattern(r, depth-1) + ")")
		case choice == 4:
			b.WriteString(pick(`^ $ \b \B | | ^* [b-a] {1}`))
		default:
			b.WriteString(pick(`a a b b / \/ . \. \w \W \d [ab] [^a] [a-b/] [^\W] [] [^] é { ]`) + pick(repeats))
		}
	}
	return b.String()
}

func TestAgreesWithNode(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not on PATH")
	}
	r := rand.New(rand.NewPCG(1, 2))
	cases := make([][2]string, 20_000)
	for i := range cases {
		if cases[i][0] = randomPattern(r, 2); i%5 == 0 {
			cases[i][0] = "(" + randomPattern(r, 1) + ")" + cases[i][0] + `\1`
		}
		for range r.IntN(7) {
			cases[i][1] += string([]rune("aabb/.1é")[r.IntN(8)])
		}
	}
	input, _ := json.Marshal(cases)
	node := exec.Command("node", "-e", `for (const [p, s] of JSON.parse(fs.readFileSync(0, "utf8")))
		try { console.log(new RegExp(p).test(s) ? "match" : "miss") } catch { console.log("invalid") }`)
	node.Stdin, node.Env = bytes.NewReader(input), []string{"HOME=" + t.TempDir()}
	out, err := node.Output()
	answers := strings.Fields(string(out))
	if err != nil || len(answers) != len(cases) {
		t.Fatalf("node gave %d answers: %v", len(answers), err)
	}
	for i, test := range cases {
		got := "invalid"
		if re, err := Compile(test[0]); err == nil {
			found, _ := re.Match(test[1])
			got = map[bool]string{true: "match", false: "miss"}[found]
		}
		if got != answers[i] {
			t.Errorf("/%s/ on %q: %s, but node says %s", test[0], test[1], got, answers[i])
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(`^(?<a>x|y)*?(?<!\1)[\w-]{1,3}`, "xyé")
	f.Fuzz(func(t *testing.T, pattern, subject string) {
		re, err := Compile(pattern)
		if err != nil {
			return
		}
		// An empty alternative changes no answer, and turns off the short cuts.
		plain, err := Compile("[]|" + pattern)
		if err != nil {
			return
		}
		got, err1 := re.Match(subject)
		if want, err2 := plain.Match(subject); err1 == nil && err2 == nil && got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
