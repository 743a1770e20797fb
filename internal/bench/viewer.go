package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"
)

// viewer times the requests that the history's page makes.
func (b *bench) viewer(session string) {
	cmd := b.Command(b.gustlock, "history", "serve", "--port", "0")
	stdout, err := cmd.StdoutPipe()
	b.must(err)
	began := time.Now()
	b.must(cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	line, err := bufio.NewReader(stdout).ReadString('\n')
	b.must(err)
	fmt.Printf("  %-56s %17.2f\n", "history serve, until it prints its link", median([]time.Duration{time.Since(began)}))
	origin, token, _ := strings.Cut(regexp.MustCompile(`http://\S+`).FindString(line), "/?")
	for _, request := range []string{"status?", "days?", "sessions?", "search?q=zeppelin&", "search?q=error&", "messages?session=" + session + "&"} {
		var times []time.Duration
		for range 9 {
			began := time.Now()
			response, err := http.Get(origin + "/api/" + request + token)
			b.must(err)
			body, err := io.ReadAll(response.Body)
			times = append(times, time.Since(began))
			if b.must(response.Body.Close()); err != nil || response.StatusCode != http.StatusOK {
				b.Fatal(fmt.Sprintf("%s gave a wrong answer: %v %.500s", request, err, body))
			}
		}
		fmt.Printf("  %-56.56s %17.2f\n", "the page asks for "+strings.TrimRight(request, "?&"), median(times))
	}
}
