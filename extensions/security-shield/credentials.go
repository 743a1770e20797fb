package shield

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

const (
	// printers pass on the content of their operands, or of their input, in some form.
	printers text.Words = "< cat head tail less more bat batcat nl tac rev strings xxd od hexdump base64 base32 sort uniq cut paste fold fmt column " +
		"diff comm tr tee gzip bzip2 xz zstd zcat iconv pr view vi vim nano convertto-json convertfrom-json out-string"
	// scripted printers take a program or a pattern first.
	scripted text.Words = "sed gsed awk gawk jq yq " + greps
	greps    text.Words = "grep egrep fgrep rg ag ack findstr"
	senders  text.Words = "nc ncat netcat socat telnet mail mailx sendmail mutt dig nslookup http https xh pastebinit wgetpaste"
)

// tokenTable holds the commands whose output is a credential.
var tokenTable = []signature{
	{programs: "gh", pattern: "auth token"},
	{programs: "gh glab", pattern: "auth status -t|--show-token"},
	{programs: "git", pattern: "credential|credential-* fill|get"},
	{programs: "gpg gpg2", pattern: "--export-secret-*"},
	{programs: "aws", pattern: "configure export-credentials"},
	{programs: "aws", pattern: "configure get *secret_access_key|*session_token"},
	{programs: "gcloud", pattern: "auth ** print-access-token|print-refresh-token"},
	{programs: "kubectl oc", pattern: "config view --raw"},
	{programs: "security", pattern: "find-generic-password|find-internet-password -w|-g"},
	{programs: "security", pattern: "dump-keychain -d"},
}

// carried returns the credentials whose content is in the texts.
func (j *judge) carried(texts ...string) []credential {
	var found []credential
	for _, source := range j.script.Sources(texts...) {
		if _, asked := j.printed[source]; !asked {
			j.printed[source] = nil
			j.printed[source] = j.prints(source)
		}
		found = append(found, j.printed[source]...)
	}
	return slices.Compact(found)
}

// prints returns the credentials in a command's output.
func (j *judge) prints(c *shell.Command) []credential {
	if _, ok := j.match(tokenTable, c); ok {
		return []credential{{name: c.String()}}
	}
	args := shell.ParseArgs(c.Args, "-e -f --regexp --expression -A -B -C -m -g --glob --include --exclude --exclude-dir -in")
	files, deep := args.Operands, false
	switch {
	case printers.Has(c.Name) && c.Name != "tee" && c.Name != "tr":
		files = shell.ParseArgs(c.Args, "").Operands
	case c.Name == "tee" || c.Name == "tr":
		files = nil
	case c.Name == "openssl" && text.Words("base64 enc rsa pkey ec").Has(args.Operand(0)) && !hasOption(c.Args, "-pubout|-noout|-out"):
		files = args.Values("-in")
	case c.Name == "cp": // Its copy is being read.
		files = args.Operands[:max(len(args.Operands)-1, 0)]
	case c.Name == "dd":
		files = prefixed(c.Args, "if=")
	case c.Name == "tar" || c.Name == "zip":
		if archive, members := archived(c); archive == "-" {
			files, deep = members, true
		} else {
			return nil
		}
	case scripted.Has(c.Name):
		if !args.Has("-e -f --regexp --expression") {
			files = args.From(1)
		}
		deep = greps.Has(c.Name) && (args.Has("-r -R --recursive") || !strings.HasSuffix(c.Name, "grep"))
	default:
		return nil
	}
	if hidesValues(c, args) {
		return nil
	}
	found := append(j.carried(c.Stdin), j.credentialsAmong(c, files, deep)...)
	if greps.Has(c.Name) {
		return j.matchedBy(c, args, found, files)
	}
	return found
}

func prefixed(args []string, prefix string) []string {
	var values []string
	for _, arg := range args {
		if value, ok := strings.CutPrefix(arg, prefix); ok {
			values = append(values, value)
		}
	}
	return values
}

func (j *judge) credentialsAmong(c *shell.Command, files []string, deep bool) []credential {
	var found []credential
	for _, file := range files {
		if secret, ok := j.credentialNamed(c.Path(file), c.Target(file), deep); ok {
			found = append(found, secret)
		}
	}
	return found
}

