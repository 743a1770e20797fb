package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/shell/pwsh"
	"github.com/gustlock/gustlock/internal/text"
)

const (
	// psVerbs tells a cmdlet from a program such as docker-compose.
	psVerbs text.Words = "add approve backup block clear close compare complete compress connect convert convertfrom convertto copy " +
		"debug deny disable disconnect dismount edit enable enter exit expand export find format get grant group import initialize " +
		"install invoke join limit lock measure merge mount move new open optimize out pop protect publish push read receive " +
		"register remove rename repair reset resize resolve restart restore resume revoke save search select send set show sort split " +
		"start stop submit suspend switch sync test unblock uninstall unlock unprotect unpublish unregister update use wait write"

	// alsoPrograms are aliases in some versions of PowerShell, and programs in others.
	alsoPrograms text.Words = "rm rmdir cp mv cat ls mkdir tee sort curl wget"
)

// psCall is one use of a cmdlet.
type psCall struct {
	*psSession
	psBound
	st   *state
	pipe psPipe
}

func (x *psEvaluator) command(n *pwsh.Command, pipe psPipe) flow {
	target := x.values(n.Name)
	args := x.args(n.Args)
	written := asText(target)
	block := cmp.Or(x.object(target).block, x.functions[strings.ToLower(written)])
	if alias, ok := x.aliases[strings.ToLower(written)]; ok {
		written, block = alias, x.functions[strings.ToLower(alias)]
	}
	if block == nil && isPowerShellScript(written) {
		if code, ok := x.written(windowsPath(written, x.st), x.st); ok || n.Dotted {
			return x.include("Source", windowsPath(written, x.st), cmp.Or(code, unknown), args, !n.Dotted, x.st, pipe)
		}
	}
	switch {
	case block != nil:
		return x.callBlock(block, args, !n.Dotted, x.st, pipe)
	case written == "":
		return fail(x.st)
	case n.Dotted && !Known(written):
		x.st = x.st.with(func(st *state) { st.sourced = true })
	}
	return x.byName(written, args, x.st, pipe)
}

func (s *psSession) include(program, arg, code string, args []psArg, ownScope bool, st *state, pipe psPipe) flow {
	block := s.load(program, arg, code, st)
	if !Known(code) && !ownScope {
		st = st.with(func(st *state) { st.sourced = true })
	}
	return s.callBlock(block, args, ownScope, st, pipe)
}

