package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/spec"
)

var (
	hookEvent = &report.Rule{
		ID: "hook-event", Severity: diag.Error, Summary: "Copilot does not know a hook's event",
		Help: "Its hooks never run, and not even the log says so. Most events have two names, such as preToolUse and PreToolUse, or agentStop and Stop, " +
			"which give differently spelled payloads. Letter case counts.",
	}

	hookEntrySchema = spec.Named("hooks.schema.json#/definitions/entry")
)

// matching is what an event holds a matcher against.
type matching int

const (
	matchesNothing matching = iota
	matchesTool
	matchesOther
)

type event struct {
	camel, pascal string
	matching      matching
}

var events = []event{
	{"sessionStart", "SessionStart", matchesNothing},
	{"sessionEnd", "SessionEnd", matchesNothing},
	{"userPromptSubmitted", "UserPromptSubmit", matchesNothing},
	{"userPromptTransformed", "", matchesNothing},
	{"preToolUse", "PreToolUse", matchesTool},
	{"postToolUse", "PostToolUse", matchesTool},
	{"postToolUseFailure", "PostToolUseFailure", matchesNothing},
	{"permissionRequest", "PermissionRequest", matchesOther},
	{"preMcpToolCall", "PreMcpToolCall", matchesOther},
	{"agentStop", "Stop", matchesNothing},
	{"subagentStart", "SubagentStart", matchesOther},
	{"subagentStop", "SubagentStop", matchesNothing},
	{"preCompact", "PreCompact", matchesOther},
	{"errorOccurred", "ErrorOccurred", matchesNothing},
	{"notification", "Notification", matchesOther},
}

func (e event) isCalled(name string) bool { return name == e.camel || name == e.pascal && name != "" }

func isMisspeltAs(written, name string) bool {
	_, ok := misspelling(nil, written, []string{name})
	return ok && name != ""
}

// nearestEvent returns the event with that name, or else one that it is a misspelling of.
func nearestEvent(name string) (event, bool) {
	i := slices.IndexFunc(events, func(e event) bool { return e.isCalled(name) })
	if i < 0 {
		i = slices.IndexFunc(events, func(e event) bool { return isMisspeltAs(name, e.camel) || isMisspeltAs(name, e.pascal) })
	}
	return events[max(i, 0)], i >= 0
}

// hookCheck looks at the entries of one event.
type hookCheck struct {
	*project
	hookSource
	file     jsonFile
	event    event
	isPascal bool

	hasWarnedOfClaude bool
}

func (p *project) checkHookEvents(file jsonFile, hooks *document.Node, source hookSource) {
	c := &hookCheck{project: p, hookSource: source, file: file}
	for _, member := range hooks.Members() {
		name := member.Key.Text()
		e, isNear := nearestEvent(name)
		if !e.isCalled(name) {
			c.reportEvent(hooks, member.Key, e, isNear)
			continue
		}
		c.event, c.isPascal = e, name == e.pascal
		if member.Value.Kind() != document.List {
			c.reportNoList(member)
		}
		for _, item := range member.Value.Items() {
			c.checkItem(item)
		}
	}
	checkRepeated(file, hooks, "The hooks here never run.")
}

func (c *hookCheck) reportEvent(hooks, key *document.Node, near event, isNear bool) {
	name := key.Text()
	if !isNear && c.forClaude {
		return
	}
	found := c.file.At(key.Offset, hookEvent, "Copilot does not know the event %s", text.Quote(name)).So("Its hooks never run, and nothing says so.")
	if !isNear {
		var names []string
		for _, e := range events {
			names = append(names, e.camel)
		}
		found.Hint("%s", text.Suggest(name, names))
		return
	}
	// The spelling decides the payload's form, so keep to the one that was begun.
	meant := near.camel
	if c.forClaude || name[:1] != strings.ToLower(name[:1]) && isMisspeltAs(name, near.pascal) {
		meant = cmp.Or(near.pascal, meant)
	}
	found.Hint("did you mean %q?", meant)
	isRival := func(m document.Member) bool {
		other, ok := nearestEvent(m.Key.Text())
		return m.Key != key && ok && other == near
	}
	if !slices.ContainsFunc(hooks.Members(), isRival) { // Of two equal keys, only one would count.
		mendString(found, key, meant)
	}
}

func (c *hookCheck) reportNoList(member document.Member) {
	value := member.Value
	found := c.file.At(value.Offset, badValue, "%s must be a list, but it is %s", text.Quote(member.Key.Text()), value.Kind()).
		So("%s", c.dropped(hookFileDropped)).Hint("put the entries between [ and ]")
	if value.Kind() == document.Object {
		found.Replace(value.Offset, value.Offset, "[").Replace(value.End, value.End, "]")
	}
}

// dropped words the cost of a mistake that the reader of settings does not forgive.
func (c *hookCheck) dropped(elsewhere string) string {
	if c.inSettings {
		return settingsDropped
	}
	return elsewhere
}

const hookDropped = "Copilot drops this hook, and says nothing."

// reportClaudeOnly is for what works in Claude Code, whose file it may be.
func (c *hookCheck) reportClaudeOnly(at *document.Node, rule *report.Rule, problem, hint string) {
	if c.hasWarnedOfClaude {
		return
	}
	found := c.file.At(at.Offset, rule, "%s", problem).So("%s", c.dropped(hookDropped)).Hint("%s", hint)
	if c.forClaude {
		c.hasWarnedOfClaude = true
		found.Milder(diag.Warning)
	}
}

func (c *hookCheck) checkItem(item *document.Node) {
	group := item.Get("hooks")
	if group.Kind() != document.List {
		c.checkEntry(item)
		return
	}
	checkSpelling(c.file.File, item, []string{"matcher"})
	c.checkMatcher(item.Get("matcher"))
	for _, entry := range group.Items() {
		c.checkEntry(entry)
	}
}

func (c *hookCheck) checkEntry(entry *document.Node) {
	if kind := entry.Get("type"); kind.Str() == "prompt" && c.event.camel != "sessionStart" || c.forClaude && text.Words("agent mcp_tool").Has(kind.Str()) {
		c.reportClaudeOnly(kind, badValue, "Copilot has no hook of the type "+text.Quote(kind.Str())+" for this event", "use a command")
		return
	}
	meant := checkSpelling(c.file.File, entry, hookEntrySchema.Keys())
	if len(c.file.checkSchema(nil, entry, hookEntrySchema, c.dropped(hookDropped), meant...)) == 0 && len(meant) == 0 {
		c.checkLaunch(entry)
	}
	c.checkMatcher(entry.Get("matcher"))
}
