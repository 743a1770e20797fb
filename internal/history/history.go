// Package history keeps what was said in Copilot sessions, and what it cost,
// in one SQLite file. It fills itself from Copilot's logs.
package history

import (
	"math"
	"time"
)

// Speaker is who wrote a message.
type Speaker string

// The speakers.
const (
	Human    Speaker = "human"
	Agent    Speaker = "agent" // to the human, or to a subagent
	Subagent Speaker = "subagent"
	System   Speaker = "system" // Copilot itself
)

// Speakers lists them all.
func Speakers() []Speaker { return []Speaker{Human, Agent, Subagent, System} }

// Place is where a session was at some moment. Paths have forward slashes.
type Place struct {
	Project string `json:"project"` // the top of the main checkout, or else Dir
	Dir     string `json:"dir"`
	Branch  string `json:"branch"`
}

// Message is one prompt or reply, with its secrets masked.
type Message struct {
	ID      int64     `json:"id"` // ids rise with time
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	Place
	Speaker  Speaker `json:"speaker"`
	Model    string  `json:"model,omitempty"`
	Thread   string  `json:"thread,omitempty"`   // the id of the subagent that says it or is told it
	Subagent string  `json:"subagent,omitempty"` // and its name
	Text     string  `json:"text"`
}

// Usage is what Copilot says that some model calls took.
type Usage struct {
	Requests         int64   `json:"requests"`
	InputTokens      int64   `json:"inputTokens"`
	OutputTokens     int64   `json:"outputTokens"`
	CacheReadTokens  int64   `json:"cacheReadTokens"`
	CacheWriteTokens int64   `json:"cacheWriteTokens"`
	NanoAIU          int64   `json:"nanoAiu"`
	PremiumRequests  float64 `json:"premiumRequests"`
}

// Credits is the cost in AI credits.
func (u Usage) Credits() float64 { return float64(u.NanoAIU) / 1e9 }

// Plus adds two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		u.Requests + v.Requests, u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens,
		u.CacheReadTokens + v.CacheReadTokens, u.CacheWriteTokens + v.CacheWriteTokens,
		u.NanoAIU + v.NanoAIU, roundOff(u.PremiumRequests + v.PremiumRequests),
	}
}

// beyond is by how much each figure of u exceeds that of v.
func (u Usage) beyond(v Usage) Usage {
	return Usage{
		max(u.Requests-v.Requests, 0), max(u.InputTokens-v.InputTokens, 0), max(u.OutputTokens-v.OutputTokens, 0),
		max(u.CacheReadTokens-v.CacheReadTokens, 0), max(u.CacheWriteTokens-v.CacheWriteTokens, 0),
		max(u.NanoAIU-v.NanoAIU, 0), max(roundOff(u.PremiumRequests-v.PremiumRequests), 0),
	}
}

// roundOff drops the error that sums of multipliers such as 0.33 gather.
func roundOff(x float64) float64 { return math.Round(x*1e6) / 1e6 }

// Filter narrows a question. The zero value lets everything through.
type Filter struct {
	Projects     []string // whole paths, as in [Place]
	Session      string
	Speakers     []Speaker // not applied to sessions and costs
	Since, Until time.Time // Until itself is left out
}
