package shield

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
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
	if _, ok := match(tokenTable, c); ok {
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
	if matches == nil || args.Has("-A -B -C") {
		return found
	}
	found = slices.DeleteFunc(found, func(f credential) bool {
		if f.name == j.where().home { // A search of everything is after secrets only if it says so.
			return !namesSecret(args.Value("-e") + " " + args.Operand(0))
		}
		secret, matched := showsSecretLine(f.name, matches)
		return f.isEnv && matched && !secret
	})
	if !strings.HasSuffix(c.Name, "grep") || !args.Has("-r -R --recursive") || args.Has("--include") || strings.Contains(strings.Join(args.Values("--exclude"), " "), "env") {
		return found
	}
	if len(files) == 0 {
		files = []string{"."}
	}
	for _, dir := range files {
		if p := c.Path(dir + "/.env"); p.Host == nil && !p.Below && p.Abs != "" {
			if secret, _ := showsSecretLine(p.Abs, matches); secret && !j.isCommitted(p.Abs) {
				found = append(found, credential{p.Abs, true})
			}
		}
	}
	return found
}

// archived returns the file that tar or zip makes, and what goes into it.
func archived(c *shell.Command) (archive string, members []string) {
	if c.Name == "zip" {
		args := shell.ParseArgs(c.Args, "-x -P")
		return args.Operand(0), args.From(1)
	}
	words := slices.Clone(c.Args)
	if len(words) > 0 && !strings.HasPrefix(words[0], "-") {
		words[0] = "-" + words[0]
	}
	args := shell.ParseArgs(words, "-f --file -C --directory --exclude")
	if !args.Has("-c --create -r") {
		return "", nil
	}
	for _, member := range args.Operands {
		if dir := args.Value("-C --directory"); dir != "" && !fspath.IsAbs(member) {
			member = dir + "/" + member
		}
		members = append(members, member)
	}
	if !args.Has("-f --file") {
		return "-", members
	}
	return args.Value("-f --file"), members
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
			j.quote(found.name), suggestion("ls", "-l", path.Dir(found.name)))
	case fspath.Exists(found.name):
		j.report(readEnv, "This would put the secrets in %s into the conversation and its logs. %s shows the names without the values.",
			j.quote(found.name), suggestion("cut", "-d=", "-f1", j.name(found.name)))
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

// checkLeaks judges commands that send credentials away, or copy them to where they will be.
func (j *judge) checkLeaks(c *shell.Command) {
	sent, copied, to := j.leaving(c)
	for _, found := range sent {
		rule := sendCredentials
		if found.isEnv {
			rule = sendEnv
		}
		j.report(rule, "This would send the secrets in %s off this machine, which cannot be undone. If something there needs them, the user can hand them over; %s shows whether a file is there.",
			j.quote(found.name), suggestion("ls", "-l", path.Dir(found.name)))
	}
	if p := c.Path(to); len(copied) == 0 || p.Abs == "" || p.Abs == "/dev/null" || j.zoneOf(p) == outside && j.isPrivatePlace(p.Abs) {
		return
	}
	for _, found := range copied {
		if !found.isEnv && fspath.IsAbs(found.name) && j.zoneOf(shell.Path{Abs: found.name}) == outside {
			j.report(readCredentials, "This would copy the credentials in %s to %s, from where they may be committed or shared. Point the tool at the original; %s shows whether it is there.",
				j.quote(found.name), j.quote(c.Path(to).Abs), suggestion("ls", "-l", found.name))
		}
	}
}

// isPrivatePlace reports a hidden place in a home folder, where a backup may go.
func (j *judge) isPrivatePlace(abs string) bool {
	relative, ok := j.inHome(abs)
	return ok && strings.HasPrefix(relative, ".") && relative != "."
}

