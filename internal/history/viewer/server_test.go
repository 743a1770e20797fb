package viewer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
)

type response struct {
	status int
	header http.Header
	body   string
}

// fetch sends the token as the page does, unless change undoes that.
func (s site) fetch(t *testing.T, path string, change func(*http.Request)) response {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.origin+path, nil)
	must(t, err)
	r.Header.Set("Authorization", "Bearer "+s.token)
	if change != nil {
		change(r)
	}
	answer, err := http.DefaultClient.Do(r)
	must(t, err)
	body, err := io.ReadAll(answer.Body)
	must(t, errors.Join(err, answer.Body.Close()))
	return response{answer.StatusCode, answer.Header, string(body)}
}

func ask[T any](t *testing.T, s site, path string) (answer T) {
	t.Helper()
	got := s.fetch(t, path, nil)
	if got.status != http.StatusOK {
		t.Fatalf("%s: %d %s", path, got.status, got.body)
	}
	must(t, json.Unmarshal([]byte(got.body), &answer))
	return answer
}

func TestWhoGetsIn(t *testing.T) {
	s := serve(t, webhookSession())
	header := func(value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set("Authorization", value) }
	}
	host := func(name string) func(*http.Request) { return func(r *http.Request) { r.Host = name } }
	type attempt struct {
		name, path string
		change     func(*http.Request)
		want       int
	}
	attempts := []attempt{
		{"header", "/api/sessions", nil, 200},
		{"query", "/api/sessions?token=" + s.token, header(""), 200},
		{"start of the token", "/api/sessions", header("Bearer " + s.token[:10]), 401},
		{"page without token", "/", header(""), 200},
		{"tunnel", "/api/sessions", host("localhost:9"), 200},
		{"IPv6 tunnel", "/api/sessions", host("[::1]:9"), 200},
		{"other name", "/api/sessions", host("example.com"), 403},
		{"other name for the page", "/", host("localhost.example.com:80"), 403},
		{"POST", "/api/sessions", func(r *http.Request) { r.Method = http.MethodPost }, 405},
		{"no such file", "/server.go", nil, 404},
	}
	for route := range strings.FieldsSeq("status days sessions search session messages text") {
		attempts = append(attempts, attempt{route + " without token", "/api/" + route, header(""), 401})
	}
	for _, a := range attempts {
		got := s.fetch(t, a.path, a.change)
		if got.status != a.want || a.want != 200 && strings.Contains(got.body, "payments-api") {
			t.Errorf("%s: got %d %s, want %d", a.name, got.status, got.body, a.want)
		}
		for name, want := range map[string]string{
			"Content-Security-Policy": "frame-ancestors 'none'", "X-Content-Type-Options": "nosniff",
			"Referrer-Policy": "no-referrer", "Cache-Control": "no-store",
		} {
			if !strings.Contains(got.header.Get(name), want) {
				t.Errorf("%s: %s is %q", a.name, name, got.header.Get(name))
			}
		}
	}
}

func TestBadParametersGetTheirCause(t *testing.T) {
	s := serve(t, webhookSession())
	session := "session=" + logtest.ID("webhook")
	first := ask[page[rendered]](t, s, "/api/messages?"+session).Items[0].ID
	for _, c := range []struct {
		path   string
		status int
		cause  string
	}{
		{"search?limit=0", 400, "limit must be from 1 to 200"},
		{"search?limit=201", 400, "limit must be"},
		{"search?after=-1", 400, "after must be a whole number"},
		{"search?speaker=robot", 400, "speaker must be one of"},
		{"search?q=%zz", 400, "invalid URL escape"},
		{"search?q=" + strings.Repeat("a", longestQuery+1), 400, "longer than"},
		{"days?since=2026-02-30", 400, "since must be a date"},
		{"sessions?since=2026-05-02&until=2026-05-01", 400, "since is later than until"},
		{"messages", 400, "session is missing"},
		{"messages?before=1&after=1&" + session, 400, "not both"},
		{"session?session=zzz", 404, "zzz"},
		{"text?message=1&" + session, 404, "no such message"},
		{fmt.Sprintf("text?message=%d&offset=9999&%s", first, session), 400, "offset is beyond"},
	} {
		if got := s.fetch(t, "/api/"+c.path, nil); got.status != c.status || !strings.Contains(got.body, c.cause) {
			t.Errorf("%.60s: got %d %s, want %d and %q", c.path, got.status, got.body, c.status, c.cause)
		}
	}
}

