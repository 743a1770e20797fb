package shield

import (
	"path"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/policy"
)

// newSecret returns the surest secret in added that was not in removed too.
func newSecret(name, added, removed string) (found secrets.Match, ok bool) {
	for _, m := range secrets.Find(name, added) {
		if !strings.Contains(removed, added[m.Start:m.End]) && (!ok || m.Certain && !found.Certain) {
			found, ok = m, true
		}
	}
	return found, ok
}

func ruleFor(found secrets.Match, ifCertain *policy.Rule) *policy.Rule {
	if found.Certain {
		return ifCertain
	}
	return possibleSecret
}

func (j *judge) checkSecretWritten(e effect) {
	if e.text == "" || e.Host != nil || fspath.Within(e.Abs, "/dev") {
		return
	}
	found, ok := newSecret(e.Abs, e.text, e.removed)
	if !ok || j.isPlaceForSecrets(e.Path) || e.action == overwrites && strings.Contains(smallfile.Text(e.Abs), e.text[found.Start:found.End]) {
		return
	}
	j.report(ruleFor(found, secretWritten), "This would write a secret (%s, line %d of the new text) into %s, from where it may be committed. Read it from the environment instead, and keep the value in a file that %s confirms is ignored; in examples and tests use an obvious placeholder.",
		found.Kind, 1+strings.Count(e.text[:found.Start], "\n"), j.quote(e.Abs), shell.Suggest("git", "check-ignore", ".env"))
}

// isPlaceForSecrets reports a file that is meant to hold them and cannot be committed.
func (j *judge) isPlaceForSecrets(p shell.Path) bool {
	name := path.Base(p.Abs)
	relative, _ := j.inHome(p.Abs)
	if zone := j.zoneOf(p); zone != inProject {
		_, isStore := j.credentialAt(p, false)
		return zone == scratch || isStore || mixedStores.Has(relative)
	}
	if !isEnvFile(name) && !isLocalData(name) && !isOneOf(name, "*.pem|*.tfvars|secrets.*|local.settings.json|.npmrc") && !strings.Contains(name, ".local.") {
		return false
	}
	repo := git.Find(fspath.Dir(p.Abs))
	return repo == nil || j.Checkout(repo).Ask("check-ignore", "--", p.Abs) != ""
}