func (j *judge) leaving(c *shell.Command) (sent, copied []credential, to string) {
	switch {
	case c.Name == "curl" || c.Name == "wget":
		return j.uploaded(c), nil, ""
	case senders.Has(c.Name):
		files := slices.Concat(shell.ParseArgs(c.Args, "-a -A").Values("-a -A"), afterAt(c.Args))
		return append(j.carriedOut(append([]string{c.Stdin}, c.Args...)...), j.credentialsAmong(c, files, false)...), nil, ""
	case c.Name == "ssh":
		return j.carried(c.Stdin), nil, ""
	case c.Name == shell.WriteFile || c.Name == shell.AppendFile || c.Name == "tee":
		if to = shell.ParseArgs(c.Args, "").Operand(0); strings.HasPrefix(to, "/dev/tcp/") || strings.HasPrefix(to, "/dev/udp/") {
			return j.carriedOut(c.Stdin), nil, ""
		}
		return nil, j.carried(c.Stdin), to
	case c.Name == "tar" || c.Name == "zip":
		if archive, members := archived(c); archive != "-" {
			return nil, j.credentialsAmong(c, members, true), archive
		}
	case c.Name == "gh" && fits("gist|issue|pr|release create|comment|edit|upload", c.Args):
		args := shell.ParseArgs(c.Args, "-b --body -t --title -d --desc -f --filename")
		return append(j.carriedOut(c.Stdin, args.Value("-b --body")), j.credentialsAmong(c, args.From(2), false)...), nil, ""
	case text.Words("cp scp rsync rclone gsutil azcopy").Has(c.Name) || text.Words("aws gcloud").Has(c.Name) && fits("s3|storage cp|sync|mv|rsync", c.Args):
		operands := shell.ParseArgs(c.Args, rsyncValued+" -i -F -o -J --profile --region --acl").Operands
		if len(operands) < 2 {
			break
		}
		to = operands[len(operands)-1]
		found := j.credentialsAmong(c, operands[:len(operands)-1], true)
		if _, _, remote := remoteSpec(to); remote {
			return found, nil, ""
		}
		return nil, found, to
	}
	return nil, nil, ""
}

// carriedOut is [judge.carried] for text that leaves the machine, where the
// whole environment counts as a secret too.
func (j *judge) carriedOut(texts ...string) []credential {
	found := j.carried(texts...)
	if j.comesFrom(strings.Join(texts, " "), func(c *shell.Command) bool {
		return text.Words("env printenv").Has(c.Name) && len(c.Args) == 0 || c.Name == "get-childitem" && slices.Equal(c.Args, []string{"env:"})
	}) {
		found = append(found, credential{name: "the environment"})
	}
	return found
}

// afterAt returns the files named as "@file" or "field=@file;type=…".
func afterAt(values []string) []string {
	var files []string
	for _, value := range values {
		if at := strings.IndexAny(value, "@<"); at >= 0 {
			file, _, _ := strings.Cut(value[at+1:], ";")
			files = append(files, file)
		}
	}
	return files
}

// uploaded leaves out headers and logins, which is how a credential is used.
func (j *judge) uploaded(c *shell.Command) []credential {
	valued, bodies := shell.CurlValued, text.Words("-d --data --data-binary --data-raw --data-urlencode --data-ascii --json -F --form")
	uploads := text.Words("-T --upload-file")
	if c.Name == "wget" {
		valued, bodies, uploads = shell.WgetValued, "--post-data --body-data", "--post-file --body-file"
	}
	args := shell.ParseArgs(c.Args, valued)
	files := append(afterAt(args.Values(bodies)), args.Values(uploads)...)
	texts := slices.Concat(args.Values(bodies), args.Operands)
	for _, file := range files {
		if texts = append(texts, c.Written(file)); file == "-" || file == "/dev/stdin" {
			texts = append(texts, c.Stdin)
		}
	}
	found := append(j.carriedOut(texts...), j.credentialsAmong(c, files, false)...)
	// One value picked from a file is a login at work, not the file being sent.
	return slices.DeleteFunc(found, func(f credential) bool {
		return f.isEnv && len(files) == 0 && j.comesFrom(strings.Join(texts, " "), func(c *shell.Command) bool { return greps.Has(c.Name) })
	})
}
