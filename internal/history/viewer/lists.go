package viewer

import (
	"context"

	"github.com/gustlock/gustlock/internal/history"
)

const snippetSize = 240

// page is part of a list.
type page[T any] struct {
	Items []T   `json:"items"`
	Next  int64 `json:"next,omitempty"` // where the following page starts, if there is one
}

type status struct {
	history.Status
	Projects []string `json:"projects"`
	Warning  string   `json:"warning,omitempty"` // why the latest messages may be missing
}

func (a api) status(ctx context.Context, _ request) (s status, err error) {
	if failure := a.fresh.failure(); failure != nil {
		s.Warning = failure.Error()
	}
	if s.Status, err = a.store.Status(ctx); err == nil {
		s.Projects, err = a.store.Projects(ctx)
	}
	return s, err
}

func (a api) days(ctx context.Context, r request) ([]history.Cost, error) {
	return a.store.Costs(ctx, r.Filter, history.ByDay, r.zone)
}

func (a api) sessions(ctx context.Context, r request) (page[history.Session], error) {
	sessions, more, err := a.store.Sessions(ctx, r.Filter, r.After, r.Limit)
	found := page[history.Session]{Items: sessions}
	if more {
		found.Next = sessions[len(sessions)-1].Last
	}
	return found, err
}

// heading is a message without its text, which can be huge.
type heading struct {
	history.Message
	Text struct{} `json:"text,omitzero"`
}

type result struct {
	heading
	Snippet []history.Span `json:"snippet"`
}

func (a api) search(ctx context.Context, r request) (page[result], error) {
	return findMessages(ctx, a.store, r.Query, func(m history.Message) result {
		return result{heading{Message: m}, r.Terms.Snippet(m.Text, snippetSize)}
	})
}

func findMessages[T any](ctx context.Context, store *history.Store, q history.Query, show func(history.Message) T) (page[T], error) {
	messages, more, err := store.Search(ctx, q)
	found := page[T]{Items: make([]T, 0, len(messages))}
	for _, message := range messages {
		if err := ctx.Err(); err != nil { // The next key was pressed.
			return found, err
		}
		found.Items = append(found.Items, show(message))
	}
	if more {
		found.Next = messages[len(messages)-1].ID
	}
	return found, err
}
