package secrets

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The cases are model-written and model-labelled.
func TestDevCases(t *testing.T) {
	data, err := os.ReadFile("testdata/secrets-dev.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var c struct {
			ID, Path, Want, Why string
			Parts               []string
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.ID, func(t *testing.T) {
			if got := Find(c.Path, strings.Join(c.Parts, "")); (len(got) > 0) != (c.Want == "block") {
				t.Errorf("%s: got %v, want %s", c.Why, got, c.Want)
			}
		})
	}
}

// A maker makes up keys, so that none is stored in the repository.
type maker struct{ *rand.Rand }

func newMaker(seed uint64) maker { return maker{rand.New(rand.NewPCG(seed, 1))} }

func (m maker) draw(chars class, n int) string {
	b := make([]byte, 0, n)
	for len(b) < n {
		if c := byte(m.IntN(128)); chars.has(c) {
			b = append(b, c)
		}
	}
	return string(b)
}

func (m maker) token(f *format, mark string) string {
	body := []byte(m.draw(f.body.chars&alnum, min(f.body.min+8, f.body.max)))
	for i := range f.dots {
		body[20+7*i] = '.'
	}
	return f.leadStarts + m.draw(f.lead.chars&alnum, f.lead.min-len(f.leadStarts)) + mark + string(body)
}

func TestEveryKind(t *testing.T) {
	m := newMaker(1)
	seen := map[string]bool{}
	check := func(kind, before, secret string) {
		t.Helper()
		seen[kind] = true
		want := []Match{{kind, len(before), len(before) + len(secret), true}}
		if got := Find("", before+secret+"\n"); !slices.Equal(got, want) {
			t.Errorf("%s%s: got %v, want %v", before, secret, got, want)
		}
	}
	for i := range formats {
		f := &formats[i]
		for _, mark := range f.marks {
			if token := m.token(f, mark); f.address {
				check(f.kind, "https://"+mark, token[len(mark):])
			} else {
				check(f.kind, "use ", token)
			}
			if got := Find("", mark+strings.Repeat("x", f.body.min)); got != nil {
				t.Errorf("a row of x after %s: got %v", mark, got)
			}
		}
	}
	for _, f := range namedFormats {
		for _, name := range f.names {
			check(f.kind, name+"_secret = ", m.draw(f.value.chars&alnum, f.value.min))
		}
	}
	for _, c := range caught {
		seen[c.kind] = true
	}
	for _, kind := range allKinds() {
		if !seen[kind] {
			t.Errorf("no test for %q", kind)
		}
	}
}

// The filters judge by chance, so they turn away some real keys. This bounds how many.
func TestRandomKeysAreRarelyMissed(t *testing.T) {
	m := newMaker(2)
	for _, r := range []run{{chars: alnum, min: 16}, {chars: alnum, min: 20}, {chars: alnum, min: 36}, {chars: letter, min: 34},
		{chars: upper | digit, min: 16}, {chars: lower | digit, min: 24}, {chars: digit | lowerHex, min: 32}, {chars: base64Std, min: 40}} {
		missed := 0
		for range 5000 {
			if !genuine(m.draw(r.chars, r.min)) {
				missed++
			}
		}
		t.Logf("%v: missed %d of 5000", r, missed)
		if missed > 100 || r.min > 24 && missed > 15 {
			t.Errorf("%v: missed %d of 5000", r, missed)
		}
	}
}

func TestMask(t *testing.T) {
	m := newMaker(3)
	got := Mask(m.fill("git clone https://me:‹a20›@host/x && T=ghp_‹a36› make"))
	if want := "git clone https://me:[redacted]@host/x && T=[redacted] make"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMaskLeavesNoMatch(t *testing.T) {
	m := newMaker(4)
	glue := []string{"", " ", "\n", "\r\n", `"`, "=", ";", `\n`, "é"}
	for range 3000 {
		var b strings.Builder
		for range 1 + m.IntN(5) {
			f := &formats[m.IntN(len(formats))]
			pieces := []string{m.token(f, f.marks[0]), caught[m.IntN(len(caught))].text, passed[m.IntN(len(passed))].text}
			b.WriteString(m.fill(pieces[m.IntN(len(pieces))]) + glue[m.IntN(len(glue))])
		}
		checkInvariants(t, b.String())
	}
}

func checkInvariants(t *testing.T, text string) {
	t.Helper()
	end := 0
	for _, m := range Find("", text) {
		if m.Start < end || m.End <= m.Start || m.End > len(text) {
			t.Fatalf("%q: bad match %v after %d", text, m, end)
		}
		end = m.End
	}
	if masked := Mask(text); Find("", masked) != nil {
		t.Fatalf("%q is masked as %q, which still has a match", text, masked)
	}
}

func TestTextMayEndAnywhere(t *testing.T) {
	m := newMaker(5)
	for _, c := range caught {
		text := m.fill(c.text)
		for i := range text {
			checkInvariants(t, text[:i])
			checkInvariants(t, text[i:])
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	text := newMaker(6).fill("ghp_‹a36›")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got := Mask(text); got != redacted {
				t.Errorf("got %q", got)
			}
		})
	}
	group.Wait()
}

func FuzzFind(f *testing.F) {
	m := newMaker(7)
	for _, c := range caught {
		f.Add(m.fill(c.text))
	}
	f.Fuzz(checkInvariants)
}

// allKinds lists every kind that [Find] can report, sorted.
func allKinds() []string {
	kinds := []string{
		kindPEM, kindOpenSSH, kindPGP, kindPuTTY, kindEncodedPEM, kindJWT, kindURL, kindSignedURL,
		kindConnection, kindCommand, kindLoginFile, kindBasic, kindBearer, kindPassword, kindNamed,
	}
	for i := range formats {
		kinds = append(kinds, formats[i].kind)
	}
	for _, f := range namedFormats {
		kinds = append(kinds, f.kind)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}
