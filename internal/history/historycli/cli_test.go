package historycli

import (
	"strings"
	"testing"
	"time"
)

func TestWhen(t *testing.T) {
	now := time.Date(2026, 5, 20, 9, 30, 0, 0, time.FixedZone("", 2*3600))
	for when, want := range map[string]string{
		"2026-01-31": "01-30 22:00 01-31 22:00", "Today": "05-19 22:00 05-20 22:00", "yesterday": "05-18 22:00 05-19 22:00",
		"2026-05-01 14:00": "05-01 12:00 05-01 12:00", "2026-05-01T14:00:00Z": "05-01 14:00 05-01 14:00", "2w": "05-06 07:30 05-06 07:30",
		"2026-02-30": "", "-1d": "", "d": "", "5m": "", "99999999w": "",
	} {
		start, end, err := parseWhen("--since", when, now)
		got := ""
		if err == nil {
			got = start.UTC().Format("01-02 15:04 ") + end.UTC().Format("01-02 15:04")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", when, got, want)
		}
	}
}

func TestProgressBarWaitsAndLeavesNothing(t *testing.T) {
	var screen strings.Builder
	bar := &progressBar{terminal: &screen, next: time.Now().Add(time.Hour)}
	bar.show(1, 10)
	bar.next = time.Time{}
	bar.show(1<<20, 2<<20)
	bar.clear()
	const line = "Reading Copilot's logs [===============               ]  50% of 2 MB"
	if want := "\r" + line + "\r" + strings.Repeat(" ", len(line)) + "\r"; screen.String() != want {
		t.Errorf("got %q", screen.String())
	}
}
