package shim

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/journal"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

const (
	shownStops    = 5
	shownProblems = 3
	shownCallSize = 60
)

// statusCommand is /gustlock. Every extension registers it: the host lists it
// once and calls only one of them, which so has to answer for all.
func (x *extension) statusCommand(conn *jsonrpc2.Conn) policy.Command {
	return policy.Command{
		Name: "gustlock", Description: "Show which guards are on, and what they stopped in this project",
		Run: func(ctx context.Context, env *policy.Env, _ string) (string, error) {
			lines := slices.Concat(x.describePolicies(env, x.runningExtensions(ctx, conn)), describeConfig(env), describeStops(env))
			return strings.Join(lines, "\n"), nil
		},
	}
}

// runningExtensions names the user's that are ours. A name alone is no proof:
// the Node originals have the same ones.
func (x *extension) runningExtensions(ctx context.Context, conn *jsonrpc2.Conn) []string {
	home, homeErr := copilot.FindHome()
	program, programErr := os.Executable()
	if homeErr != nil || programErr != nil {
		return nil
	}
	var names []string
	for _, listed := range x.query(ctx, conn, "session.extensions.list").Get("extensions").Array() {
		name := listed.Get("name").Str
		if listed.Get("status").Str == "running" && listed.Get("source").Str == "user" && fspath.Exists(home.Path("extensions", name, filepath.Base(program))) {
			names = append(names, name)
		}
	}
	return names
}

func (x *extension) describePolicies(env *policy.Env, extensions []string) []string {
	served := slices.Clone(x.set.Policies)
	for _, name := range extensions {
		served = append(served, x.set.ForExtension(name).Policies...)
	}
	var on, off, absent []string
	for _, p := range x.set.Known() {
		switch {
		case !env.Enabled(p):
			off = append(off, p.Name)
		case slices.Contains(served, p):
			on = append(on, p.Name)
		default:
			absent = append(absent, p.Name)
		}
	}
	lines := []string{"On: " + cmp.Or(strings.Join(on, ", "), "nothing")}
	if len(off) > 0 {
		lines = append(lines, "Off: "+strings.Join(off, ", "))
	}
	if len(absent) > 0 {
		lines = append(lines, "In no running extension: "+strings.Join(absent, ", ")+". `gustlock doctor` tells whether a hook file runs them.")
	}
	return lines
}

func describeConfig(env *policy.Env) []string {
	lines := []string{"This folder is trusted."}
	if !env.Trusted() {
		lines[0] = "This folder is not among Copilot's remembered folders, so its config can only tighten, and its own programs are not run."
	}
	for _, problem := range env.Problems[:min(len(env.Problems), shownProblems)] {
		lines = append(lines, "Mistake: "+text.Printable(problem.String()))
	}
	if len(env.Problems) > 0 {
		lines = append(lines, "A config with a mistake can only tighten. `gustlock doctor` lists every mistake.")
	}
	return lines
}

func describeStops(env *policy.Env) []string {
	stops, err := journal.LatestStops(env.Dir, shownStops)
	if err != nil {
		return []string{"The log cannot be read: " + text.Printable(err.Error())}
	}
	if len(stops) == 0 {
		return []string{"Nothing has been stopped in this project."}
	}
	lines := []string{"Stopped lately in this project; `gustlock log` has the reasons:"}
	for _, stop := range stops {
		lines = append(lines, "  "+describeStop(stop, env.Root))
	}
	return lines
}

func describeStop(stop journal.Entry, root string) string {
	outcome := "denied"
	switch {
	case stop.Verdict == policy.Ask.String():
		outcome = "asked"
	case stop.Call == "": // No call was refused: the agent was kept from ending its turn.
		outcome = "held"
	}
	call := strings.Join(strings.Fields(strings.ReplaceAll(cmp.Or(stop.Call, stop.Reason), root+"/", "")), " ")
	return text.Printable(fmt.Sprintf("%s  %-6s  %s  [%s]", stop.Time.Local().Format("Jan _2 15:04"), outcome, text.Clip(call, shownCallSize), stop.Rule))
}
