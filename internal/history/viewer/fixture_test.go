package viewer

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
)

// site is a running viewer of made-up logs.
type site struct {
	home          copilot.Home
	store         *history.Store
	origin, token string
	entrance      string // the address with the token
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T, logs ...*logtest.Log) site {
	t.Helper()
	s := site{home: copilot.Home(t.TempDir())}
	for _, log := range logs {
		log.Save(t, s.home)
	}
	var err error
	s.store, err = history.Open(t.Context(), s.home)
	must(t, err)
	t.Cleanup(func() { must(t, s.store.Close()) })
	refresh := func(ctx context.Context) error {
		_, err := s.store.CatchUp(ctx, nil)
		return err
	}
	must(t, refresh(t.Context()))
	s.token, err = LoadToken(t.TempDir())
	must(t, err)
	server, err := Listen(s.store, Options{Token: s.token, Refresh: refresh})
	must(t, err)
	served := make(chan error, 1)
	go func() { served <- server.Serve(t.Context()) }()
	t.Cleanup(func() { must(t, <-served) })
	s.origin, s.entrance = "http://"+server.listener.Addr().String(), server.URL()
	return s
}

func may(day int) time.Time { return time.Date(2026, time.May, day, 10, 0, 0, 0, time.UTC) }

func start(name, project string, at time.Time) *logtest.Log {
	return logtest.Start(logtest.ID(name), "/made-up/"+project, at)
}

// webhookSession has one of everything that a conversation shows.
func webhookSession() *logtest.Log {
	return start("webhook", "payments-api", may(20)).
		Prompt("Webhook deliveries fail whenever the receiver restarts.\nAdd a retry with backoff, and keep it idempotent.").
		Subagent("explore", "Find where webhooks are sent.", "They all leave from sender.go, which has no retry.", "The dispatcher drops the error.").
		Event("system.notification", logtest.Data{"content": "The background shell has finished."}).
		Tool("bash", logtest.Data{"command": "go test ./webhook/..."}, true).
		Tool("create", logtest.Data{"path": "/made-up/payments-api/webhook/retry.go", "file_text": "package webhook"}, true).
		Reply("Deliveries now retry five times, and wait twice as long each time. Every attempt carries the same idempotency key, "+
			"so a receiver that got the first one can tell that the second is a repeat, and ignore it. Errors that cannot pass are not tried again. The loop in `deliver` is **all** that changed:\n\n"+
			"```go\nfor attempt := range maxAttempts {\n\tif err = s.post(ctx, event); !isTransient(err) {\n\t\treturn err\n\t}\n\tsleep(ctx, jitter(baseDelay<<attempt))\n}\n```\n\n"+
			"| Response | Outcome | Longest wait |\n|---|---|--:|\n| 5xx, timeout | retry | 31 s |\n| 429 | follows `Retry-After` | 120 s |\n| other 4xx | dead letter | none |\n\n"+
			"- All 48 tests pass.\n- The header is described in [the RFC](https://example.com/rfc9110).").
		Usage("gpt-5.4", 184_000, 6_200, 42.5).
		Prompt("Good. Does the dashboard show dead letters?").
		Reply("Yes, under *Failed deliveries*.")
}

// everydaySessions are ten weeks of work with idle days, up to the webhook session.
func everydaySessions() []*logtest.Log {
	topics := []struct{ project, prompt, reply string }{
		{"storefront", "The checkout test is flaky in CI. Find out why instead of adding a retry.", "It clicked **Pay** before the cart had loaded. It now waits for the total."},
		{"infra", "Move the nightly backup to the new bucket", "Done. A failed upload will retry twice, and then page whoever is on call."},
		{"payments-api", "Why is the refunds query slow on large accounts?", "It sorted every refund of the account. With an index it takes 4 ms."},
		{"storefront", "Make the size picker usable by keyboard", "It is now a radio group, so the arrow keys work."},
		{"payments-api", "Round currency conversions half to even", "Changed in money.go, with cases for yen and dinars."},
		{"mobile-app", "Photo uploads get lost when the signal drops", "They are now queued on disk, and retry when the phone is back online."},
		{"infra", "Which alerts fired most last month?", "Disk pressure on the build runners, 31 times."},
	}
	logs := []*logtest.Log{webhookSession()}
	for ago := 1; ago <= 75; ago++ {
		at := may(20 - ago).Add(time.Duration(ago*137%420) * time.Minute)
		if at.Weekday() == time.Saturday || at.Weekday() == time.Sunday {
			continue
		}
		topic := topics[len(logs)%len(topics)]
		log := start(fmt.Sprint("day", ago), topic.project, at).Prompt(topic.prompt).Reply(topic.reply)
		for turn := range 1 + ago*ago%7 + ago%4 {
			log.Prompt("Go on.").Reply("That is done too.").Usage("gpt-5.4", 21_000+turn*3_700, 900, 4.25)
		}
		logs = append(logs, log)
	}
	return logs
}

func longSession(messages int) *logtest.Log {
	log := start("long", "infra", may(1))
	for i := 0; i < messages; i += 2 {
		log.Prompt(fmt.Sprintf("step %04d", i)).Reply(fmt.Sprintf("step %04d", i+1))
	}
	return log
}
