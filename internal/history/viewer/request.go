package viewer

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/text"
)

const (
	defaultLimit = 50
	largestLimit = 200
	longestQuery = 1000
)

// badRequest is the caller's mistake.
type badRequest struct{ error }

// request is the parameters of any call. Each route uses those that it needs.
type request struct {
	history.Query
	zone            *time.Location
	before, message int64
	offset          int
}

func parseRequest(rawQuery string) (request, error) {
	values, err := url.ParseQuery(rawQuery)
	p := parameters{values, err}
	r := request{zone: p.zone(), before: p.number("before"), message: p.number("message"), offset: int(p.number("offset"))}
	r.Session, r.Projects, r.Speakers = p.Get("session"), values["project"], p.speakers()
	r.Since, r.Until = p.day("since", 0, r.zone), p.day("until", 1, r.zone)
	r.Terms, r.After, r.Limit = p.terms(), p.number("after"), p.limit()
	if !r.Until.IsZero() && !r.Since.Before(r.Until) {
		p.fail("since is later than until")
	}
	if p.err != nil {
		return r, badRequest{p.err}
	}
	return r, nil
}

// parameters gathers the mistakes in the values that are read.
type parameters struct {
	url.Values
	err error
}

func (p *parameters) fail(format string, args ...any) {
	p.err = errors.Join(p.err, fmt.Errorf(format, args...))
}

func (p *parameters) number(name string) int64 {
	if !p.Has(name) {
		return 0
	}
	number, err := strconv.ParseUint(p.Get(name), 10, 53) // As much as JavaScript can count.
	if err != nil {
		p.fail("%s must be a whole number from 0 up, not %s", name, text.Quote(p.Get(name)))
		return 0
	}
	return int64(number)
}

func (p *parameters) limit() int {
	if !p.Has("limit") {
		return defaultLimit
	}
	limit, err := strconv.Atoi(p.Get("limit"))
	if err != nil || limit < 1 || limit > largestLimit {
		p.fail("limit must be from 1 to %d", largestLimit)
	}
	return limit
}

func (p *parameters) terms() history.Terms {
	if len(p.Get("q")) > longestQuery {
		p.fail("the query is longer than %d bytes", longestQuery)
		return nil
	}
	return history.ParseTerms(p.Get("q"))
}

// day is the midnight that comes some days after the named date begins.
func (p *parameters) day(name string, daysLater int, zone *time.Location) time.Time {
	if !p.Has(name) {
		return time.Time{}
	}
	day, err := time.Parse(time.DateOnly, p.Get(name))
	if err != nil {
		p.fail("%s must be a date such as 2026-05-20, not %s", name, text.Quote(p.Get(name)))
		return time.Time{}
	}
	return time.Date(day.Year(), day.Month(), day.Day()+daysLater, 0, 0, 0, 0, zone)
}

// zone is the browser's, which differs through a tunnel. A machine without zone files can only use its own.
func (p *parameters) zone() *time.Location {
	if name := p.Get("zone"); name != "" {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone
		}
	}
	return time.Local
}

func (p *parameters) speakers() (speakers []history.Speaker) {
	for _, name := range p.Values["speaker"] {
		if !slices.Contains(history.Speakers(), history.Speaker(name)) {
			p.fail("speaker must be one of %v, not %s", history.Speakers(), text.Quote(name))
		}
		speakers = append(speakers, history.Speaker(name))
	}
	return speakers
}
