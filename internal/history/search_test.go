package history

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
)

func marked(spans []Span) string {
	var b strings.Builder
	for _, span := range spans {
		if span.Match {
			span.Text = "[" + span.Text + "]"
		}
		b.WriteString(span.Text)
	}
	return b.String()
}

func TestWhatAQueryFinds(t *testing.T) {
	f := newFixture(t)
	log := logtest.Start("s", "/work/app", may20)
	for _, text := range []string{"修复pool连接问题", "call getUserName() or user_id", "the connection\n  pool is dry", "pool the connection", "Café ПРИВЕТ don’t ﬁx", `100% "sure" a*b -- NOT`} {
		log.Prompt(text)
	}
	f.take(log)
	for query, want := range map[string]string{
		"连接": "修复pool[连接]问题", "题": "修复pool连接问[题]", "l连": "修复poo[l连]接问题", "接连": "",
		"USERNAME": "call get[UserName]() or user_id", "user_id": "call getUserName() or [user_id]", "user id": "call get[User]Name() or [user]_[id]", "e()": "call getUserNam[e()] or user_id",
		`"connection pool"`: "the [connection pool] is dry", `"pool the`: "[pool the] connection", "nect dry": "the con[nect]ion pool is [dry]", "pool wet": "",
		"cafe": "[Café] ПРИВЕТ don’t ﬁx", "cafe\u0301": "[Café] ПРИВЕТ don’t ﬁx", "т": "Café ПРИВЕ[Т] don’t ﬁx", "don't fix": "Café ПРИВЕТ [don’t] [ﬁx]",
		"%": `100[%] "sure" a*b -- NOT`, `"`: `100% ["]sure["] a*b -- NOT`, "a*b NOT": `100% "sure" [a*b] -- [NOT]`, "po*": "", "pool OR dry": "", "'; DROP TABLE messages; --": "",
	} {
		var got []string
		for _, m := range f.find(Query{Terms: ParseTerms(query)}) {
			got = append(got, marked(ParseTerms(query).Snippet(m.Text, 100)))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestSnippetShowsTheMatch(t *testing.T) {
	got := marked(ParseTerms("needle").Snippet(strings.Repeat("连", 500)+"needle"+strings.Repeat("接", 500), 40))
	if got != "…连连连连[needle]接接接接接接接接…" {
		t.Error(got)
	}
	words := strings.Repeat("haystack ", 20_000)
	if got := marked(ParseTerms("needle").Snippet(words+"needle "+words, 20)); got != "…haystack [needle] haystack…" {
		t.Error(got)
	}
}

// The index and the paging must give what reading every message gives.
func TestSearchAgreesWithReadingEverything(t *testing.T) {
	f := newFixture(t)
	random := rand.New(rand.NewPCG(1, 1))
	letters := []rune("abAB  _\"*:(я连接😀")
	some := func(length int) string {
		text := make([]rune, 1+random.IntN(length))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		return string(text)
	}
	var logs []*logtest.Log
	for i := range 10 {
		logs = append(logs, logtest.Start(fmt.Sprint("s", i), fmt.Sprint("/work/p", i%3), may20.Add(time.Duration(random.IntN(1e6))*time.Millisecond)))
		for range readUnindexed / 15 {
			logs[i].Prompt(some(30)).Reply(some(30))
		}
	}
	f.take(logs[5:]...)
	f.take(logs...)
	all := f.find(Query{})
	if len(all) < readUnindexed || !slices.IsSortedFunc(all, func(a, b Message) int { return b.Time.Compare(a.Time) }) {
		t.Fatalf("%d messages are too few, or out of order", len(all))
	}
	plain := func(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }
	for round := range 200 {
		phrase, q := some(5), Query{Limit: 1 + random.IntN(500)}
		switch q.Terms = Phrase(phrase); round % 5 {
		case 0:
			q.Projects, q.Speakers = []string{"/work/p1"}, []Speaker{Human}
		case 1:
			q.Since, q.Until = may20.Add(5*time.Minute), may20.Add(12*time.Minute)
		case 2:
			q.Session = "s3"
		}
		var want, got []int64
		for _, m := range all {
			if strings.Contains(plain(m.Text), plain(phrase)) && (q.Projects == nil || m.Project == "/work/p1" && m.Speaker == Human) &&
				(q.Since.IsZero() || !m.Time.Before(q.Since) && m.Time.Before(q.Until)) && (q.Session == "" || m.Session == q.Session) {
				want = append(want, m.ID)
			}
		}
		for more := true; more; {
			var page []Message
			var err error
			page, more, err = f.Search(t.Context(), q)
			f.must(err)
			for _, m := range page {
				got, q.After = append(got, m.ID), m.ID
			}
		}
		if !slices.Equal(want, got) {
			t.Fatalf("%q with %+v: got %d messages, want %d", phrase, q.Filter, len(got), len(want))
		}
	}
}

func TestSessionsArePagedAndFound(t *testing.T) {
	f := newFixture(t)
	for i, name := range []string{"abc", "abcd", "xyz"} {
		f.take(logtest.Start(name, "/work/"+name[:1], may20.AddDate(0, 0, i)).Reply("hello").Prompt("about\n " + name))
	}
	titles := func(filter Filter, after int64) (titles string, last int64) {
		page, more, err := f.Sessions(t.Context(), filter, after, 2)
		f.must(err)
		for _, s := range page {
			titles, last = titles+s.Title+", ", s.Last
		}
		return fmt.Sprint(titles, more), last
	}
	first, last := titles(Filter{}, 0)
	second, _ := titles(Filter{}, last)
	filtered, _ := titles(Filter{Projects: []string{"/work/a"}, Since: may20.AddDate(0, 0, 1).Add(time.Second)}, 0)
	f.equal([]string{"about xyz, about abcd, true", "about abc, false", "about abcd, false"}, []string{first, second, filtered})
	for prefix, want := range map[string]string{"X": "xyz", "abc": "abc", "ab": `"ab" could be "abc", "abcd"`, "%": `no session's id starts with "%"`} {
		got, err := f.FindSession(t.Context(), prefix)
		if err != nil {
			got = err.Error()
		}
		f.equal(want, got)
	}
}

func FuzzQuery(f *testing.F) {
	f.Add(`"a b" c*`, "A  b ﬁ c* é\x00连")
	f.Fuzz(func(t *testing.T, query, text string) {
		text = strings.ToValidUTF8(text, "\uFFFD")
		terms, whole := ParseTerms(query), ""
		for _, span := range terms.Mark(text) {
			whole += span.Text
		}
		if whole != text || !utf8.ValidString(marked(terms.Snippet(text, 16))) {
			t.Errorf("the spans give %q", whole)
		}
		if match := terms.match(); strings.ContainsFunc(match, func(r rune) bool {
			return r < utf8.RuneSelf && !strings.ContainsRune(`"* abcdefghijklmnopqrstuvwxyz0123456789`, r)
		}) {
			t.Errorf("%q holds syntax", match)
		}
	})
}
