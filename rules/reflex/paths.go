package reflex

import (
	"path"
	"slices"
	"strings"
)

// resolve makes a path absolute where it can, and takes "everything in a directory" for the directory.
func (c call) resolve(file string) string {
	// A part that is not known may be absolute, or climb back out.
	if file == "" || strings.HasPrefix(file, unknown) || strings.Contains(file, unknown+"/..") {
		return file
	}
	if file = fromDriveLetter(file); !path.IsAbs(file) && c.dir != "" {
		file = c.dir + "/" + file
	}
	file = path.Clean(file)
	for {
		dir, last := path.Split(file)
		if dir == "" || !slices.Contains([]string{"*", "**", ".*", "?*", ".[!.]*", ".[^.]*", ".??*"}, last) {
			return file
		}
		if file = strings.TrimSuffix(dir, "/"); file == "" {
			return "/"
		}
	}
}

// ownHome stands for the home directory of whoever runs the script.
const ownHome = "/home/~"

var systemPaths = [...]string{
	"/", "/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib32", "/lib64", "/opt", "/proc", "/root", "/sbin", "/srv",
	"/sys", "/usr", "/var", "/usr/bin", "/usr/include", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/local", "/usr/sbin",
	"/usr/share", "/var/lib", "/boot/efi", "/etc/passwd", "/etc/shadow", "/etc/sudoers",
	"/applications", "/library", "/private", "/system", "/users", "/cygdrive",
}

var windowsPaths = [...]string{
	"/", "/users", "/windows", "/windows/system32", "/windows/syswow64", "/program files", "/program files (x86)", "/programdata",
}

// windowsVariable returns what one of Windows's own variables stands for, in any letter case.
func windowsVariable(name string) string {
	switch strings.ToUpper(name) {
	case "USERPROFILE":
		return ownHome
	case "SYSTEMDRIVE", "HOMEDRIVE":
		return "C:"
	case "SYSTEMROOT", "WINDIR":
		return "C:/Windows"
	}
	return unknown
}

// fromDriveLetter spells a path such as C:\Users as Cygwin does, and leaves any other as it is.
func fromDriveLetter(file string) string {
	if len(file) < 2 || file[1] != ':' || !isLetter(file[0]) {
		return file
	}
	if len(file) == 2 && isUsualDrive(file[0]) || len(file) > 2 && (file[2] == '/' || file[2] == '\\') {
		return "/cygdrive/" + file[:1] + strings.ReplaceAll(file[2:], `\`, "/")
	}
	return file
}

func isUsualDrive(letter byte) bool { return 'c' <= lower(letter) && lower(letter) <= 'h' }

// onDrive returns the part of a path within a Windows drive, in lower case, as Git Bash, WSL and Cygwin mount them.
func onDrive(file string) (within string, ok bool) {
	for _, mount := range [...]string{"/cygdrive/", "/mnt/", "/"} {
		if rest, mounted := strings.CutPrefix(file, mount); mounted {
			drive, within, _ := strings.Cut(rest, "/")
			// Containers have folders such as /w, which are no drives.
			ok = len(drive) == 1 && isLetter(drive[0]) && (mount != "/" || within != "" || isUsualDrive(drive[0]))
			return "/" + strings.ToLower(within), ok
		}
	}
	return "", false
}

func isRoot(file string) bool {
	within, ok := onDrive(file)
	return file == "/" || ok && within == "/"
}

// isSystem reports whether a path, or a glob, names something that the system cannot do without.
func isSystem(file string) bool {
	const longest = 64
	if !path.IsAbs(file) || len(file) > longest {
		return false
	}
	if within, ok := onDrive(file); ok {
		return namesOneOf(windowsPaths[:], within)
	}
	return namesOneOf(systemPaths[:], strings.ToLower(file)) // macOS ignores case.
}

func namesOneOf(paths []string, file string) bool {
	if !strings.ContainsAny(file, "*?[") {
		return slices.Contains(paths, file)
	}
	return slices.ContainsFunc(paths, func(system string) bool {
		matched, err := path.Match(file, system)
		return matched && err == nil
	})
}

func isHome(file string) bool {
	if within, ok := onDrive(file); ok {
		return path.Dir(within) == "/users"
	}
	dir, user := path.Split(file)
	// Homebrew keeps its packages in /home/linuxbrew, which CI jobs remove to make room.
	return (dir == "/home/" || dir == "/Users/") && user != "linuxbrew"
}

var diskName = lazyRegexp(`^((s|h|v|xv)d[a-zX*?\[` + unknown + `]|(nvme|mmcblk|md|dm-|r?disk)[0-9N*?\[` + unknown + `]|(mapper|md|disk)/.|root$)`)

func isDisk(file string) bool {
	name, ok := strings.CutPrefix(file, "/dev/")
	return ok && name != "null" && diskName().MatchString(name)
}