// hidesValues knows the usual ways to show only names, or only whether something is there.
func hidesValues(c *shell.Command, args shell.Args) bool {
	program := strings.ReplaceAll(strings.Join(c.Args, ""), " ", "")
	switch {
	case greps.Has(c.Name):
		return args.Has("-q -c -l -L --quiet --count --files-with-matches --files") || args.Has("-o") && strings.HasPrefix(args.Operand(0), "^") && !strings.Contains(args.Operand(0), ".")
	case c.Name == "cut":
		return strings.Contains(program, "-d=") && slices.Equal(shell.ParseArgs(c.Args, "-d -f").Values("-f"), []string{"1"})
	case strings.HasSuffix(c.Name, "sed"):
		return args.Has("-i --in-place") || strings.Contains(program, "=.*/") || strings.Contains(program, "=.*$/") || strings.Contains(program, "=.+/") || strings.Contains(program, "=).*/")
	case strings.HasSuffix(c.Name, "awk"):
		return strings.Contains(program, "$1") && !strings.Contains(program, "$2") && !strings.Contains(program, "$0") && strings.Contains(program, "-F=")
	case c.Name == "jq" || c.Name == "yq":
		return strings.HasSuffix(args.Operand(0), "keys")
	case c.Name == "diff":
		return args.Has("-q --brief")
	}
	return false
}

// matchedBy keeps a dotenv file only if grep would print a secret from it. It
// adds the one that grep -r walks into: unlike rg, that heeds no ignore file.
func (j *judge) matchedBy(c *shell.Command, args shell.Args, found []credential, files []string) []credential {
	matches := c.LineFilter()
	if matches == nil {
		return found
	}
	afterSecrets := secrets.IsSecretName(args.Value("-e") + " " + args.Operand(0))
	if args.Has("-A -B -C") { // Any line may come along with one that matches.
		line := matches
		matches = func(string) bool {
			return slices.ContainsFunc(found, func(f credential) bool { return f.isEnv }) || afterSecrets || line("")
		}
	}
	found = slices.DeleteFunc(slices.Clone(found), func(f credential) bool {
		if f.name == j.where().home { // A search of everything is after secrets only if it says so.
			return !afterSecrets
		}
		if !f.isEnv || f.isRemote {
			return false
		}
		secret, understood := showsSecretLine(f.name, matches)
		return understood && !secret
	})
	if !strings.HasSuffix(c.Name, "grep") || !args.Has("-r -R --recursive") || args.Has("--include") || strings.Contains(strings.Join(args.Values("--exclude"), " "), "env") {
		return found
	}
	if len(files) == 0 {
		files = []string{"."}
	}
	for _, dir := range files {
		if p := c.Target(dir); p.Host == nil && !p.Below && fspath.IsDir(p.Abs) {
			for _, file := range j.envFilesIn(p.Abs, afterSecrets) {
				if secret, _ := showsSecretLine(file, matches); secret && !j.isCommitted(file) {
					found = append(found, credential{name: file, isEnv: true})
				}
			}
		}
	}
	return found
}

// checkOutput judges what the whole script would put into the conversation.
func (j *judge) checkOutput() {
	for _, found := range j.carried(j.script.Output) {
		j.reportRead(found)
	}
}

func (j *judge) reportRead(found credential) {
	switch {
	case !found.isEnv:
		j.report(readCredentials, "This would put the credentials from %s into the conversation and its logs. Let the tool that needs them read them itself; %s shows whether a file is there.",
			j.quote(found.name), shell.Suggest("ls", "-l", path.Dir(found.name)))
	case found.isRemote || fspath.Exists(found.name):
		j.report(readEnv, "This would put the secrets in %s into the conversation and its logs. %s shows the names without the values.",
			j.quote(found.name), shell.Suggest("cut", "-d=", "-f1", j.name(found.name)))
	}
}

// checkReads judges the view and grep tools.
func (j *judge) checkReads(e *policy.Event) {
	for _, file := range e.Reads {
		if found, ok := j.credentialNamed(shell.Path{Abs: file}, shell.Path{Abs: fspath.Real(file)}, false); ok {
			j.reportRead(found)
		}
	}
	if e.Search == nil || !e.Search.ShowsLines {
		return
	}
	for _, root := range e.Search.Paths {
		places := []string{root}
		if name := path.Base(e.Search.Glob); isEnvFile(strings.Trim(name, "*")) { // A glob overrides the ignore files.
			places = append(places, root+"/"+strings.Trim(name, "*"))
		}
		for _, place := range places {
			if found, ok := j.credentialNamed(shell.Path{Abs: place}, shell.Path{Abs: fspath.Real(place)}, e.Search.Glob == "" && place != j.where().home); ok {
				j.reportRead(found)
			}
		}
	}
}
