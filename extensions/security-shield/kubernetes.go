package shield

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

var clusterTable = []signature{
	{programs: "helm", pattern: "uninstall|delete|del|un", does: "remove the release and its resources", safer: "helm list"},
	{programs: "helmfile", pattern: "destroy|delete", does: "remove every release", safer: "helmfile list"},
	{programs: "flux istioctl linkerd", pattern: "uninstall", does: "remove it from the cluster, with its resources", safer: "$0 version"},
	{programs: "argocd", pattern: "app|appset|cluster delete|rm", does: "remove the application and its resources", safer: "argocd app list"},
	{programs: "eksctl kops", pattern: "delete cluster|nodegroup|instancegroup", does: "delete the cluster or its nodes", safer: "$0 get cluster"},
	{programs: "kubeadm talosctl", pattern: "reset", does: "wipe the node", safer: "kubectl get nodes"},
	{programs: "velero", pattern: "backup delete", does: "delete the backup", safer: "velero backup get"},
	{programs: "nomad", pattern: "** stop -purge", does: "remove the job and its history", safer: "nomad job status"},
}

// transientKinds come back by themselves, or hold nothing.
const transientKinds text.Words = "pod pods po job jobs replicaset replicasets rs event events ev lease leases configmap configmaps cm hpa"

func (j *judge) checkKubectl(c *shell.Command) {
	args := shell.ParseArgs(c.Args, "-n --namespace --context --kubeconfig --cluster -l --selector -f --filename -k --kustomize --field-selector --grace-period -o --timeout")
	if args.Operand(0) != "delete" || isLocalCluster(c) {
		return
	}
	kinds, _, _ := strings.Cut(args.Operand(1), "/")
	lasting := !shell.Known(kinds) || slices.ContainsFunc(strings.Split(strings.ToLower(kinds), ","), func(kind string) bool { return !transientKinds.Has(kind) })
	if lasting || args.Has("--all") {
		j.reportRow(destroyCluster, signature{does: "delete live resources of the cluster", safer: c.Name + " get all"}, c)
	}
}

// isLocalCluster reports a command aimed at a development cluster on this machine.
func isLocalCluster(c *shell.Command) bool {
	args := shell.ParseArgs(c.Args, "--context --kube-context --kubeconfig")
	context := args.Value("--context --kube-context")
	if context == "" && c.Host == nil {
		config, _ := smallfile.Read(c.Path(cmp.Or(args.Value("--kubeconfig"), c.Getenv("KUBECONFIG"), c.Getenv("HOME")+"/.kube/config")).Abs) // No config, no local cluster.
		_, context, _ = strings.Cut("\n"+config, "\ncurrent-context:")
		context, _, _ = strings.Cut(context, "\n")
		if c.Follows(func(earlier *shell.Command) bool {
			return earlier.Name == "kubectx" || slices.Contains(earlier.Args, "use-context")
		}) {
			return false
		}
	}
	return isOneOf(strings.Trim(context, " \r\"'"), "kind-*|k3d-*|minikube|docker-desktop|rancher-desktop|orbstack|colima")
}
