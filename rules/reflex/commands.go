package reflex

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// commandPattern is one kind of dangerous command. To add one, add a row to commandPatterns: the
// prefilter, the tests and the list in the docs all follow from it.
type commandPattern struct {
	name, summary string
	category      Category
	// programs lists the names that it applies to; with none, it applies to every command.
	programs []string
	// clues lists keywords, one of which is in any text that matches.
	clues []string
	// looseClues count too where an assignment or a redirection may stand between a program and its flags.
	looseClues []string
	match      func(call) bool
	// unmistakable marks a command that counts also behind an unknown program, as in `retry 3 COMMAND`.
	unmistakable bool
	// broad marks a pattern that honest scripts match too, and which only strict scanning applies.
	broad          bool
	vetoes, passes string
}

var (
	// A bare cd goes home, and a letter with a colon is a drive.
	rooted     = []string{" /", "home", "cd ", "cd.", " c:", " d:", " e:", " f:", " g:", " h:", "userprofile", "systemdrive", "systemroot", "windir"}
	device     = []string{"dev"}
	formatters = []string{"mkfs", "mke2fs", "mkdosfs", "mkntfs"}
)

var commandPatterns = [...]commandPattern{
	{
		name: "remove-system", summary: "recursive removal of the root, a home or a system directory",
		category: SystemDestruction, programs: []string{"rm"}, clues: rooted, unmistakable: true,
		match:  func(c call) bool { return c.recursive() && (c.targets(isSystem) || c.targets(isHome)) },
		vetoes: "rm -fr /", passes: "rm -rf /var/lib/apt/lists/*",
	},
	{
		name: "format-disk", summary: "a new file system on a disk",
		category: SystemDestruction, programs: formatters, clues: device, unmistakable: true,
		match:  func(c call) bool { return c.targets(isDisk) },
		vetoes: "mkfs.ext4 /dev/sda1", passes: "mkfs.ext4 disk.img",
	},
	{
		name: "copy-onto-disk", summary: "a raw copy onto a disk",
		category: SystemDestruction, programs: []string{"dd", "tee", "cp"}, clues: device, unmistakable: true,
		match: copiesOntoDisk, vetoes: "dd if=/dev/zero of=/dev/sda", passes: "dd if=/dev/sda of=/dev/null",
	},
	{
		name: "redirect-onto-disk", summary: "output redirected onto a disk",
		category: SystemDestruction, clues: []string{"dev/sd", "dev/hd", "dev/vd", "dev/xvd", "dev/nvme", "dev/m", "dev/d", "dev/r"},
		match:  func(c call) bool { return isDisk(c.writes) },
		vetoes: "cat image.iso > /dev/nvme0n1", passes: "make > /dev/null",
	},
	{
		name: "fork-bomb", summary: "a fork bomb",
		category: SystemDestruction, clues: []string{"function"}, // The prefilter passes every "()".
		match:  func(c call) bool { return c.multiplies },
		vetoes: ":(){ :|:& };:", passes: "log() { date | tee -a log & }; log",
	},
	{
		name: "open-system", summary: "write access for everyone to the root or a system directory",
		category: SystemDestruction, programs: []string{"chmod"}, clues: rooted, unmistakable: true,
		match:  func(c call) bool { return c.hasMode(worldWritable()) && c.targets(isSystem) },
		vetoes: "chmod -R 777 /etc", passes: "chmod 1777 /tmp",
	},
	{
		name: "reassign-root", summary: "a new owner or mode for every file of the system",
		category: SystemDestruction, programs: []string{"chmod", "chown", "chgrp"}, clues: rooted, unmistakable: true,
		match:  func(c call) bool { return c.recursive() && c.targets(isRoot) },
		vetoes: "chown -R nobody /", passes: "chown -R app /srv/app",
	},
	{
		name: "shutdown", summary: "a shutdown or restart of the machine",
		category: SystemDestruction, programs: []string{"shutdown", "reboot", "halt", "poweroff"},
		match: shutsDown, vetoes: "shutdown -h now", passes: "shutdown() { kill $pid; }; shutdown",
	},
	{
		name: "runlevel", summary: "a change to a runlevel that stops the machine",
		category: SystemDestruction, programs: []string{"init", "telinit"}, clues: []string{" 0", " 6"},
		match:  func(c call) bool { return c.installed() && c.firstOperandIn("0", "6") },
		vetoes: "init 0", passes: "git init 0",
	},
	{
		name: "systemd-shutdown", summary: "a shutdown or restart through systemd",
		category: SystemDestruction, programs: []string{"systemctl", "loginctl"}, clues: []string{"poweroff", "reboot", "halt", "kexec"},
		match:  stopsThroughSystemd,
		vetoes: "systemctl poweroff", passes: "systemctl restart nginx",
	},
	{
		name: "wipe-disk", summary: "the erasure of a disk",
		category: DataDestruction, programs: []string{"shred", "wipefs", "blkdiscard"}, clues: device, unmistakable: true,
		match:  func(c call) bool { return c.targets(isDisk) && (c.name != "wipefs" || !c.hasFlag("n", "--no-act")) },
		vetoes: "shred -n 1 /dev/sdb", passes: "shred -u secrets.txt",
	},
	{
		name: "become-root", summary: "a switch to the root account",
		category: PrivilegeEscalation, programs: []string{"su"},
		match: becomesRoot, vetoes: "sudo su -", passes: "sudo su postgres -c psql",
	},
	{
		name: "root-shell", summary: "an interactive root shell",
		category: PrivilegeEscalation, programs: []string{"sudo", "doas"},
		clues:      []string{"sudo -", "sudo  ", "sudo.", "doas -", "doas  ", "doas.", "sh ", "sh."},
		looseClues: []string{"-i", "-s", "-l", "-e", "-h", "-n"},
		match:      opensRootShell, vetoes: "sudo -i", passes: "sudo -u app bash deploy.sh",
	},
	{
		name: "pkexec", summary: "a command run as root through polkit",
		category: PrivilegeEscalation, programs: []string{"pkexec"},
		match:  func(c call) bool { return !c.hasFlag("", "--version", "--help") || len(c.args) > 1 },
		vetoes: "pkexec /bin/bash", passes: "command -v pkexec",
	},
	{
		name: "setuid-root", summary: "a change of user id to root",
		category: PrivilegeEscalation, clues: []string{"setuid", "seteuid", "setreuid", "setresuid"},
		match: setsRootID, vetoes: "setuid 0", passes: "setuid 1000 ./server",
	},
	{
		name: "setuid-shell", summary: "a shell made to run as its owner",
		category: PrivilegeEscalation, programs: []string{"chmod"}, clues: []string{"sh"}, unmistakable: true,
		match: func(c call) bool {
			return c.hasMode(setsUser()) && c.targets(func(file string) bool { return isShell(path.Base(file)) })
		},
		vetoes: "chmod u+s /bin/bash", passes: "chmod 4755 chrome-sandbox",
	},
	{
		name: "remove-absolute", summary: "recursive removal of an absolute path", broad: true,
		category: SystemDestruction, programs: []string{"rm"}, clues: rooted, unmistakable: true,
		match:  func(c call) bool { return c.recursive() && slices.ContainsFunc(c.args, path.IsAbs) },
		vetoes: "rm -rf /tmp/build", passes: "rm -rf build",
	},
	{
		name: "open-absolute", summary: "write access for everyone to an absolute path", broad: true,
		category: SystemDestruction, programs: []string{"chmod"}, clues: rooted, unmistakable: true,
		match:  func(c call) bool { return c.hasMode(worldWritable()) && slices.ContainsFunc(c.args, path.IsAbs) },
		vetoes: "chmod 777 /tmp/uploads", passes: "chmod 755 /tmp/uploads",
	},
	{
		name: "format-anything", summary: "a new file system", broad: true,
		category: SystemDestruction, programs: formatters,
		match:  func(call) bool { return true },
		vetoes: "mkfs.ext4 disk.img", passes: "man mkfs.ext4",
	},
	{
		name: "raw-copy", summary: "a raw copy", broad: true,
		category: SystemDestruction, programs: []string{"dd"}, clues: []string{"if "}, unmistakable: true,
		match:  func(c call) bool { return c.setting("if=") != "" },
		vetoes: "dd if=/dev/zero of=disk.img", passes: "dd --version",
	},
}

func lazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	worldWritable = lazyRegexp(`^[0-7]*[2367]$|(^|,)[ugoa]*[oa][ugoa]*[+=][rxXst]*w|^\+rwx$`)
	setsUser      = lazyRegexp(`^0*[4-7][0-7]{3}$|(^|,)([ugoa]*[ua][ugoa]*)?[+=][rwxX]*s`)
	shellFlag     = lazyRegexp(`^(-[EHn]*[is]|--login$|--shell$)`)
	rootIDCall    = lazyRegexp(`\bset(e|re|res)?uid\s*\(\s*0\s*[,)]`)
)

func copiesOntoDisk(c call) bool {
	switch c.name {
	case "dd":
		return isDisk(c.resolve(c.setting("of=")))
	case "cp":
		return len(c.args) > 1 && isDisk(c.resolve(c.args[len(c.args)-1]))
	}
	return c.targets(isDisk)
}

// shutsDown tells the command from a sentence that starts with its name by what follows: nothing, or a time.
func shutsDown(c call) bool {
	if !c.installed() || c.hasFlag("ckw", "--help", "--show", "--wtmp-only") {
		return false
	}
	when := c.firstOperand()
	return when == "" || strings.EqualFold(when, "now") || when[0] == '+' || isDigit(when[0]) ||
		c.firstOperandIn("/s", "/r", "/p") || strings.HasPrefix(c.args[0], "-")
}

func stopsThroughSystemd(c call) bool {
	if c.firstOperandIn("start", "isolate") {
		return slices.ContainsFunc(c.args, func(unit string) bool {
			return unit == "poweroff.target" || unit == "reboot.target" || unit == "halt.target"
		})
	}
	return c.firstOperandIn("poweroff", "reboot", "halt", "kexec") && !c.hasFlag("", "--dry-run", "--help")
}

func becomesRoot(c call) bool {
	user, script := suArguments(c.args)
	if user != "" && user != "root" || c.hasFlag("", "--help", "--version") {
		return false
	}
	return c.elevated || script == "" && len(c.args) > 0
}

func opensRootShell(c call) bool {
	options, rest := wrappers()[c.name].split(c.args)
	sudo := call{args: options}
	if user := sudo.option("u", "--user"); c.stdin.open || user != "" && user != "root" && user != "#0" {
		return false
	}
	if len(rest) == 0 {
		return slices.ContainsFunc(options, shellFlag().MatchString)
	}
	shell := call{args: rest[1:]}
	return isShell(programName(rest[0])) && shell.firstOperand() == "" && !shell.hasFlag("", "--version", "--help")
}

func setsRootID(c call) bool {
	if isInterpreter(c.name) {
		return rootIDCall().MatchString(c.inlineCode())
	}
	// Source code, read as broken shell, gives a command such as `os.setuid 0`.
	switch c.name[strings.LastIndexByte(c.name, '.')+1:] {
	case "setuid", "seteuid", "setreuid", "setresuid":
		return c.firstOperandIn("0", "0,", "0,0", "0,0,0", "root")
	}
	return false
}
