package shield

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

// credentialStores are files and folders in a home folder.
var credentialStores = []string{
	".ssh/id_rsa", ".ssh/id_ed25519", ".gnupg/private-keys-v1.d", ".gnupg/secring.gpg", ".password-store",
	".git-credentials", ".config/git/credentials", ".netrc", "_netrc", ".pgpass", ".mylogin.cnf", ".vault-token", ".s3cfg",
	".aws/credentials", ".aws/sso/cache", ".aws/cli/cache", ".oci/oci_api_key.pem",
	".config/gcloud/credentials.db", ".config/gcloud/access_tokens.db", ".config/gcloud/application_default_credentials.json", ".config/gcloud/legacy_credentials",
	".azure/accessTokens.json", ".azure/msal_token_cache.json", ".azure/msal_token_cache.bin", ".azure/service_principal_entries.json",
	".config/gh/hosts.yml", ".config/hub", ".config/glab-cli/config.yml", ".config/github-copilot/apps.json", ".config/github-copilot/hosts.json",
	"AppData/Roaming/GitHub CLI/hosts.yml", "AppData/Roaming/gcloud/credentials.db", "AppData/Roaming/gcloud/application_default_credentials.json",
	".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json",
	".config/doctl/config.yaml", ".config/rclone/rclone.conf", ".config/sops/age/keys.txt", ".cache/huggingface/token", ".huggingface/token",
	".claude/.credentials.json", ".codex/auth.json", ".local/share/keyrings", "Library/Keychains",
}

// mixedStores hold settings, and only sometimes a credential.
const mixedStores text.Words = ".npmrc .pypirc .yarnrc.yml .docker/config.json .kube/config .my.cnf .m2/settings.xml .gradle/gradle.properties .terraformrc .databrickscfg"

// credential is something whose content must stay on this machine, and out of the conversation.
type credential struct {
	name     string
	isRemote bool
	isEnv    bool // the project's own settings, which people do sometimes show or deploy
}

// inHome returns the part of a path below anyone's home folder.
func (j *judge) inHome(abs string) (string, bool) {
	if relative, ok := fspath.Rel(abs, j.where().home); ok {
		return relative, true
	}
	parts := strings.SplitN(strings.TrimPrefix(abs[len(fspath.Drive(abs)):], "/")+"/.", "/", 3)
	switch {
	case parts[0] == "root":
		return path.Join(parts[1:]...), true
	case len(parts) == 3 && parts[2] != "." && text.Words("home users").Has(strings.ToLower(parts[0])): // /home/x itself may be anything.
		return path.Clean(parts[2]), true
	}
	return "", false
}

// credentialNamed knows a link by its own name, as in a dotfiles set-up, or by its target's.
func (j *judge) credentialNamed(link, target shell.Path, deep bool) (credential, bool) {
	if found, ok := j.credentialAt(link, deep); ok || link.Abs == target.Abs {
		return found, ok
	}
	return j.credentialAt(target, deep)
}

// credentialAt reports the credential at a path; with deep, also one below it.
func (j *judge) credentialAt(p shell.Path, deep bool) (credential, bool) {
	if p.Abs == "" || p.Below && p.Search == nil {
		return credential{}, false
	}
	if p.Search != nil {
		return j.credentialFound(p)
	}
	found := credential{name: p.Abs, isRemote: p.Host != nil}
	dir, name := path.Split(p.Abs)
	relative, isHome := j.inHome(p.Abs)
	switch {
	case isHome && holdsStore(relative, deep):
		return found, true
	case isHome && mixedStores.Has(relative):
		content, err := smallfile.Read(p.Abs)
		return found, err != nil || p.Host != nil || strings.Contains(content, "-key-data") || len(secrets.Find(name, content)) > 0
	case strings.HasSuffix(dir, "/.ssh/"):
		return found, !isOneOf(name, "*.pub|known_hosts*|authorized_keys*|config*|allowed_signers|environment|rc") && !fspath.IsDir(p.Abs)
	case isOneOf(p.Abs, "/etc/shadow|/etc/gshadow|/etc/ssl/private/*|/etc/ssh/*_key|*/Login Data|*/logins.json|*/key4.db"):
		return found, true
	case isEnvFile(name):
		found.isEnv = true
		return found, p.Host != nil || !fspath.IsDir(p.Abs) && !j.isCommitted(p.Abs)
	case p.Host == nil && (keyExtensions.Has(path.Ext(name)) || isOneOf(name, "*.pem|id_rsa|id_ed25519|id_ecdsa|*credentials.json|service-account*")):
		content, _ := smallfile.Read(p.Abs) // What cannot be read cannot leak.
		return found, slices.ContainsFunc(secrets.Find(name, content), func(m secrets.Match) bool { return m.Certain }) && !j.isCommitted(p.Abs)
	}
	return found, false
}

// holdsStore judges a path in a home folder. With deep, or a wildcard that
// matched nothing here, a folder above a store counts too.
func holdsStore(relative string, deep bool) bool {
	dir, wild := strings.CutSuffix(relative, "/*")
	deep = (deep || wild) && dir != ".config" && dir != ".cache"
	if deep && text.Words(". .kube .docker").Has(dir) {
		return true
	}
	return slices.ContainsFunc(credentialStores, func(store string) bool {
		return store[0] == relative[0] && (fspath.Within(relative, store) || deep && fspath.Within(store, dir))
	})
}

// credentialFound tries a search on the places where credentials usually are.
func (j *judge) credentialFound(p shell.Path) (credential, bool) {
	var candidates []string
	if len(p.Search.Names) > 0 && p.Host == nil {
		candidates = j.envFilesIn(p.Abs, true)
	}
	for _, store := range credentialStores {
		candidates = append(candidates, j.where().home+"/"+store)
	}
	for _, abs := range candidates {
		if p.Search.Listing == nil && p.Search.Yields(abs, false) && fspath.Exists(abs) {
			return j.credentialAt(shell.Path{Abs: abs}, false)
		}
	}
	return credential{}, false
}

// envFilesIn lists the dotenv files in a folder; with deep, in its packages too.
func (j *judge) envFilesIn(dir string, deep bool) []string {
	var files []string
	j.walk(dir, func(abs string, entry fs.DirEntry) bool {
		if !entry.IsDir() && isEnvFile(entry.Name()) {
			files = append(files, abs)
		}
		return abs == dir || deep && entry.Name()[0] != '.' && !filekind.IsGeneratedDir(entry.Name()) && strings.Count(abs[len(dir):], "/") < 3
	})
	return files
}

// isCommitted reports a file that everyone with the repository can read anyway.
func (j *judge) isCommitted(abs string) bool {
	repo := git.Find(fspath.Dir(abs))
	return repo != nil && fspath.Exists(abs) && j.Checkout(repo).Ask("ls-files", "--", repo.Literal(abs)) != ""
}

// showsSecretLine reports whether the lines of a dotenv file that a search
// matches hold a secret, and whether the file could be read as one at all.
func showsSecretLine(abs string, matches func(string) bool) (secret, understood bool) {
	content, _ := smallfile.Read(abs) // What cannot be read cannot leak.
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		name, value, assigns := strings.Cut(line, "=")
		understood = understood || assigns
		secret = secret || matches(line) && (secrets.IsSecretName(name) && value != "" || len(secrets.Find(abs, line)) > 0)
	}
	return secret, understood
}
