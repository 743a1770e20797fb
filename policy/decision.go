package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/secrets"
)

// maxReasons keeps the answer to a long script readable.
const maxReasons = 3

// Decision is what all policies together say of one event.
type Decision struct {
	Verdict  Verdict
	Rulings  []Ruling
	Failures []Ruling          // of policies whose failure stops nothing
	Notices  []string          // for the user
	Problems []diag.Diagnostic // mistakes in the config
}

// Ruling is a [Finding] with the verdict that the config gives it.
type Ruling struct {
	Verdict Verdict `json:"verdict"`
	Policy  string  `json:"policy,omitempty"`
	Rule    string  `json:"rule"`
	Reason  string  `json:"reason"`
}

func (r Ruling) String() string {
	gap := " "
	if strings.HasSuffix(r.Reason, "\n") { // After a list, the tag has a line of its own.
		gap = ""
	}
	return fmt.Sprintf("%s%s[gustlock: %s]", r.Reason, gap, r.Rule)
}

func (d *Decision) add(policy string, finding Finding, verdict Verdict) {
	if finding.Rule.ForUser {
		d.Notices = append(d.Notices, finding.Reason)
		return
	}
	d.Verdict = max(d.Verdict, verdict)
	ruling := Ruling{verdict, policy, finding.Rule.ID, secrets.Mask(finding.Reason)}
	if !slices.ContainsFunc(d.Rulings, func(said Ruling) bool { return said.String() == ruling.String() }) {
		d.Rulings = append(d.Rulings, ruling)
	}
}

// Reason says why the call is stopped, strictest rule first. Milder rules are
// named as well, so that a user who agrees knows to what.
func (d Decision) Reason() string {
	lines := append(d.said(Deny), d.said(Ask)...)
	if more := len(lines) - maxReasons; more > 0 {
		lines = append(lines[:maxReasons], fmt.Sprintf("The call has %d more such steps.", more))
	}
	return strings.Join(lines, "\n")
}

func (d Decision) said(verdict Verdict) []string {
	var lines []string
	for _, ruling := range d.Rulings {
		if ruling.Verdict == verdict {
			lines = append(lines, ruling.String())
		}
	}
	return lines
}

// Notice is what the user, not the model, is told at this event, or "".
func (d Decision) Notice(kind Kind) string {
	notices := d.Notices
	if len(d.Problems) > 0 {
		notices = append([]string{fmt.Sprintf("%s. The guards stay on; run %s for details.", d.Problems[0], SuggestSelf("doctor"))}, notices...)
	}
	if kind != SessionStart || len(notices) == 0 {
		return ""
	}
	return "gustlock: " + strings.Join(notices, " ")
}

// Output is a decision in the host's words.
type Output struct {
	PermissionDecision       string `json:"permissionDecision,omitempty"`
	PermissionDecisionReason string `json:"permissionDecisionReason,omitempty"`
	Decision                 string `json:"decision,omitempty"`
	Reason                   string `json:"reason,omitempty"`
	AdditionalContext        string `json:"additionalContext,omitempty"`
}

// Output is zero when there is nothing to say.
func (d Decision) Output(kind Kind) Output {
	out := Output{AdditionalContext: strings.Join(d.said(Pass), "\n")}
	switch {
	case d.Verdict == Pass:
	case kind == PreToolUse:
		out.PermissionDecision, out.PermissionDecisionReason = d.Verdict.String(), d.Reason()
	case kind == AgentStop || kind == SubagentStop:
		out.Decision, out.Reason = "block", d.Reason()
	default:
		// Nothing is left to stop, and a block would hide the tool's result.
		out.AdditionalContext = strings.TrimSpace(d.Reason() + "\n" + out.AdditionalContext)
	}
	return out
}