func TestDaysFallInTheBrowsersZone(t *testing.T) {
	s := serve(t, start("late", "infra", may(1).Add(13*time.Hour)).Prompt("hello"))
	for zone, day := range map[string]string{"UTC": "2026-05-01", "Asia/Tokyo": "2026-05-02"} {
		days := ask[[]history.Cost](t, s, "/api/days?zone="+zone)
		found := ask[page[result]](t, s, fmt.Sprintf("/api/search?zone=%s&since=%s&until=%[2]s", zone, day))
		if len(days) != 1 || days[0].Name != day || len(found.Items) != 1 {
			t.Errorf("%s: got %v and %d messages, want one on %s", zone, days, len(found.Items), day)
		}
	}
}

func TestHugeMessageComesInPieces(t *testing.T) {
	whole := strings.Repeat("連", 200_000) + " needle"
	s := serve(t, start("huge", "infra", may(1)).Prompt(whole))
	session := "session=" + logtest.ID("huge")
	for _, path := range []string{"/api/search?q=needle", "/api/messages?" + session} {
		if size := len(s.fetch(t, path, nil).body); size > 2*mostMarkdown {
			t.Errorf("%s has %d bytes", path, size)
		}
	}
	message := ask[page[rendered]](t, s, "/api/messages?q=needle&"+session).Items[0]
	if len(message.Rest.Match) == 0 {
		t.Error("the match beyond the rendered part is not shown")
	}
	pieces := []string{message.Body[0].Children[0].Text}
	for left := message.Rest; left.Bytes > 0; {
		part := ask[excerpt](t, s, fmt.Sprintf("/api/text?%s&message=%d&offset=%d", session, message.ID, left.Offset))
		pieces, left = append(pieces, part.Spans[0].Text), part.Rest
	}
	if len(pieces) != 4 || strings.Join(pieces, "") != whole {
		t.Errorf("%d pieces do not make up the message", len(pieces))
	}
}

func TestListen(t *testing.T) {
	if _, err := Listen(nil, Options{}); err == nil {
		t.Error("an empty token was taken")
	}
	first, err := Listen(nil, Options{Token: "a"})
	must(t, err)
	defer func() { must(t, first.listener.Close()) }()
	port := first.listener.Addr().(*net.TCPAddr).Port
	if want := fmt.Sprintf("http://127.0.0.1:%d/?token=a", port); first.URL() != want {
		t.Errorf("URL is %s, want %s", first.URL(), want)
	}
	if _, err := Listen(nil, Options{Token: "a", Port: port}); err == nil || !strings.Contains(err.Error(), "choose another port") {
		t.Errorf("a taken port gave %v", err)
	}
}

func TestTokenIsKeptAndPrivate(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(folder, "viewer-token")
	load := func() string {
		token, err := LoadToken(folder)
		must(t, err)
		info, err := os.Stat(path)
		must(t, err)
		if len(token) < shortestToken || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("the token has %d characters and the mode %v", len(token), info.Mode())
		}
		return token
	}
	first := load()
	must(t, os.Chmod(path, 0o644))
	if load() != first {
		t.Error("the token changed")
	}
	must(t, os.WriteFile(path, []byte("\n"), 0o600))
	if load() == first {
		t.Error("the new token is the old one")
	}
}

func TestRefreshIsThrottledAndHoldsNoRequestUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls, release, failure := 0, make(chan struct{}), errors.New("disk full")
		fresh := &refresher{ctx: t.Context(), refresh: func(context.Context) error {
			calls++
			<-release
			return failure
		}}
		began := time.Now()
		fresh.catchUp()
		fresh.catchUp()
		if waited := time.Since(began); waited != refreshPatience {
			t.Errorf("two requests waited %v", waited)
		}
		close(release)
		fresh.wait()
		if fresh.catchUp(); calls != 1 || !errors.Is(fresh.failure(), failure) {
			t.Errorf("within the pause: %d calls, and the failure %v", calls, fresh.failure())
		}
		time.Sleep(refreshPause) // On the test's own clock.
		if fresh.catchUp(); calls != 2 {
			t.Errorf("after the pause: %d calls", calls)
		}
	})
}
