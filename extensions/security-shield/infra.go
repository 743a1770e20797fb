package shield

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

const (
	terraforms text.Words = "terraform tofu terragrunt"
	dockers    text.Words = "docker podman nerdctl"

	wholeStack = "destroy every resource of the stack, with its data"
)

var cloudTable = []signature{
	{programs: terraforms, pattern: "destroy|destroy-all", does: wholeStack, safer: "$0 plan -destroy"},
	{programs: terraforms, pattern: "run-all|run|stack ** destroy", does: wholeStack, safer: "$0 plan -destroy"},
	{programs: terraforms, pattern: "run-all|run ** apply -destroy|--destroy", does: wholeStack, safer: "$0 plan -destroy"},
	{programs: terraforms, pattern: "apply -destroy|--destroy", does: wholeStack, safer: "$0 plan -destroy"},
	{programs: terraforms, pattern: "workspace delete -force|--force", does: "delete the only record of live resources", safer: "$0 state list"},
	{programs: terraforms, pattern: "state rm", unless: "-dry-run", does: "delete the only record of live resources", safer: "$0 state list"},
	{programs: "pulumi", pattern: "destroy|down|dn", does: wholeStack, safer: "pulumi destroy --preview-only"},
	{programs: "pulumi", pattern: "stack rm -f|--force", does: "delete the only record of live resources", safer: "pulumi stack"},
	{programs: "cdk cdktf aws-cdk", pattern: "destroy", does: wholeStack, safer: "$0 list"},
	{programs: "serverless sls sst", pattern: "remove", does: wholeStack, safer: "$0 info"},
	{programs: "sam", pattern: "delete", does: wholeStack, safer: "sam list resources"},
	{programs: "azd", pattern: "down", does: wholeStack, safer: "azd show"},
	{programs: "amplify", pattern: "delete", does: wholeStack, safer: "amplify status"},
	{programs: "eb", pattern: "terminate", does: wholeStack, safer: "eb status"},
	{programs: "vagrant", pattern: "destroy", does: "delete the machine and its disks", safer: "vagrant status"},

	{programs: "aws", pattern: "s3 rb", does: "delete the bucket", safer: "aws s3 ls"},
	{programs: "aws", pattern: "s3 rm --recursive", does: "delete every object under the prefix", safer: "aws s3 ls"},
	{programs: "gsutil s3cmd mc mcli", pattern: "rb", does: "delete the bucket", safer: "$0 ls"},
	{programs: "gsutil s3cmd mc mcli", pattern: "rm|del -r|-R|--recursive", does: "delete every object under the prefix", safer: "$0 ls"},
	{programs: "gsutil", pattern: "rm gs://**", does: "delete every object under the prefix", safer: "gsutil ls"},
	{programs: "gcloud", pattern: "storage rm -r|-R|--recursive", does: "delete every object under the prefix", safer: "gcloud storage ls"},
	{programs: "azcopy", pattern: "remove|rm --recursive", does: "delete every object under the prefix", safer: "azcopy list"},
	{programs: "bq", pattern: "rm", does: "delete the dataset or table", safer: "bq ls"},

	{programs: "heroku", pattern: "apps:destroy|apps:delete|destroy|addons:destroy|addons:remove", does: "delete the app or add-on, with its data", safer: "heroku apps:info"},
	{programs: "fly flyctl", pattern: "destroy", does: "delete the app, with its volumes", safer: "$0 status"},
	{programs: "fly flyctl", pattern: "apps|app|volumes|volume|vol|postgres|pg|mpg|redis destroy|delete|remove|rm", does: "delete the app or its data", safer: "$0 status"},
	{programs: "vercel", pattern: "remove|rm", does: "delete the deployments", safer: "vercel list"},
	{programs: "vercel", pattern: "project|projects|domains remove|rm", does: "delete the project or domain", safer: "vercel project ls"},
	{programs: "netlify", pattern: "sites:delete", does: "delete the site", safer: "netlify sites:list"},
	{programs: "railway wrangler", pattern: "delete", does: "delete the deployed project", safer: "$0 whoami"},
	{programs: "wrangler", pattern: "d1|queues|kv:namespace|vectorize delete", does: "delete the store, with its data", safer: "wrangler whoami"},
	{programs: "wrangler", pattern: "r2|kv|pages bucket|namespace|project delete", does: "delete the store, with its data", safer: "wrangler whoami"},
	{programs: "supabase neon neonctl", pattern: "projects delete", does: "delete the project, with its database", safer: "$0 projects list"},
	{programs: "vault bao", pattern: "secrets disable", does: "delete every secret of the engine", safer: "$0 secrets list"},
	{programs: "vault bao", pattern: "kv metadata delete", does: "delete every version of the secret", safer: "$0 secrets list"},
	{programs: "vault bao", pattern: "kv destroy", does: "delete versions of the secret", safer: "$0 secrets list"},
}

const volumeLoss = "delete volumes, and the databases in them"

var containerTable = []signature{
	{programs: dockers, pattern: "volume rm|remove|prune", does: volumeLoss, safer: "$0 volume ls"},
	{programs: dockers, pattern: "system prune --volumes", does: volumeLoss, safer: "$0 system df"},
	{programs: dockers, pattern: "compose down -v|--volumes", does: volumeLoss, safer: "$0 volume ls"},
	{programs: "docker-compose podman-compose", pattern: "down -v|--volumes", does: volumeLoss, safer: "docker volume ls"},
	{programs: dockers, pattern: "stack rm|remove|down", does: "remove every service of the stack", safer: "$0 stack ls"},
	{programs: dockers, pattern: "swarm leave -f|--force", does: "dissolve this node's part in the swarm", safer: "$0 node ls"},
	{programs: "podman", pattern: "system reset", does: volumeLoss, safer: "podman system df"},
	{programs: "podman", pattern: "rm -a|--all", does: "remove every container on the machine", safer: "podman ps -a"},
	{programs: "colima limactl", pattern: "delete", does: "delete the machine, with all its volumes", safer: "$0 list"},
	{programs: "wsl", pattern: "--unregister", does: "delete the distribution, with all its files", safer: "wsl --list"},
}

