package viewer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gustlock/gustlock/internal/history"
)

const (
	mostMarkdown = 32 << 10  // bytes of a message that are rendered
	mostText     = 256 << 10 // bytes of the rest that are sent at a time
)

var errNoMessage = errors.New("the session has no such message")

type details struct {
	history.Details
	Last int64 `json:"last"`
}

// sessionID takes the start of an id too, as the command line does.
func (a api) sessionID(ctx context.Context, r request) (string, error) {
	if r.Session == "" {
		return "", badRequest{errors.New("session is missing")}
	}
	return a.store.FindSession(ctx, r.Session)
}

func (a api) session(ctx context.Context, r request) (details, error) {
	id, err := a.sessionID(ctx, r)
	if err != nil {
		return details{}, err
	}
	found, err := a.store.Details(ctx, id)
	return details{found, found.Last}, err
}

// rest is the part of a message that was not sent.
type rest struct {
	Offset int            `json:"offset"`
	Bytes  int            `json:"bytes"`
	Match  []history.Span `json:"match,omitempty"` // a snippet, if a term is in there
}

type rendered struct {
	heading
	Body []node `json:"body"`
	Rest rest   `json:"rest,omitzero"`
}

// messages pages forwards from after, or backwards from before. Either way they come in the order
// in which they were said, and the terms only mark them.
func (a api) messages(ctx context.Context, r request) (page[rendered], error) {
	id, err := a.sessionID(ctx, r)
	if err != nil {
		return page[rendered]{}, err
	}
	if r.before != 0 && r.After != 0 {
		return page[rendered]{}, badRequest{errors.New("give before or after, not both")}
	}
	q := history.Query{Filter: history.Filter{Session: id}, OldestFirst: r.before == 0, After: max(r.After, r.before), Limit: r.Limit}
	found, err := findMessages(ctx, a.store, q, func(m history.Message) rendered {
		start, after := cut(m.Text, 0, mostMarkdown)
		if after.Bytes > 0 && len(r.Terms) > 0 {
			if snippet := r.Terms.Snippet(m.Text[after.Offset:], snippetSize); slices.ContainsFunc(snippet, func(s history.Span) bool { return s.Match }) {
				after.Match = snippet
			}
		}
		return rendered{heading{Message: m}, renderMarkdown(start, r.Terms, m.Speaker == history.Human), after}
	})
	if !q.OldestFirst {
		slices.Reverse(found.Items)
	}
	return found, err
}

type excerpt struct {
	Spans []history.Span `json:"spans"`
	Rest  rest           `json:"rest,omitzero"`
}

// text is one message from offset on, as it was written.
func (a api) text(ctx context.Context, r request) (excerpt, error) {
	id, err := a.sessionID(ctx, r)
	if err != nil {
		return excerpt{}, err
	}
	found, _, err := a.store.Search(ctx, history.Query{Filter: history.Filter{Session: id}, OldestFirst: true, After: r.message - 1, Limit: 1})
	switch {
	case err != nil:
		return excerpt{}, err
	case len(found) == 0 || found[0].ID != r.message:
		return excerpt{}, errNoMessage
	case r.offset < 0 || r.offset > len(found[0].Text):
		return excerpt{}, badRequest{fmt.Errorf("offset is beyond the message's %d bytes", len(found[0].Text))}
	}
	part, after := cut(found[0].Text, r.offset, mostText)
	return excerpt{r.Terms.Mark(part), after}, nil
}

// cut takes up to size bytes from offset on, ending with a line if one ends nearby.
func cut(text string, offset, size int) (string, rest) {
	end := offset + size
	if end >= len(text) {
		return text[offset:], rest{}
	}
	if line := strings.LastIndexByte(text[offset:end], '\n'); line > size/2 {
		end = offset + line + 1
	}
	for i := 1; i < utf8.UTFMax && !utf8.RuneStart(text[end]); i++ {
		end--
	}
	return text[offset:end], rest{Offset: end, Bytes: len(text) - end}
}
