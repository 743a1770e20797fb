package shell

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/shell/pwsh"
)

func (x *psEvaluator) member(n *pwsh.Member) []string {
	target := x.values(n.Target)
	name := strings.ToLower(asText(x.values(n.Name)))
	if !n.Called {
		return x.property(target, name)
	}
	args := x.each(n.Args)
	if variable, ok := n.Target.(*pwsh.Variable); ok && (name == "add" || name == "addrange") && x.object(target).class == "" {
		x.setVariable(variable.Name, slices.Concat(target, slices.Concat(args...)))
		return nil
	}
	return x.method(target, name, args)
}

func (s *psSession) property(values []string, name string) []string {
	isFile := len(values) == 1 && s.items[values[0]]
	if (name == "count" || name == "length" && !isFile && len(values) != 1) && Known(asText(values)) {
		return []string{strconv.Itoa(len(values))}
	}
	var results []string
	for i, value := range values {
		if object := s.object(values[i : i+1]); object.class != "" {
			results = append(results, object.property(name, s)...)
		} else {
			results = append(results, s.fileProperty(value, name))
		}
	}
	return results
}

func (o *psObject) property(name string, s *psSession) []string {
	switch o.class + "." + name {
	case "text.encoding.unicode":
		return s.newObject(&psObject{class: "text.unicodeencoding"})
	case "text.encoding.utf8", "text.encoding.ascii", "text.encoding.default":
		return s.newObject(&psObject{class: "text.utf8encoding"})
	case "io.path.directoryseparatorchar":
		return []string{"/"}
	case "string.empty":
		return []string{""}
	}
	if strings.HasSuffix(o.class, "specialfolder") {
		return []string{name}
	}
	return o.entry(name)
}

func (s *psSession) fileProperty(value, name string) string {
	isPath := s.items[value] || startsAtRoot(value) || strings.HasPrefix(value, unknown+"/")
	switch {
	case !isPath:
	case name == "fullname" || name == "path" || name == "pspath" || name == "providerpath" || name == "source":
		return value
	case name == "name" || name == "basename" || name == "extension":
		part := pathPart(value, name)
		if s.swept[value] && name == "name" {
			s.swept[part] = true
		}
		return part
	case name == "parent" || name == "directory" || name == "directoryname":
		return pathPart(value, "parent")
	case !Known(value):
	case name == "psiscontainer":
		return psBool(truthOf(s.probed[value] || fspath.IsDir(value)))[0]
	case name == "length" && s.items[value]:
		if info, err := os.Stat(value); err == nil && !info.IsDir() {
			return strconv.FormatInt(info.Size(), 10)
		}
	}
	return blur(value)
}

func (s *psSession) instance(class string, args []string, st *state) []string {
	switch class {
	case "io.fileinfo", "io.directoryinfo":
		return s.asItems(filesAt(args, st), st)
	case "collections.arraylist", "collections.generic.list":
		return nil
	}
	return s.newObject(&psObject{class: class})
}

// psMethodArgs is the arguments of a .NET call. One that is missing is empty.
type psMethodArgs [][]string

func (a psMethodArgs) at(i int) []string {
	if i >= len(a) {
		return nil
	}
	return a[i]
}

func (a psMethodArgs) text(i int) string { return asText(a.at(i)) }

func (x *psEvaluator) method(target []string, name string, args psMethodArgs) []string {
	object := x.object(target)
	if object.class == "" {
		return x.valueMethod(target, name, args)
	}
	if name == "new" {
		return x.instance(object.class, args.at(0), x.st)
	}
	if results, ok := x.computed(object.class+"."+name, args); ok {
		return results
	}
	return x.collect(func(pipe psPipe) flow { return x.effect(object.class+"."+name, args, pipe) })
}

// computed answers the calls that only work out a value.
func (x *psEvaluator) computed(method string, args psMethodArgs) ([]string, bool) {
	var result string
	switch first := args.text(0); method {
	case "io.path.combine", "io.path.join":
		for _, part := range slices.Concat(args...) {
			if result == "" || method == "io.path.combine" && startsAtRoot(part) {
				result = part
			} else if x.spend(len(result)) {
				result = joinPaths(result, part)
			}
		}
	case "io.path.gettemppath":
		temp, _ := windowsEnv("TEMP", x.st)
		result = joinPaths(temp, "")
	case "io.path.gettempfilename":
		return x.collect(func(pipe psPipe) flow { return x.twin([]string{"mktemp"}, x.st, pipe) }), true
	case "io.path.getfullpath":
		result = x.st.resolve(windowsPath(first, x.st))
	case "io.path.getdirectoryname", "io.directory.getparent":
		result = pathPart(first, "parent")
	case "io.path.getfilename":
		result = pathPart(first, "name")
	case "io.directory.getcurrentdirectory":
		result = x.st.dir
	case "environment.getfolderpath":
		result = specialFolder(strings.ToLower(first), x.st)
	case "environment.getenvironmentvariable":
		return x.variable("env:" + first), true
	case "environment.expandenvironmentvariables":
		result = x.expandPercents(first, x.st)
	case "convert.frombase64string":
		result = fromBase64(first)
	case "text.utf8encoding.getstring", "text.utf8encoding.getbytes":
		result = first
	case "text.unicodeencoding.getstring":
		result = fromUTF16(first)
	case "string.isnullorempty", "string.isnullorwhitespace":
		return psBool(unaryTest("-z", first, x.st)), true
	case "string.concat":
		result = strings.Join(slices.Concat(args...), "")
	case "string.format":
		return x.operate(args.at(0), "-f", slices.Concat(args[min(1, len(args)):]...)), true
	case "scriptblock.create", "management.automation.scriptblock.create":
		return x.newObject(&psObject{block: x.load("Eval", first, first, x.st)}), true
	default:
		return nil, false
	}
	return []string{result}, true
}