// byName runs a cmdlet or a program.
func (s *psSession) byName(written string, args []psArg, st *state, pipe psPipe) flow {
	name := strings.ToLower(written)
	if module, rest, ok := strings.Cut(name, `\`); ok && strings.HasPrefix(module, "microsoft.powershell.") {
		name = rest
	}
	if cmdBuiltins.Has(name) && slices.ContainsFunc(args, func(arg psArg) bool { return arg.bare && isCmdSwitch(asText(arg.values)) }) {
		return s.cmdBuiltin(name, s.words(args), st, streams{out: new(strings.Builder)}) // Whoever writes "rd /s" means cmd's.
	}
	signature, run := cmdlet(name)
	c := &psCall{s, bindArgs(args, signature), st, pipe}
	verb, _, hasNoun := strings.Cut(name, "-")
	switch {
	case run == nil && (!hasNoun || !psVerbs.Has(verb) || strings.ContainsAny(name, `./\`)):
		return s.program(written, args, st, pipe)
	case run == nil && c.pretends(st) && verb != "get":
		return succeed(st)
	case run == nil:
		return s.twin(append([]string{written}, cmdletWords(args)...), st, pipe)
	case alsoPrograms.Has(name) && c.foreign, (name == "curl" || name == "wget") && !hasLongParameter(args):
		return s.program(written, args, st, pipe)
	case c.whatIf, c.pretends(st) && signature.switches.Has("whatif"):
		return succeed(st)
	}
	end := run(c)
	if c.stops(st) && len(end.ok) > 0 {
		s.throw(end.failed)
		end.failed = nil
	}
	return end
}

// hasLongParameter tells "curl -OutFile x" from "curl -o x".
func hasLongParameter(args []psArg) bool {
	return slices.ContainsFunc(args, func(arg psArg) bool {
		return text.Words("uri outfile infile method body headers usebasicparsing useb").Has(strings.ToLower(arg.name))
	})
}

func cmdletWords(args []psArg) []string {
	var words []string
	for _, arg := range args {
		if arg.name != "" {
			words = append(words, "-"+strings.ToLower(arg.name))
		}
		words = append(words, arg.values...)
	}
	return words
}

// words returns arguments as a program gets them.
func (s *psSession) words(args []psArg) []string {
	var words []string
	for _, arg := range args {
		switch block := s.object(arg.values).block; {
		case arg.attached:
			words = append(words, "-"+arg.name+":"+strings.Join(arg.values, ","))
		case arg.name != "":
			words = append(words, "-"+arg.name)
		case arg.tight:
			words = append(words, strings.Join(arg.values, ","))
		case block != nil:
			words = append(words, block.Source)
		default:
			words = append(words, arg.values...)
		}
	}
	return words
}

func (s *psSession) program(name string, args []psArg, st *state, pipe psPipe) flow {
	words := []string{name}
	for _, arg := range args {
		word := asText(arg.values)
		if arg.bare && !readsWindowsText(name) && (isHomePath(word) || strings.Contains(word, "*")) {
			words = append(words, s.expand(windowsPath(word, st), false, st)...)
		} else {
			words = append(words, s.words([]psArg{arg})...)
		}
	}
	return s.twin(withSlashes(words), st, pipe)
}

// cmdlet returns a nil function for a cmdlet that is only recorded. Those that
// obey $WhatIfPreference list -WhatIf among their own switches.
func cmdlet(name string) (psSignature, func(*psCall) flow) {
	const (
		paths = literalPath + " filter include exclude"
		coded = paths + " encoding stream"
	)
	switch name {
	case "remove-item", "ri", "rm", "del", "erase", "rd", "rmdir":
		return psSignature{"path", "recurse force whatif", coded}, (*psCall).removeItem
	case "move-item", "mi", "move", "mv":
		return psSignature{"path destination", "force passthru whatif", paths}, (*psCall).moveItem
	case "copy-item", "cpi", "copy", "cp":
		return psSignature{"path destination", "recurse force passthru container whatif", paths + " tosession fromsession"}, (*psCall).copyItem
	case "rename-item", "rni", "ren":
		return psSignature{"path newname", "force passthru whatif", literalPath}, (*psCall).renameItem
	case "new-item", "ni":
		return psSignature{"path", "force whatif", "name itemtype type value target"}, (*psCall).newItem
	case "mkdir", "md":
		return psSignature{"path", "force whatif", "name"}, (*psCall).makeFolder
	case "set-content", "clear-content", "clc":
		return psSignature{"path value", "force nonewline passthru asbytestream whatif", coded}, (*psCall).setContent
	case "add-content", "ac":
		return psSignature{"path value", "force nonewline passthru asbytestream whatif", coded}, (*psCall).addContent
	case "out-file", "export-csv", "epcsv", "export-clixml":
		return psSignature{"filepath encoding", "append force noclobber nonewline whatif", literalPath + " path inputobject width delimiter depth"}, (*psCall).setContent
	case "tee-object", "tee":
		return psSignature{"filepath", "append", literalPath + " path inputobject variable encoding"}, (*psCall).teeObject
	case "get-content", "gc", "type", "cat", "import-csv", "format-hex":
		return psSignature{"path", "raw force wait asbytestream", coded + " totalcount first head tail last readcount delimiter"}, (*psCall).getContent
	case "select-string", "sls":
		return psSignature{"pattern path", "simplematch casesensitive quiet list notmatch allmatches raw noemphasis", coded + " context inputobject"}, (*psCall).selectString
	case "compress-archive":
		return psSignature{"path destinationpath", "force update passthru whatif", literalPath + " compressionlevel"}, (*psCall).compressArchive
	case "get-childitem", "gci", "ls", "dir":
		return psSignature{"path filter", "recurse s force name directory ad file af hidden h readonly system followsymlink", paths + " depth attributes"}, (*psCall).getChildItem
	case "get-item", "gi", "resolve-path", "rvpa", "convert-path", "cvpa":
		return psSignature{"path", "force relative", paths}, (*psCall).getItem
	case "test-path":
		return psSignature{"path", "isvalid", paths + " pathtype type newerthan olderthan"}, (*psCall).testPath
	case "join-path":
		return psSignature{"path childpath", "resolve", "additionalchildpath"}, (*psCall).joinPath
	case "split-path":
		return psSignature{"path", "parent leaf leafbase extension qualifier noqualifier isabsolute resolve", literalPath}, (*psCall).splitPath
	case "get-location", "gl", "pwd":
		return psSignature{}, func(c *psCall) flow { return c.yield(c.st.dir) }
	case "new-temporaryfile":
		return psSignature{}, func(c *psCall) flow { return c.twin([]string{"mktemp"}, c.st, c.pipe) }
	case "set-location", "sl", "cd", "chdir":
		return psSignature{"path", "passthru", literalPath}, func(c *psCall) flow { return c.setLocation("cd") }
	case "cd..", `cd\`, "cd~":
		return psSignature{}, func(c *psCall) flow { return c.changeDir(windowsPath(name[2:], c.st), c.st) }
	case "push-location", "pushd":
		return psSignature{"path", "passthru", literalPath + " stackname"}, func(c *psCall) flow { return c.setLocation("pushd") }
	case "pop-location", "popd":
		return psSignature{}, func(c *psCall) flow { return c.quietly(c.st, "popd") }
	case "where-object", "where", "?":
		return psSignature{"property value", text.Words(strings.ReplaceAll(string(psComparisons), "-", "")) + " not ceq cne clike cmatch", "filterscript"}, (*psCall).whereObject
	case "foreach-object", "foreach", "%":
		return psSignature{"process", "asjob", "begin end parallel membername inputobject throttlelimit argumentlist"}, (*psCall).forEach
	case "select-object", "select":
		return psSignature{"property", "unique wait", "expandproperty first last skip skiplast index excludeproperty inputobject"}, (*psCall).selectObject
	case "sort-object", "sort", "get-unique", "out-string", "out-host", "oh", "out-default", "format-list", "fl", "format-table", "ft":
		return psSignature{"property", "descending unique", "inputobject"}, func(c *psCall) flow { return c.yield(c.input("inputobject")...) }
	case "convertto-json", "convertfrom-json", "convertfrom-stringdata":
		return psSignature{"inputobject", "", "depth"}, func(c *psCall) flow { return c.yield(blur(c.flattened(c.input("inputobject"))...)) }
	case "out-null":
		return psSignature{}, func(c *psCall) flow { return c.yield() }
	case "write-output", "write", "echo":
		return psSignature{"inputobject", "noenumerate", ""}, func(c *psCall) flow { return c.yield(append(c.input("inputobject"), c.rest...)...) }
	case "write-host", "write-warning", "write-error", "write-information":
		return psSignature{"object", "nonewline", "message messagedata foregroundcolor backgroundcolor separator"}, (*psCall).writeHost
	case "set-variable", "sv", "set", "new-variable", "nv":
		return psSignature{"name value", "force", "scope option"}, (*psCall).setVariable
	case "set-alias", "sal", "new-alias", "nal":
		return psSignature{"name value", "force", "scope option"}, (*psCall).setAlias
	case "new-object":
		return psSignature{"typename argumentlist", "", "comobject property"}, (*psCall).construct
	case "get-command", "gcm":
		return psSignature{"name", "", "commandtype"}, func(c *psCall) flow { return c.yield(unknown + "/" + c.text("name")) }
	case "invoke-expression", "iex":
		return psSignature{positional: "command"}, (*psCall).invokeExpression
	case "invoke-command", "icm", "start-job", "sajb", "start-threadjob", "measure-command":
		return psSignature{"scriptblock", "nonewscope asjob", "expression command argumentlist args computername cn hostname session vmname name filepath"}, (*psCall).invokeCommand
	case "start-process", "saps", "start":
		return psSignature{"filepath argumentlist", "wait nonewwindow nnw passthru whatif", "path args workingdirectory verb windowstyle " +
			"redirectstandardoutput redirectstandarderror redirectstandardinput environment"}, (*psCall).startProcess
	case "invoke-webrequest", "iwr", "invoke-restmethod", "irm", "curl", "wget":
		return psSignature{"uri", "usebasicparsing passthru", "outfile infile body form method custommethod headers contenttype useragent timeoutsec " +
			"proxy token authentication websession sessionvariable maximumredirection maximumretrycount retryintervalsec certificate sslprotocol"}, (*psCall).webRequest
	case "start-bitstransfer":
		return psSignature{"source destination", "whatif", "displayname description priority transfertype"}, (*psCall).bitsTransfer
	case "invoke-sqlcmd":
		return psSignature{"query", "trustservercertificate", "serverinstance database inputfile connectionstring username password " +
			"querytimeout connectiontimeout variable accesstoken encrypt hostname outputas"}, (*psCall).invokeSQL
	}
	return psSignature{}, nil
}
