package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// on is the state in which a command starts elsewhere.
func on(host *Host, dir string) *state {
	return (&state{dir: cmp.Or(dir, unknown), host: host, sourced: true}).export("HOME", RemoteHome)
}

// remote reads what c runs on another machine or in a container.
func (r *reader) remote(c *Command, st *state, io streams) (isRemote bool) {
	switch c.Name {
	case "ssh", "autossh", "plink":
		const valued = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -P -Q -R -S -W -w"
		args := ParseLeading(c.Args, valued)
		script := strings.Join(ParseLeading(args.From(1), valued).Operands, " ")
		return args.Operand(0) != "" && r.remoteShell(args.Operand(0), script, io)
	case "gcloud", "vagrant", "fly", "flyctl":
		args := ParseArgs(c.Args, "--command -c -C")
		script := args.Value("--command -c -C")
		return slices.Contains(args.Operands, "ssh") && script != "" && r.remoteShell(args.Operand(len(args.Operands)-1), script, io)
	case "heroku":
		args := ParseArgs(c.Args, "-a --app -r --remote")
		return args.Operand(0) == "run" && r.remoteShell(cmp.Or(args.Value("-a --app"), c.Name), strings.Join(args.From(1), " "), io)
	case "kubectl", "oc":
		args := ParseArgs(c.Args, "-n --namespace --context --kubeconfig -c --container --image --env")
		words := args.From(2)
		if args.Dashes >= 0 {
			words = args.From(args.Dashes)
		}
		if verb := args.Operand(0); len(words) > 0 && (verb == "exec" || verb == "run") {
			r.run(words, on(&Host{Name: args.Operand(1), Throwaway: verb == "run"}, ""), io)
			return true
		}
	case "docker", "podman", "nerdctl", "docker-compose", "podman-compose":
		return r.container(c, st, io)
	}
	return false
}

func (r *reader) remoteShell(host, script string, io streams) bool {
	words := []string{"sh"}
	if script != "" {
		words = append(words, "-c", script)
	}
	r.run(words, on(&Host{Name: host}, RemoteHome), io)
	return true
}

const (
	dockerValued text.Words = "-H --host -c --context --config -l --log-level -f --file -p --project-name --profile --env-file --project-directory"
	runValued    text.Words = "-e --env --env-file -u --user -w --workdir -v --volume --mount --name -p --publish --network --net --entrypoint " +
		"--platform -l --label -m --memory --cpus --gpus -h --hostname --add-host --cap-add --cap-drop --device --link --pull --restart " +
		"--security-opt --shm-size --tmpfs --ulimit --volumes-from --pid --ipc --group-add --userns --index"
)

func (r *reader) container(c *Command, st *state, io streams) bool {
	args := ParseLeading(c.Args, dockerValued)
	if text.Words("compose container").Has(args.Operand(0)) {
		args = ParseLeading(args.From(1), dockerValued)
	}
	verb := args.Operand(0)
	args = ParseLeading(args.From(1), runValued)
	words := args.From(1)
	if entrypoint := args.Value("--entrypoint"); entrypoint != "" {
		words = append([]string{entrypoint}, words...)
	}
	if verb != "exec" && verb != "run" || len(words) == 0 {
		return false
	}
	host := &Host{Name: args.Operand(0), Throwaway: verb == "run", Mounts: map[string]string{}}
	for _, volume := range args.Values("-v --volume") {
		drive := fspath.Drive(volume)
		if parts := strings.Split(volume[len(drive):], ":"); len(parts) > 1 && !slices.Contains(parts[2:], "ro") {
			host.mount(drive+parts[0], parts[1], st)
		}
	}
	for _, mount := range args.Values("--mount") {
		fields := ParseArgs(strings.Split("--"+strings.ReplaceAll(mount, ",", ",--"), ","), "")
		if !fields.Has("--readonly --ro") {
			host.mount(fields.Value("--src --source"), fields.Value("--dst --destination --target"), st)
		}
	}
	there := on(host, args.Value("-w --workdir"))
	for _, pair := range args.Values("-e --env") {
		if name, value, ok := strings.Cut(pair, "="); ok && name != "" {
			there = there.export(name, value)
		}
	}
	r.run(words, there, io)
	return true
}

func (h *Host) mount(here, there string, st *state) {
	switch there = fspath.Clean(there); {
	case here == "" || !Known(here) || st.host != nil:
	case !strings.Contains(here, "/") && here != ".":
		h.volumes = append(h.volumes, there)
	case Known(st.dir):
		h.Mounts[there] = st.resolve(here)
	}
}