// effect runs the POSIX twin of a call.
func (x *psEvaluator) effect(method string, args psMethodArgs, pipe psPipe) flow {
	st := x.st
	first, second, last := filesAt(args.at(0), st), filesAt(args.at(1), st), args.text(max(len(args)-1, 1))
	switch method = strings.TrimPrefix(method, "microsoft.visualbasic."); method {
	case "io.file.delete", "io.directory.delete":
		return x.remove(first, psTruth(args.at(1)) != no, st)
	case "fileio.filesystem.deletedirectory", "fileio.filesystem.deletefile", "scripting.filesystemobject.deletefolder", "scripting.filesystemobject.deletefile":
		if strings.EqualFold(last, "SendToRecycleBin") {
			return either(st)
		}
		return x.remove(first, !strings.HasSuffix(method, "file"), st)
	case "io.file.move", "io.directory.move":
		return x.onFiles(st, []string{"mv"}, first, second...)
	case "io.file.copy":
		return x.onFiles(st, []string{"cp"}, first, second...)
	case "io.directory.createdirectory":
		return x.onFiles(st, []string{"mkdir", "-p"}, first)
	case "io.file.writealltext", "io.file.writealllines", "io.file.writeallbytes", "io.file.create", "io.file.createtext":
		return x.writeFiles(first, args.at(1), false, st)
	case "io.file.appendalltext", "io.file.appendalllines":
		return x.writeFiles(first, args.at(1), true, st)
	case "io.file.readalltext", "io.file.readalllines", "io.file.readallbytes", "io.file.readlines":
		return x.readFiles(first, st, pipe)
	case "net.webclient.downloadstring", "net.webclient.downloaddata", "net.webclient.openread", "net.http.httpclient.getstringasync":
		return x.twin([]string{"curl", args.text(0)}, st, pipe)
	case "net.webclient.downloadfile":
		return x.quietly(st, "curl", args.text(0), "-o", asText(second))
	case "net.webclient.uploadfile":
		return x.twin([]string{"curl", args.text(0), "-T", windowsPath(last, st)}, st, pipe)
	case "net.webclient.uploadstring", "net.webclient.uploaddata":
		return x.twin([]string{"curl", args.text(0), "--data", last}, st, pipe)
	case "diagnostics.process.start":
		return x.quietly(st, withSlashes(append([]string{args.text(0)}, splitCommandLine(args.text(1))...))...)
	case "console.writeline", "console.write":
		x.print(x.console, args.text(0)+"\n")
	default:
		pipe.emit(blur(slices.Concat(args...)...))
	}
	return succeed(st)
}

func (x *psEvaluator) valueMethod(target []string, name string, args psMethodArgs) []string {
	block, given := x.object(target).block, x.object(args.at(0)).block
	switch {
	case block != nil && strings.HasPrefix(name, "invoke"):
		return x.collect(func(pipe psPipe) flow { return x.callBlock(block, psArgsOf(slices.Concat(args...)), true, x.st, pipe) })
	case given != nil && name == "foreach":
		return x.collect(func(pipe psPipe) flow { return x.forEachObject(given, target, x.st, pipe) })
	case given != nil && name == "where":
		return (&psCall{psSession: x.psSession, st: x.st}).where(target, given)
	case name == "delete":
		files := slices.DeleteFunc(slices.Clone(target), func(value string) bool { return !x.items[value] && !startsAtRoot(value) })
		return x.collect(func(psPipe) flow { return x.remove(files, psTruth(args.at(0)) != no, x.st) })
	}
	var results []string
	for _, value := range target {
		if x.spend((len(value) + 1) * (len(args.text(1)) + 1)) {
			results = append(results, stringMethod(value, name, args)...)
		}
	}
	return results
}

func stringMethod(value, name string, args psMethodArgs) []string {
	first := args.text(0)
	switch {
	case name == "tostring" && len(args) == 0, name == "trim" && len(args) == 0:
		return []string{strings.TrimSpace(value)}
	case !Known(value + first):
	case name == "tolower":
		return []string{strings.ToLower(value)}
	case name == "toupper":
		return []string{strings.ToUpper(value)}
	case name == "trimend" && first != "":
		return []string{strings.TrimRight(value, first)}
	case name == "replace" && first != "":
		return []string{strings.ReplaceAll(value, first, args.text(1))}
	case name == "split" && first != "":
		return strings.Split(value, first)
	case name == "startswith":
		return psBool(truthOf(strings.HasPrefix(slashed(value), slashed(first))))
	case name == "endswith":
		return psBool(truthOf(strings.HasSuffix(slashed(value), slashed(first))))
	case name == "contains":
		return psBool(truthOf(strings.Contains(slashed(value), slashed(first))))
	}
	return []string{blur(value, first)}
}

func specialFolder(name string, st *state) string {
	variable, below := "USERPROFILE", ""
	switch name = strings.TrimPrefix(name, "my"); name {
	case "userprofile":
	case "documents", "personal":
		below = "/Documents"
	case "desktop", "desktopdirectory":
		below = "/Desktop"
	case "pictures", "music", "videos":
		below = "/" + strings.ToUpper(name[:1]) + name[1:]
	case "applicationdata":
		variable = "APPDATA"
	case "localapplicationdata":
		variable = "LOCALAPPDATA"
	case "commonapplicationdata":
		variable = "ProgramData"
	case "programfiles":
		variable = name
	case "windows":
		variable = "windir"
	case "system":
		variable, below = "windir", "/System32"
	default:
		return unknown
	}
	folder, _ := windowsEnv(variable, st)
	return folder + below
}
