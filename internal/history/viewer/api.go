package viewer

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/gustlock/gustlock/internal/history"
)

// api answers the page's questions in JSON.
type api struct {
	store *history.Store
	fresh *refresher
}

func (a api) routes() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/api/status", answer(a.fresh, a.status))
	routes.Handle("/api/days", answer(a.fresh, a.days))
	routes.Handle("/api/sessions", answer(a.fresh, a.sessions))
	routes.Handle("/api/search", answer(a.fresh, a.search))
	routes.Handle("/api/session", answer(a.fresh, a.session))
	routes.Handle("/api/messages", answer(a.fresh, a.messages))
	routes.Handle("/api/text", answer(a.fresh, a.text))
	return routes
}

func answer[T any](fresh *refresher, ask func(context.Context, request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var result T
		question, err := parseRequest(r.URL.RawQuery)
		if err == nil {
			fresh.catchUp()
			result, err = ask(r.Context(), question)
		}
		switch {
		case err == nil:
			reply(w, http.StatusOK, result)
		case errors.As(err, new(badRequest)):
			refuse(w, http.StatusBadRequest, err.Error())
		case errors.As(err, new(history.NotFoundError)), errors.Is(err, errNoMessage):
			refuse(w, http.StatusNotFound, err.Error())
		default:
			refuse(w, http.StatusInternalServerError, err.Error())
		}
	}
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The browser has gone.
}

type refusal struct {
	Error string `json:"error"`
}

func refuse(w http.ResponseWriter, status int, cause string) { reply(w, status, refusal{cause}) }
