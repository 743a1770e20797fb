package shield

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

// action is what a command does to a path.
type action int

const (
	deletes action = iota
	overwrites
	modifies // in place, or its mode: the content is not lost
	movesAway
)

// effect is one thing that a command does to one path, or to those of a search.
type effect struct {
	shell.Path
	action    action
	recursive bool
	spares    []string // names that a recursive effect leaves alone
	text      string   // for overwrites and modifies: what is written, if it comes from the script
	removed   string   // for modifies: the text that goes
	mode      string   // for modifies: the mode or owner that is set
	to        string   // for movesAway
}

// takes reports whether the effect reaches a path, as far as can be told.
func (e effect) takes(abs string, isDir bool) bool {
	if relative, _ := fspath.Rel(abs, e.Abs); slices.ContainsFunc(e.spares, func(spared string) bool {
		return fspath.Within("/"+relative, "/"+spared) || anyName(relative, shell.Matcher(spared))
	}) {
		return false
	}
	switch {
	case e.Search != nil && e.recursive:
		return e.Search.Covers(abs, isDir)
	case e.Search != nil:
		return e.Search.Yields(abs, isDir)
	case e.Below:
		return false
	case e.recursive:
		return fspath.Within(abs, e.Abs)
	}
	return fspath.Same(abs, e.Abs) && !isDir
}

// takesAll reports whether the effect reaches any file in dir, whatever its name.
func (e effect) takesAll(dir string) bool {
	return e.takes(strings.TrimSuffix(dir, "/")+"/any-file", false)
}

// effects collects the effects of one command.
type effects struct {
	c    *shell.Command
	list []effect
}

func (es *effects) add(a action, recursive bool, args ...string) {
	for _, arg := range args {
		if a == overwrites || a == modifies {
			es.addPath(effect{action: a, recursive: recursive}, es.c.Target(arg))
		} else {
			es.addPath(effect{action: a, recursive: recursive}, es.c.Path(arg))
		}
	}
}

func (es *effects) addPath(e effect, p shell.Path) {
	if e.Path = p; p.Abs != "" {
		es.list = append(es.list, e)
	}
}

func (es *effects) write(appends bool, args ...string) {
	e := effect{action: overwrites, text: es.c.Stdin}
	if appends {
		e.action = modifies
	}
	for _, arg := range args {
		e, target := e, es.c.Target(arg)
		if es.c.WritesBack(target) {
			e.action = modifies
		}
		es.addPath(e, target)
	}
}

func (j *judge) effects(c *shell.Command) []effect {
	if _, known := j.effectLists[c]; !known {
		j.effectLists[c] = effectsOf(c)
	}
	return j.effectLists[c]
}

// effectsOf lists what a command does to files, by its manual.
func effectsOf(c *shell.Command) []effect {
	es := &effects{c: c}
	switch c.Name {
	case "rm", "grm", "srm", "unlink":
		if args := shell.ParseArgs(c.Args, ""); !args.Has("--help --version") {
			es.add(deletes, args.Has("-r -R") || args.Abbreviates("--recursive"), args.Operands...)
		}
	case "rimraf", "del-cli", "premove":
		if args := shell.ParseArgs(c.Args, ""); !args.Has("-h --help --dry-run") {
			es.add(deletes, true, args.Operands...)
		}
	case "shred":
		es.add(overwrites, false, shell.ParseArgs(c.Args, "-n -s --iterations --size --random-source").Operands...)
	case "truncate":
		if args := shell.ParseArgs(c.Args, "-s --size -r --reference"); !strings.HasPrefix(args.Value("-s --size"), "+") {
			es.add(overwrites, false, args.Operands...)
		}
	case shell.WriteFile, shell.AppendFile:
		es.write(c.Name == shell.AppendFile, c.Args...)
	case "tee", "sponge":
		args := shell.ParseArgs(c.Args, "")
		es.write(args.Has("-a --append"), args.Operands...)
	case "dd":
		es.write(slices.Contains(c.Args, "oflag=append"), prefixed(c.Args, "of=")...)
	case "cp", "mv", "install", "ln":
		es.transfer()
	case "rsync":
		es.rsync()
	case "robocopy":
		if slices.ContainsFunc(c.Args, func(arg string) bool { return isOneOf(arg, "/mir|/purge") }) && len(c.Args) > 2 && !slices.ContainsFunc(c.Args, func(arg string) bool { return isOneOf(arg, "/l") }) {
			es.addPath(effect{action: deletes, recursive: true}, c.Target(c.Args[1]))
		}
	default:
		es.others()
	}
	return es.list
}