func (j *judge) checkInfrastructure(c *shell.Command) {
	if isAimedAtTests(c) {
		return
	}
	j.checkTable(destroyCloud, cloudTable, c)
	j.checkTable(destroyContainers, containerTable, c)
	if s, ok := j.match(clusterTable, c); ok && (c.Name == "eksctl" || c.Name == "kops" || !isLocalCluster(c)) {
		j.reportRow(destroyCluster, s, c)
	}
	switch {
	case onlyLooks(c.Args):
	case terraforms.Has(c.Name) && fits("apply *", c.Args) && c.Follows(func(earlier *shell.Command) bool { return fits("plan -destroy -out", earlier.Args) }):
		j.reportRow(destroyCloud, signature{does: wholeStack, safer: c.Name + " plan -destroy"}, c)
	case c.Name == "rclone" && fits("purge|delete", c.Args) && !hasOption(c.Args, "-n|-i|--interactive") && slices.ContainsFunc(c.Args, isRemoteFolder):
		j.reportRow(destroyCloud, signature{does: "delete every object under the path", safer: "rclone listremotes"}, c)
	case c.Name == "kubectl" || c.Name == "oc":
		j.checkKubectl(c)
	case dockers.Has(c.Name):
		if (fits("rm", c.Args) || fits("container rm", c.Args)) && j.comesFrom(strings.Join(c.Args, " "), listsAllContainers) {
			j.reportRow(destroyContainers, signature{does: "remove every container on the machine, other projects' too", safer: c.Name + " ps -a"}, c)
		}
	case deletesCloudResource(c):
		safer := c.Name + " help"
		if strings.Contains(c.Name, "-") && c.Name != "linode-cli" && c.Name != "vultr-cli" {
			safer = "Get-Help " + shell.Quote(c.Name)
		}
		j.report(destroyCloud, "%s would delete a cloud resource, with its data, which cannot be undone. Leave that to the user; `%s` leads to the commands that only look.",
			quoteCommand(c), text.Printable(safer))
	}
}

// isAimedAtTests reports an emulator on this machine, a compose project for
// tests, or volumes that the script itself has made.
func isAimedAtTests(c *shell.Command) bool {
	switch {
	case c.Name == "aws":
		return isOneOf(shell.ParseArgs(c.Args, "--endpoint-url").Value("--endpoint-url"), "http://localhost*|http://127.0.0.1*")
	case dockers.Has(c.Name) && fits("volume rm|remove", c.Args):
		return !slices.ContainsFunc(shell.ParseArgs(c.Args, "").From(2), func(volume string) bool {
			return !c.Follows(func(earlier *shell.Command) bool {
				return fits("volume create", earlier.Args) && slices.Contains(earlier.Args, volume)
			})
		})
	case dockers.Has(c.Name) || strings.HasSuffix(c.Name, "-compose"):
		const naming = "-f --file -p --project-name"
		names := shell.ParseArgs(c.Args, naming).Values(naming)
		return slices.Contains(c.Args, "down") && len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !isTestName(path.Base(name)) })
	}
	return false
}

func isRemoteFolder(arg string) bool {
	_, there, remote := remoteSpec(arg)
	return remote && (path.Ext(there) == "" || !strings.Contains(there, "/"))
}

func listsAllContainers(c *shell.Command) bool {
	return dockers.Has(c.Name) && (fits("ps", c.Args) || fits("container ls|list|ps", c.Args)) && !hasOption(c.Args, "-f|--filter|-l|--latest|-n")
}

// smallThings are deleted in ordinary work, and cost little to make again.
const smallThings text.Words = "object message message-batch item tags tag tagging change-set alarms log-stream parameter label labels " +
	"configurations config lock rule rules revisions versions deployment assignment role-policy policy-version stack-events blob entity record records " +
	"token task policy replication variable variable-group ref boards pipelines wiki team"

// deletesCloudResource knows the providers' tools by their grammar, since each has thousands of commands.
func deletesCloudResource(c *shell.Command) bool {
	switch verb, noun, _ := strings.Cut(c.Name, "-"); {
	case c.Name == "aws":
		action := shell.ParseArgs(c.Args, "--profile --region --output --endpoint-url --query").Operand(1)
		_, thing, _ := strings.Cut(action, "-")
		return isOneOf(action, "delete-*|terminate-*|purge-queue|schedule-key-deletion|close-account") && !smallThings.Has(thing)
	case text.Words("gcloud az doctl hcloud linode-cli vultr-cli scw oci openstack ibmcloud civo").Has(c.Name):
		words := shell.ParseArgs(c.Args, "--project --account --configuration --subscription --context --profile -n --name -g --resource-group --query").Operands
		at := slices.IndexFunc(words, text.Words("delete delete-batch purge terminate destroy list show describe get create update set ssh deploy run").Has)
		return at > 0 && isOneOf(words[at], "delete*|purge|terminate|destroy") && !smallThings.Has(words[0]) &&
			(!smallThings.Has(words[at-1]) || words[at] == "delete-batch")
	case verb == "remove":
		isCloud := isOneOf(noun, "az*|s3bucket|ec2*|rds*|cfnstack|ddbtable|ekscluster|lmfunction|gce*|gcs*")
		return isCloud && !isOneOf(noun, "*tag|*blob|*config|*context|*lock|*object")
	}
	return false
}
