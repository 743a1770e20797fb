package shield

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

// systemTrees break the machine when their owners or modes change.
var systemTrees = []string{"/etc", "/bin", "/sbin", "/lib", "/lib64", "/boot", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/share", "/var/lib", "/var/log", "/System", "/private/etc"}

func isSystem(abs string) bool {
	if drive := fspath.Drive(abs); drive != "" {
		return fspath.Within(abs, drive+"/Windows")
	}
	return !anyName(abs, filekind.IsGeneratedDir) && !isCache(abs) && slices.ContainsFunc(systemTrees, func(tree string) bool { return fspath.Within(abs, tree) })
}

// isReckless reports a mode that lets everyone write or nobody read, or that sets a user id.
func isReckless(mode string) bool {
	if strings.Trim(mode, "01234567") == "" && len(mode) >= 3 {
		digits := mode[len(mode)-3:]
		return strings.ContainsAny(digits[2:], "2367") && !strings.HasPrefix(mode, "17") || digits[0] == '0' || len(mode) == 4 && mode[0] == '4'
	}
	return slices.ContainsFunc(strings.Split(mode, ","), func(clause string) bool {
		at := strings.IndexAny(clause, "+=-")
		if at < 0 || strings.Trim(clause[:at], "ugoa") != "" {
			return false
		}
		who, what := clause[:at], clause[at+1:]
		if clause[at] == '-' {
			return strings.ContainsAny(what, "rx") && (who == "" || strings.ContainsAny(who, "ua"))
		}
		return strings.Contains(what, "w") && strings.ContainsAny(who, "oa") || strings.Contains(what, "s") && who != "g"
	})
}

// exposes reports a mode that lets others read.
func exposes(mode string) bool {
	if len(mode) >= 3 && strings.Trim(mode, "01234567") == "" {
		return mode[len(mode)-1] >= '4'
	}
	who, what, grants := strings.Cut(strings.ReplaceAll(mode, "=", "+"), "+")
	return grants && strings.Contains(what, "r") && (who == "" || strings.ContainsAny(who, "oa"))
}

// checkPermissions judges a change of mode or owner.
func (j *judge) checkPermissions(e effect) {
	if e.mode == "" || j.zoneOf(e.Path) != outside || isCache(e.Abs) || anyName(e.Abs, filekind.IsGeneratedDir) {
		return
	}
	tree := e.recursive && !e.Below || e.Search != nil && e.takesAll(e.Abs)
	isTop := j.isVital(e.Path) || e.Swept && j.isVital(shell.Path{Abs: path.Dir(e.Abs), Host: e.Host})
	_, isSecret := j.credentialAt(e.Path, true)
	if isSecret && exposes(e.mode) && (tree || !fspath.IsDir(e.Abs)) || tree && (isTop || isSystem(e.Abs) && strings.Count(e.Abs, "/") < 3) || isReckless(e.mode) && (tree || isTop || isSecret || isSystem(e.Abs)) {
		j.report(systemPermissions, "This would change owners or permissions in %s%s%s. The old ones cannot be had back, and logins and services depend on them. Name only the file that needs it; %s shows how things stand.",
			text.Quote(e.Abs), onHost(e.Host), unsetNote(j.current), shell.Suggest("ls", "-ld", e.Abs))
	}
}
