package shield

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

var hostedTable = []signature{
	{programs: "gh glab", pattern: "repo delete", does: "delete the repository, with its issues and pull requests", safer: "$0 repo view"},
	{programs: "hub", pattern: "delete", does: "delete the repository, with its issues and pull requests", safer: "git remote -v"},
	{programs: "gh glab", pattern: "release delete", does: "delete a published release", safer: "$0 release list"},
	{programs: "gh", pattern: "repo sync --force", does: "reset the branch, and erase the commits that only it has", safer: "gh repo view"},
	{programs: "npm pnpm yarn", pattern: "unpublish", does: "withdraw a package that others may depend on", safer: "npm view"},
}

// checkHosting judges what a code host's tools and API can do to a repository.
func (j *judge) checkHosting(c *shell.Command) {
	j.checkTable(deleteHosted, hostedTable, c)
	if c.Name != "curl" && (c.Name != "gh" || !fits("api", c.Args)) {
		return
	}
	args := shell.ParseArgs(c.Args, shell.CurlValued+" --method -f --field --raw-field")
	method := strings.ToUpper(args.Value("-X --request --method"))
	forced := slices.ContainsFunc(args.Values("-f -F --field --raw-field -d --data"), func(field string) bool {
		return strings.Contains(strings.NewReplacer(" ", "", `"`, "", ":", "=").Replace(field), "force=true")
	})
	for _, address := range args.Operands {
		_, resource, isRepo := strings.Cut("/"+strings.TrimSuffix(address, "/"), "/repos/")
		_, branch, isBranch := strings.Cut(resource, "/git/refs/heads/")
		switch {
		case !isRepo || c.Name == "curl" && !strings.Contains(address, "github"):
		case isBranch && (method == "DELETE" || method == "PATCH" && forced) && j.isShared(gitcall.Call{}, "", branch):
			j.report(pushRewritesShared, "This would delete or rewrite the shared branch %s, and erase commits that others have built on. Undo commits with %s instead.",
				text.Quote(shell.Show(branch)), shell.Suggest("git", "revert", "HEAD"))
		case method == "DELETE" && strings.Count(resource, "/") == 1:
			j.reportRow(deleteHosted, signature{does: "delete the repository, with its issues and pull requests", safer: "gh repo view"}, c)
		case method == "DELETE" && strings.HasSuffix(resource, "/protection"):
			j.reportRow(deleteHosted, signature{does: "remove the branch's protection and its settings", safer: "gh repo view"}, c)
		}
	}
}
