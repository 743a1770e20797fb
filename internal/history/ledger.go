package history

import (
	"cmp"

	"github.com/gustlock/gustlock/internal/jsontext"
)

// otherModel gets the cost that Copilot gives to no model.
const otherModel = "(other)"

// ledger is the usage that a log has accounted for so far. Copilot notes each
// model call, and at each exit the totals, which run on through resumes and
// forks. Logs of older versions have only totals.
type ledger struct {
	Models   map[string]Usage `json:"models,omitempty"`
	Itemised bool             `json:"itemised,omitempty"` // the log notes each call
	Started  int64            `json:"started,omitempty"`  // when the last totals began to count
}

func tokens(figures jsontext.Object) Usage {
	return Usage{
		InputTokens: figures.Get("inputTokens").Int(), OutputTokens: figures.Get("outputTokens").Int(),
		CacheReadTokens: figures.Get("cacheReadTokens").Int(), CacheWriteTokens: figures.Get("cacheWriteTokens").Int(),
	}
}

func (l *ledger) add(to map[string]Usage, model string, usage Usage) {
	if usage == (Usage{}) {
		return
	}
	if l.Models == nil {
		l.Models = map[string]Usage{}
	}
	l.Models[model], to[model] = l.Models[model].Plus(usage), to[model].Plus(usage)
}

// record accounts for one call.
func (l *ledger) record(call jsontext.Object) map[string]Usage {
	usage := tokens(call)
	usage.Requests, usage.NanoAIU = 1, call.Get("copilotUsage").Get("totalNanoAiu").Int()
	if cmp.Or(call.Get("initiator").Str, "user") == "user" { // Only those count as premium requests.
		usage.PremiumRequests = call.Get("cost").Float()
	}
	added := map[string]Usage{}
	l.add(added, cmp.Or(stored(call.Get("model").Str), otherModel), usage.beyond(Usage{}))
	l.Itemised = true
	return added
}

// settle accounts for whatever the totals hold beyond what is known.
func (l *ledger) settle(shutdown jsontext.Object) map[string]Usage {
	totals := map[string]Usage{}
	for model, metrics := range shutdown.Get("modelMetrics").Map() {
		usage := tokens(jsontext.Members(metrics.Get("usage")))
		usage.Requests, usage.PremiumRequests = metrics.Get("requests.count").Int(), metrics.Get("requests.cost").Float()
		usage.NanoAIU = metrics.Get("totalNanoAiu").Int()
		totals[cmp.Or(stored(model), otherModel)] = usage
	}
	whole := Usage{NanoAIU: shutdown.Get("totalNanoAiu").Int(), PremiumRequests: shutdown.Get("totalPremiumRequests").Float()}
	started := shutdown.Get("sessionStartTime").Int()
	if !l.Itemised && (started != l.Started || sum(totals).InputTokens < sum(l.Models).InputTokens) {
		l.Models = nil // These totals began anew.
	}
	l.Started = started
	added, rest := map[string]Usage{}, otherModel
	for model, total := range totals {
		if l.add(added, model, total.beyond(l.Models[model])); len(totals) == 1 {
			rest = model
		}
	}
	l.add(added, rest, whole.beyond(sum(l.Models)))
	return added
}

func sum(byModel map[string]Usage) Usage {
	var total Usage
	for _, usage := range byModel {
		total = total.Plus(usage)
	}
	return total
}
