package copilottest

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// Models serves many conversations at once. Each goes to the handler whose word comes first in its prompts.
type Models map[string]http.Handler

func (all Models) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // The handler refuses what is cut short.
	r.Body = io.NopCloser(bytes.NewReader(body))
	prompt := gjson.GetBytes(body, `messages.#(role=="user")#.content`).String()
	var chosen http.Handler = NewModel()
	first := len(prompt)
	for word, handler := range all {
		if at := strings.Index(prompt, word); at >= 0 && at < first {
			chosen, first = handler, at
		}
	}
	chosen.ServeHTTP(w, r)
}
