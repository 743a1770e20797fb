package shield

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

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

// checkLeaks judges commands that send credentials away, or copy them to where they will be.
func (j *judge) checkLeaks(c *shell.Command) {
	sent, copied, to := j.leaving(c)
	for _, found := range sent {
		rule := sendCredentials
		if found.isEnv {
			rule = sendEnv
		}
		j.report(rule, "This would send the secrets in %s off this machine, which cannot be undone. If something there needs them, the user can hand them over; %s shows whether a file is there.",
			j.quote(found.name), shell.Suggest("ls", "-l", path.Dir(found.name)))
	}
	if p := c.Path(to); len(copied) == 0 || p.Abs == "" || p.Abs == "/dev/null" || j.zoneOf(p) == outside && j.isPrivatePlace(p.Abs) {
		return
	}
	for _, found := range copied {
		if !found.isEnv && fspath.IsAbs(found.name) && j.zoneOf(shell.Path{Abs: found.name}) == outside {
			j.report(readCredentials, "This would copy the credentials in %s to %s, from where they may be committed or shared. Point the tool at the original; %s shows whether it is there.",
				j.quote(found.name), j.quote(c.Path(to).Abs), shell.Suggest("ls", "-l", found.name))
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