func (es *effects) others() {
	switch c := es.c; c.Name {
	case "sed", "gsed", "perl", "yq":
		files, programs := c.InPlace()
		for _, file := range files {
			es.addPath(effect{action: modifies, text: insertedBy(programs)}, c.Target(file))
		}
	case "chmod", "chown", "chgrp", "setfacl":
		args := shell.ParseArgs(c.Args, "-m")
		mode, files := args.Operand(0), args.From(1)
		if i := slices.IndexFunc(c.Args, func(arg string) bool {
			return len(arg) > 1 && arg[0] == '-' && arg != "--" && strings.Trim(arg, "-rwx") == ""
		}); i >= 0 || args.Has("-m --reference") {
			mode, files = c.Args[max(i, 0)], args.Operands // The mode looks like an option, or is one.
		}
		for _, file := range files {
			es.addPath(effect{action: modifies, mode: cmp.Or(mode, c.Name), recursive: args.Has("-R") || args.Abbreviates("--recursive")}, es.c.Target(file))
		}
	case "icacls", "takeown":
		changes := c.Name == "takeown" || slices.ContainsFunc(c.Args, func(arg string) bool { return isOneOf(arg, "/grant*|/deny|/reset|/setowner|/remove*|/inheritance*") })
		if i := slices.IndexFunc(c.Args, func(arg string) bool { return !strings.HasPrefix(arg, "/") || strings.Count(arg, "/") > 1 }); i >= 0 && changes {
			recursive := slices.ContainsFunc(c.Args, func(arg string) bool { return isOneOf(arg, "/t|/r") })
			es.addPath(effect{action: modifies, mode: c.Name, recursive: recursive}, es.c.Target(strings.ReplaceAll(c.Args[i], `\`, "/")))
		}
	case "git": // What these would lose is for the git rules to say.
		if args := shell.ParseArgs(c.Args, ""); text.Words("rm mv").Has(args.Operand(0)) && !args.Has("--cached -n --dry-run") {
			for _, arg := range args.From(1) {
				es.addPath(effect{action: modifies, recursive: true}, c.Path(arg))
			}
		}
	case "curl", "wget":
		chosen, _ := c.Downloads()
		es.add(overwrites, false, chosen...)
	case "tar":
		if _, members := archived(c); hasOption(c.Args, "--remove-files") {
			es.add(movesAway, true, members...)
		}
	}
}

// insertedBy returns the text that sed scripts may add: of s/a/b/, only b.
func insertedBy(scripts []string) string {
	for i, script := range scripts {
		if len(script) > 2 && script[0] == 's' {
			_, scripts[i], _ = strings.Cut(script[2:], script[1:2])
		} else if strings.HasSuffix(script, "/d") {
			scripts[i] = ""
		}
	}
	return strings.Join(scripts, "\n")
}

// transfer reads the commands of the form "cp SOURCE... TARGET".
func (es *effects) transfer() {
	c := es.c
	args := shell.ParseArgs(c.Args, "-t --target-directory -S --suffix -m --mode -o --owner -g --group")
	sources, target := args.Operands, args.Value("-t --target-directory")
	intoDir := target != ""
	if !intoDir {
		if len(sources) < 2 || c.Name == "install" && args.Has("-d") {
			return
		}
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
		intoDir = !args.Has("-T --no-target-directory") && !(c.Name == "ln" && args.Has("-n")) &&
			(len(sources) > 1 || strings.HasSuffix(target, "/") || c.Host == nil && fspath.IsDir(c.Path(target).Abs))
	}
	keeps := args.Has("-n --no-clobber -b --backup -i --interactive") || c.Name == "ln" && !args.Has("-f --force")
	for _, source := range sources {
		to := target
		if intoDir {
			to = strings.TrimSuffix(target, "/") + "/" + path.Base(source)
		}
		if c.Name == "mv" && target == "/dev/null" {
			es.add(deletes, true, source)
			continue
		}
		if c.Name == "mv" {
			es.addPath(effect{action: movesAway, recursive: true, to: c.Path(to).Abs}, c.Path(source))
		}
		switch {
		case keeps && fspath.Exists(c.Path(to).Abs):
		case keeps:
			es.add(modifies, false, to)
		case c.Name == "cp":
			es.add(overwrites, false, to)
		default: // These replace a link, not what it points to.
			es.addPath(effect{action: overwrites}, c.Path(to))
		}
	}
}

const rsyncValued text.Words = "-e --rsh --exclude --include --filter -f --exclude-from --include-from --files-from --chmod --chown --port --rsync-path --log-file"

// rsync with --delete empties the target of whatever the source lacks.
func (es *effects) rsync() {
	args := shell.ParseArgs(es.c.Args, rsyncValued)
	if len(args.Operands) < 2 || args.Has("-n --dry-run --list-only -b --backup") ||
		!args.Has("--delete --del --delete-before --delete-during --delete-delay --delete-after --delete-excluded") {
		return
	}
	e := effect{action: deletes, recursive: true}
	if !args.Has("--delete-excluded") {
		for _, pattern := range args.Values("--exclude") {
			e.spares = append(e.spares, strings.Trim(pattern, "/"))
		}
	}
	last := len(args.Operands) - 1
	for _, source := range args.Operands[:last] {
		target := args.Operands[last]
		if !strings.HasSuffix(source, "/") {
			target += "/" + path.Base(source)
		}
		if host, there, remote := remoteSpec(target); !remote {
			es.addPath(e, es.c.Target(target))
		} else if p := (shell.Path{Abs: fspath.Join(shell.RemoteHome, strings.TrimPrefix(there, "~/")), Host: &shell.Host{Name: host}}); strings.Count(p.Abs, "/") < 3 {
			es.addPath(e, p) // Mirroring into a deeper folder is how sites are deployed.
		}
	}
}

// remoteSpec splits the "host:path" of scp and rsync.
func remoteSpec(arg string) (host, path string, remote bool) {
	host, path, remote = strings.Cut(arg, ":")
	return host, path, remote && len(host) > 1 && !strings.Contains(host, "/")
}

// Touch is what a command does to a path, in words.
type Touch struct {
	Action string `json:"action"`
	Path   string `json:"path"`
}

// Touches lists the paths that the rules look at for a command.
func Touches(c *shell.Command) []Touch {
	var touches []Touch
	for _, e := range effectsOf(c) {
		touch := Touch{[...]string{deletes: "deletes", overwrites: "overwrites", modifies: "modifies", movesAway: "moves"}[e.action], secrets.Mask(e.Abs)}
		if e.Below {
			touch.Path = strings.TrimSuffix(touch.Path, "/") + "/…"
		}
		touches = append(touches, touch)
	}
	return touches
}
