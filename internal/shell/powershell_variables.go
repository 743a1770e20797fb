package shell

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/shell/pwsh"
	"github.com/gustlock/gustlock/internal/text"
)

// In a state PowerShell's variables keep their "$", apart from the environment.
const psItem = "$_"

// maxLocals bounds the variables that are put back after a call.
const maxLocals = 200

// psAutomatic are set by PowerShell itself, to values that cannot be foreseen.
const psAutomatic text.Words = "psscriptroot pscommandpath pshome profile pid host error matches myinvocation psversiontable " +
	"executioncontext psboundparameters pscmdlet psculture psedition psstyle iswindows islinux ismacos iscoreclr this _ input $ ^"

func unscoped(name string) string {
	name = strings.ToLower(name)
	if scope, rest, ok := strings.Cut(name, ":"); ok && text.Words("global script local private using variable").Has(scope) {
		return rest
	}
	return name
}

func (x *psEvaluator) variable(written string) []string {
	name := unscoped(written)
	if strings.HasPrefix(name, "env:") {
		if value, set := windowsEnv(written[strings.IndexByte(written, ':')+1:], x.st); set {
			return []string{value}
		}
		x.noteUnset(written)
		return nil
	}
	switch name {
	case "null":
		return nil
	case "true", "false":
		return psBool(truthOf(name == "true"))
	case "?":
		return psBool(x.status)
	case "lastexitcode":
		return []string{[...]string{no: psFailure, maybe: unknown, yes: "0"}[x.status]}
	case "home":
		return []string{homeOf(x.st)}
	case "pwd":
		return []string{x.st.dir}
	case "args":
		args, _ := x.st.lookup(positional)
		return args
	case "psitem":
		name = "_"
	}
	if values, set := x.st.lookup("$" + name); set {
		return values
	}
	if psAutomatic.Has(name) || strings.HasSuffix(name, "preference") || strings.Contains(name, ":") {
		return []string{unknown}
	}
	x.noteUnset(written)
	return nil
}

func (r *reader) noteUnset(name string) {
	if len(r.unset) < maxLocals && !slices.Contains(r.unset, name) {
		r.unset = append(slices.Clip(r.unset), name)
	}
}

func (x *psEvaluator) setVariable(written string, values []string) {
	name := unscoped(written)
	if env, ok := strings.CutPrefix(name, "env:"); ok {
		x.st = x.st.export(strings.ToUpper(env), asText(values))
		return
	}
	isLocal := x.scope != nil && len(name) == len(written)
	if name = "$" + name; isLocal && len(x.scope.locals) < maxLocals && !slices.Contains(x.scope.locals, name) {
		x.scope.locals = append(x.scope.locals, name)
	}
	x.st = x.st.set(name, values...)
}

func (x *psEvaluator) assign(target pwsh.Node, values []string) {
	switch t := target.(type) {
	case *pwsh.Variable:
		x.setVariable(t.Name, values)
	case *pwsh.Type:
		x.assign(t.Operand, values)
	case *pwsh.List:
		for i, item := range t.Items {
			taken := min(1, len(values))
			if i == len(t.Items)-1 {
				taken = len(values)
			}
			x.assign(item, values[:taken])
			if taken == 0 || Known(values[0]) { // A hole may stand for many values.
				values = values[taken:]
			}
		}
	case *pwsh.Member:
		x.assignPart(t.Target, t.Name, values)
	case *pwsh.Index:
		x.assignPart(t.Target, t.At, values)
	}
}

// assignPart changes a copy, since other states hold the object too.
func (x *psEvaluator) assignPart(whole, key pwsh.Node, values []string) {
	variable, ok := whole.(*pwsh.Variable)
	if !ok {
		return
	}
	old := x.variable(variable.Name)
	if object := *x.object(old); object.class != "" && x.spend(16*len(object.entries)) {
		object.entries = append(slices.Clip(object.entries), psArg{name: asText(x.values(key)), values: values, attached: true})
		x.setVariable(variable.Name, x.newObject(&object))
	} else if !x.items[asText(old)] {
		x.setVariable(variable.Name, []string{blur(slices.Concat(old, values)...)})
	}
}

// arrayMark ends the name of a second variable, set if the first holds an array.
const arrayMark = "[]"

func (x *psEvaluator) markArray(target pwsh.Node, isArray bool) {
	if variable, ok := target.(*pwsh.Variable); ok && isArray != x.isArray(variable) {
		x.setVariable(variable.Name+arrayMark, psBool(truthOf(isArray)))
	}
}

func (x *psEvaluator) isArray(node pwsh.Node) bool {
	switch n := node.(type) {
	case *pwsh.Variable:
		return x.st.get("$"+unscoped(n.Name)+arrayMark) == "True"
	case *pwsh.Pipeline:
		return len(n.Stages) == 1 && x.isArray(n.Stages[0].Body)
	case *pwsh.Binary:
		return n.Rest[0].Op == "+" && x.isArray(n.First)
	case *pwsh.Unary:
		return n.Op == ","
	case *pwsh.Group:
		return n.Array
	}
	return false
}

// operator returns what op means after the operand on its left.
func (x *psEvaluator) operator(left pwsh.Node, op string) string {
	if op == "+" && x.isArray(left) {
		return appending
	}
	return op
}

func homeOf(st *state) string { return cmp.Or(st.get("HOME"), RemoteHome) }

// windowsEnv looks a variable up whatever its case, and supplies those that
// Windows always sets.
func windowsEnv(name string, st *state) (value string, set bool) {
	upper := strings.ToUpper(name)
	certain := st.with(func(st *state) { st.sourced = false })
	for _, spelling := range []string{upper, name} {
		if values, set := certain.lookup(spelling); set {
			return asText(values), true
		}
	}
	switch upper {
	case "USERPROFILE", "HOMEPATH":
		return homeOf(st), true
	case "HOMEDRIVE":
		return "", true // HOMEPATH is the whole path.
	case "USERNAME":
		return path.Base(homeOf(st)), true
	case "TEMP", "TMP":
		return os.TempDir(), true
	case "APPDATA":
		return homeOf(st) + "/AppData/Roaming", true
	case "LOCALAPPDATA":
		return homeOf(st) + "/AppData/Local", true
	case "ONEDRIVE":
		return homeOf(st) + "/OneDrive", true
	case "SYSTEMDRIVE":
		return "C:", true
	case "SYSTEMROOT", "WINDIR":
		return `C:\Windows`, true
	case "COMSPEC":
		return `C:\Windows\System32\cmd.exe`, true
	case "PROGRAMFILES", "PROGRAMW6432":
		return `C:\Program Files`, true
	case "PROGRAMFILES(X86)":
		return `C:\Program Files (x86)`, true
	case "PROGRAMDATA", "ALLUSERSPROFILE":
		return `C:\ProgramData`, true
	case "PUBLIC":
		return `C:\Users\Public`, true
	case "COMPUTERNAME", "USERDOMAIN", "OS", "PROCESSOR_ARCHITECTURE", "PSMODULEPATH", "DATE", "TIME", "ERRORLEVEL":
		return unknown, true
	}
	if st.sourced {
		return unknown, true
	}
	return "", false
}
