package reflex

import (
	"slices"
	"strings"
)

var volumePatterns = []packPattern{
	{
		name: "compose-volumes", summary: "the removal of a project's volumes",
		programs: []string{"docker", "podman", "docker-compose", "podman-compose"},
		instead:  "Run `compose down` without `-v`.",
		match: func(c call) bool {
			o := readOptions(c.args, engineValues+" -f --file -p --project-name --project-directory --profile --env-file --progress --ansi")
			return o.does("compose down", "down") && o.has("-v", "--volumes")
		},
		vetoes: "docker compose down -v", passes: "docker compose down",
	},
	{
		name: "remove-volumes", summary: "the removal of volumes", programs: []string{"docker", "podman"},
		instead: "Run `system prune` without `--volumes`, or use a volume with a new name.",
		match: func(c call) bool {
			o := readOptions(c.args, engineValues)
			return o.does("volume rm", "volume remove", "volume prune") || o.does("system prune") && o.has("--volumes")
		},
		vetoes: "docker volume prune", passes: "docker system prune",
	},
	{
		name: "delete-claim", summary: "the deletion of a namespace or a volume claim", programs: []string{"kubectl"},
		instead: "Run `kubectl delete pod` or `kubectl rollout restart`, which keep the data.",
		match:   deletesClaim, vetoes: "kubectl delete namespace shop", passes: "kubectl delete pod web-0",
	},
}

var cloudPatterns = []packPattern{
	{
		name: "destroy-infrastructure", summary: "the destruction of infrastructure", programs: []string{"terraform", "tofu", "pulumi"},
		instead: "Run `plan -destroy` or `pulumi destroy --preview-only`, then ask a person.",
		match: func(c call) bool {
			if c.name == "pulumi" {
				o := readOptions(c.args, "-C --cwd -s --stack --color")
				return o.does("destroy", "down") && !o.has("--preview-only", "-h")
			}
			o := readTerraform(c)
			return o.does("destroy") || o.does("apply") && o.has("--destroy")
		},
		vetoes: "terraform destroy", passes: "terraform plan -destroy",
	},
	{
		name: "unread-apply", summary: "a change to infrastructure with a plan that nobody has read", programs: []string{"terraform", "tofu"},
		instead: "Run `plan -out FILE`, then ask a person.",
		match: func(c call) bool {
			o := readTerraform(c)
			return o.does("apply") && o.has("--auto-approve") && len(o.operands) == 1
		},
		vetoes: "terraform apply -auto-approve", passes: "terraform apply shop.tfplan",
	},
	{
		name: "delete-cloud", summary: "the deletion of a bucket, a database, a machine or a project", programs: []string{"aws", "gcloud", "az"},
		instead: "Show what would go with `--dryrun`, `describe` or `list`, then ask a person.",
		match:   deletesInCloud, vetoes: "aws s3 rm s3://uploads --recursive", passes: "aws s3 rm s3://uploads/a.csv",
	},
}

// engineValues lists the flags with a value that Docker and Podman take before a subcommand.
const engineValues = "-H --host -c --context --connection --config -l --log-level"

func deletesClaim(c call) bool {
	o := readOptions(c.args, "-n --namespace --context --cluster --kubeconfig --user --as -l --selector -f --filename -o --output --timeout --grace-period")
	if !o.does("delete") || o.has("-h") {
		return false
	}
	holdsData := []string{"ns", "namespace", "namespaces", "pvc", "persistentvolumeclaim", "persistentvolumeclaims"}
	for i, operand := range o.operands[1:] {
		// The kinds come first, unless each name is written as KIND/NAME.
		if kinds, _, named := strings.Cut(strings.ToLower(operand), "/"); (named || i == 0) &&
			slices.ContainsFunc(strings.Split(kinds, ","), func(kind string) bool { return slices.Contains(holdsData, kind) }) {
			return true
		}
	}
	return false
}

// readTerraform gives each flag two dashes, since Terraform's have one or two and never cluster.
func readTerraform(c call) options {
	args := slices.Clone(c.args)
	for i, arg := range args {
		if arg == "-h" {
			args[i] = "--help"
		} else if isFlag(arg) {
			args[i] = "--" + strings.TrimLeft(arg, "-")
		}
	}
	return readOptions(args, "--var --var-file --target --exclude --replace --state --state-out --backup --parallelism --lock-timeout")
}

func deletesInCloud(c call) bool {
	o := readOptions(c.args, "--subscription -o --output")
	switch {
	case slices.Contains(o.operands, "help") || o.has("-h"):
		return false
	case c.name == "aws":
		return o.doesAnywhere("s3 rm") && o.has("--recursive") || o.doesAnywhere("s3 rb") && o.has("--force") ||
			o.doesAnywhere("rds delete-db-instance", "rds delete-db-cluster")
	case c.name == "gcloud":
		return o.doesAnywhere("instances delete", "projects delete")
	}
	return o.does("group delete")
}
