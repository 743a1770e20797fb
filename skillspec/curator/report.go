package curator

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/markdown"
	"github.com/gustlock/gustlock/internal/text"
)

// code writes a folder's name as a code span that is safe in a table too.
func code(name string) string {
	return "`" + strings.NewReplacer("`", "'", "|", `\|`).Replace(text.Printable(name)) + "`"
}

// writeReport stages the record of one transition, and drops the oldest ones.
func (r *run) writeReport(actions []action) {
	const suffix = "-transition"
	if r.DryRun {
		return
	}
	record, _ := json.MarshalIndent(struct { // Strings always encode.
		Started  string   `json:"started_at"`
		Kind     string   `json:"kind"`
		Actions  []action `json:"actions"`
		Finished string   `json:"finished_at"`
	}{timestamp(r.now), "transition", actions, timestamp(r.Clock())}, "", "  ")
	var page strings.Builder
	fmt.Fprintf(&page, "# Curator run — %s\n\n- Kind: transition\n- Thresholds: stale after %d days, archived after %d\n\n## Actions\n\n",
		timestamp(r.now), r.Settings.StaleDays, r.Settings.ArchiveDays)
	counts := map[string]int{}
	for _, a := range actions {
		counts[a.Action]++
		fmt.Fprintf(&page, "- %s → **%s** — %s\n", code(a.Skill), a.Action, a.Detail)
	}
	if len(actions) == 0 {
		page.WriteString("None.\n")
	}
	fmt.Fprintf(&page, "\n## Summary\n\n%d stale, %d archived, %d active again, %d blocked by a verifier.\n",
		counts[string(Stale)], counts[string(Archived)], counts[string(Active)], counts[blockedByVerifier])

	older, dir := stamps(r.state(reportsDir), suffix), r.change.stage()
	r.change.fail(errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(dir+"/run.json", append(record, '\n'), 0o644), os.WriteFile(dir+"/REPORT.md", []byte(page.String()), 0o644)))
	r.change.move(dir, r.state(reportsDir+"/"+r.nextStamp(older)+suffix))
	for _, name := range older[:max(len(older)+1-max(r.Settings.ReportKeep, 1), 0)] {
		r.change.discard(r.state(reportsDir + "/" + name))
	}
}

// Report prints the settings and every skill as Markdown.
func (c *Curator) Report(ctx context.Context) error {
	statuses, err := c.Statuses(ctx, "")
	if err != nil {
		return err
	}
	var page strings.Builder
	fmt.Fprintf(&page, "# Curator report — %s\n\n- Root: %s\n", timestamp(c.Clock()), markdown.Escape(text.Printable(string(c.Root))))
	for _, one := range c.Settings.all() {
		fmt.Fprintf(&page, "- `%s`: %d\n", settingPrefix+one.name, *one.value)
	}
	page.WriteString("\n| Skill | State | Uses | Lessons | Pinned | Last used |\n| --- | --- | --: | --: | --- | --- |\n")
	slices.SortStableFunc(statuses, func(a, b Status) int { return cmp.Compare(b.Uses, a.Uses) })
	counts := map[State]int{}
	for _, s := range statuses {
		counts[s.State]++
		fmt.Fprintf(&page, "| %s | %s | %d | %d | %t | %s |\n", code(s.Name), s.State, s.Uses, s.Lessons, s.Pinned, s.LastUse())
	}
	_, err = fmt.Fprintf(c.Out, "%s\n%s: %d active, %d stale, %d archived, %d candidate.\n",
		&page, text.Count(len(statuses), "skill"), counts[Active], counts[Stale], counts[Archived], counts[Candidate])
	return err
}
