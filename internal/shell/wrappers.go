package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gustlock/gustlock/internal/text"
)

// wrapper describes a program that runs its arguments as a command.
type wrapper struct {
	names  text.Words
	verbs  text.Words // if set, one of these comes first
	valued text.Words // options that take a value
	skip   int        // operands before the command
	chdir  text.Words // options that name the folder
	script text.Words // options whose value is a shell script
	inert  text.Words // options with which nothing is run
	joins  bool       // the operands are joined and given to a shell
	dashes bool       // the command follows "--"
}

var wrappers = []wrapper{
	{names: "sudo doas pkexec gsudo run0", valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir", chdir: "-D --chdir", inert: "-l -v -e --list"},
	{names: "su runuser", valued: "-c --command -s --shell -g -G -u --user", script: "-c --command"},
	{names: "env", valued: "-u --unset -C --chdir -S --split-string -P", chdir: "-C --chdir", script: "-S --split-string"},
	{names: "nohup setsid unbuffer chronic busybox toybox cross-env fakeroot eatmydata proxychains proxychains4 torsocks winpty catchsegv"},
	{names: "exec", valued: "-a"},
	{names: "time gtime", valued: "-f -o --format --output"},
	{names: "nice", valued: "-n --adjustment"},
	{names: "ionice", valued: "-c -n --class --classdata"},
	{names: "stdbuf", valued: "-i -o -e"},
	{names: "caffeinate", valued: "-t -w"},
	{names: "strace ltrace", valued: "-e -o -p -s -u -E"},
	{names: "xvfb-run", valued: "-s -n -e -f --server-args"},
	{names: "sshpass", valued: "-p -f -d"},
	{names: "timeout gtimeout", valued: "-s -k --signal --kill-after", skip: 1},
	{names: "chrt taskset gosu su-exec", skip: 1},
	{names: "flock", valued: "-w -E -c --timeout --command", skip: 1, script: "-c --command"},
	{names: "watch", valued: "-n --interval", joins: true},
	{names: "script", valued: "-c --command", script: "-c --command", skip: 1},
	{names: "nix-shell", valued: "--run --command", script: "--run --command", dashes: true},
	{names: "wsl", valued: "-d -u --distribution --user --cd", joins: true, inert: "-l --list --install --unregister --shutdown"},
	{names: "rtk", verbs: "proxy"},
	{names: "rtk shx"},
	{names: "npx pnpx bunx uvx", valued: "-p --package -c --call --from --with", script: "-c --call"},
	{names: "npm pnpm yarn bun", verbs: "exec x dlx", valued: "-p --package -c --call -C --dir --prefix --filter -w", script: "-c --call", chdir: "-C --dir --prefix"},
	{names: "uv poetry pipenv pipx pdm hatch rye pixi conda mamba micromamba", verbs: "run", valued: "--with --python -p -n --name --project --directory --env-file --extra --group", chdir: "--directory"},
	{names: "bundle", verbs: "exec"},
	{names: "direnv", verbs: "exec", skip: 1},
	{names: "dotenv dotenvx env-cmd op doppler infisical aws-vault mise chamber railway devbox", dashes: true},
}

// unwrap reads what c runs, if it is a program that runs others.
func (r *reader) unwrap(c *Command, st *state, io streams) (end flow, isWrapper bool) {
	switch c.Name {
	case "git":
		return r.git(c, st, io)
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "fish":
		return r.nestedShell(c, st, io), true
	case "pwsh", "powershell":
		return r.nestedPowerShell(c, st, io), true
	case "cmd":
		return r.cmdExe(c, st, io), true
	case "find", "gfind":
		return r.find(c, st, io), true
	case "fd", "fdfind":
		return r.fd(c, st, io), true
	case "xargs", "parallel":
		return r.xargs(c, st, io), true
	}
	if r.remote(c, st, io) {
		return either(st), true
	}
	for _, w := range wrappers {
		if w.names.Has(c.Name) {
			if end, ok := r.wrapped(w, c, st, io); ok {
				return end, true
			}
		}
	}
	if slices.Contains(r.Wrappers, c.Name) {
		return r.unknownWrapper(c, st, io), true
	}
	if code, ok := r.written(c.Program, st); ok && strings.Contains(c.Program, "/") && isShellScript(c.Program, code) {
		return r.shellScript(c, code, append([]string{c.Program}, c.Args...), st.child(), io), true
	}
	return flow{}, false
}

func (r *reader) wrapped(w wrapper, c *Command, st *state, io streams) (flow, bool) {
	args := ParseLeading(c.Args, w.valued)
	dirs := args.Values(w.chdir)
	if w.verbs != "" {
		if !w.verbs.Has(args.Operand(0)) {
			return flow{}, false
		}
		args = ParseLeading(args.From(1), w.valued)
		dirs = append(dirs, args.Values(w.chdir)...)
	}
	for _, dir := range dirs {
		st = st.in(st.resolve(dir))
	}
	words := args.From(w.skip)
	if w.dashes {
		all := ParseArgs(c.Args, w.valued)
		if words = nil; all.Dashes >= 0 {
			words = all.From(all.Dashes)
		}
	}
	// su and flock take their script after an operand.
	if w.script != "" && (w.skip > 0 || w.dashes || c.Name == "su") && (len(words) == 0 || c.Name == "su" || w.script.Has(words[0])) {
		args, words = ParseArgs(c.Args, w.valued), nil
	}
	switch {
	case args.Has(w.inert):
		return flow{}, false
	case args.Has(w.script):
		return r.run([]string{"sh", "-c", args.Value(w.script) + " " + quoteAll(words)}, st, io), true
	case len(words) == 0 && (c.Name == "su" || c.Name == "sudo" && args.Has("-s -i")):
		return r.run([]string{"sh"}, st, io), true
	case len(words) == 0:
		return flow{}, false
	case w.joins:
		return r.run([]string{"sh", "-c", strings.Join(words, " ")}, st, io), true
	}
	return r.runWithAssignments(words, st, io), true
}

func (r *reader) runWithAssignments(words []string, st *state, io streams) flow {
	for ; len(words) > 0; words = words[1:] {
		name, value, ok := strings.Cut(words[0], "=")
		if ok && syntax.ValidName(name) {
			st = st.export(name, value)
		} else if words[0] != "-" && words[0] != "--" && (Known(words[0]) || len(words) == 1 || strings.Contains(words[0], "/")) {
			break
		}
	}
	if len(words) > 0 {
		// npx takes a package with its version.
		if name, _, versioned := strings.Cut(words[0], "@"); versioned && name != "" {
			words = append([]string{name}, words[1:]...)
		}
	}
	return r.run(words, st, io)
}

// unknownWrapper cannot tell options' values from the command, so it tries each
// place where one could start.
func (r *reader) unknownWrapper(c *Command, st *state, io streams) flow {
	if i := slices.Index(c.Args, "--"); i >= 0 {
		return r.runWithAssignments(c.Args[i+1:], st, io)
	}
	for i, arg := range c.Args {
		if !strings.HasPrefix(arg, "-") {
			r.runWithAssignments(c.Args[i:], st, io)
			if i == 0 || !strings.HasPrefix(c.Args[i-1], "-") {
				break
			}
		}
	}
	return either(st)
}

func (r *reader) nestedShell(c *Command, st *state, io streams) flow {
	args := ParseLeading(c.Args, "-o -O --rcfile --init-file")
	for strings.HasPrefix(args.Operand(0), "+") && !args.Has("-c") { // These switch options off.
		skipped := 1 + strings.Count(strings.ToLower(args.Operand(0)), "o")
		args = ParseLeading(args.From(skipped), "-o -O --rcfile --init-file")
	}
	if args.Has("-n --version --help") {
		return either(st)
	}
	st = st.child()
	st.errExit, st.noUnset = args.Has("-e"), args.Has("-u")
	st.dotGlob = slices.Contains(args.Values("-O"), "dotglob")
	switch {
	case args.Has("-c"):
		return r.shellScript(c, args.Operand(0), args.From(1), st, io)
	case args.Has("-s") || len(args.Operands) == 0:
		return r.shellScript(c, io.stdin(), append([]string{c.Name}, args.Operands...), st, streams{out: io.out})
	}
	code := r.content(args.Operand(0), st, io)
	if code == io.stdin() {
		io.in = nil
	}
	return r.shellScript(c, code, args.Operands, st, io)
}

// shellScript reads code in a new shell; args start with $0.
func (r *reader) shellScript(c *Command, code string, args []string, st *state, io streams) flow {
	if c.Code = code; len(args) > 0 {
		st = st.set("0", args[0]).set(positional, args[1:]...)
	}
	return r.process((*reader).bash, code, st, io)
}

func isShellScript(name, code string) bool {
	if Unknown(strings.TrimSpace(code)) { // It may as well be a binary.
		return strings.HasSuffix(name, ".sh")
	}
	first, _, _ := strings.Cut(code, "\n")
	return !strings.HasPrefix(first, "#!") || strings.Contains(first, "sh")
}

func (r *reader) xargs(c *Command, st *state, io streams) flow {
	args := ParseLeading(c.Args, "-I -J -n -P -L -d -s -E -a -j --jobs --max-args --max-procs --delimiter --arg-file --max-lines")
	command, input := args.Operands, io.stdin()
	if file := args.Value("-a --arg-file"); file != "" {
		input = r.content(file, st, io)
	} else if io.in == nil {
		input = unknown
	}
	items, placeholder := lines(input), args.Value("-I -J --replace")
	if at := slices.Index(command, ":::"); at >= 0 {
		command, items = command[:at], command[at+1:]
	}
	switch {
	case c.Name == "parallel":
		script := strings.Join(command, " ")
		if !strings.Contains(script, "{}") {
			script += " {}"
		}
		command, placeholder = []string{"sh", "-c", script}, "{}"
	case args.Has("-i --replace"):
		placeholder = cmp.Or(placeholder, "{}")
	case placeholder == "" && !args.Has("-0 --null -d --delimiter"):
		items = strings.Fields(strings.Join(items, " "))
	}
	if len(command) == 0 {
		command = []string{"echo"}
	}
	io.in = nil
	if placeholder == "" {
		return r.run(slices.Concat(command, items), st, io)
	}
	for ; len(items) > 0; items = items[1:] {
		if r.steps > patience {
			items = []string{summary(items)}
		}
		r.run(substituted(command, placeholder, items[0]), st, io)
	}
	return either(st)
}
