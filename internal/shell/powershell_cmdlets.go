package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/shell/pwsh"
	"github.com/gustlock/gustlock/internal/text"
)

func (c *psCall) yield(values ...string) flow {
	c.pipe.emit(values...)
	return succeed(c.st)
}

// input returns the values of the parameters, or else those from the pipeline.
func (c *psCall) input(names text.Words) []string {
	if values := c.values(names); values != nil {
		return values
	}
	return slices.Clip(c.pipe.in)
}

// options pairs each POSIX option with its parameter's value, if that was given.
func (c *psCall) options(pairs ...string) []string {
	var words []string
	for pair := range slices.Chunk(pairs, 2) {
		if value := c.text(text.Words(pair[1])); value != "" {
			words = append(words, pair[0], value)
		}
	}
	return words
}

func (c *psCall) writeHost() flow {
	c.print(c.console, asText(append(c.input("object message messagedata"), c.rest...))+"\n")
	return succeed(c.st)
}

func (c *psCall) setVariable() flow {
	x := c.evaluator(c.st)
	x.setVariable(c.text("name"), c.input("value"))
	return succeed(x.st)
}

func (c *psCall) setAlias() flow {
	c.aliases[strings.ToLower(c.text("name"))] = c.text("value")
	return succeed(c.st)
}

func (c *psCall) construct() flow {
	return c.yield(c.instance(pwsh.TypeName(c.text("typename comobject")), c.values("argumentlist"), c.st)...)
}

func (c *psCall) forEach() flow {
	items := c.input("inputobject")
	blocks := slices.Concat(c.values("begin process parallel membername"), c.rest, c.values("end"))
	main := len(c.values("begin"))
	if len(c.rest) > 0 && c.object(c.rest[:1]).block != nil && main == 0 {
		main = 1 // Of several blocks the first is -Begin.
	}
	end := succeed(c.st)
	for i := range blocks {
		block := c.object(blocks[i : i+1]).block
		end = each(end.all(), func(st *state) flow {
			switch x := c.evaluator(st); {
			case block != nil && i == main:
				return c.forEachObject(block, items, st, c.pipe)
			case block != nil:
				return c.callBlock(block, nil, false, st, psPipe{out: c.pipe.out})
			case i != main:
				return succeed(st)
			case strings.EqualFold(blocks[i], "delete"):
				x.method(items, "delete", [][]string{append(c.rest, c.values("argumentlist")...)})
				return either(x.st)
			default:
				return c.yield(c.property(items, strings.ToLower(blocks[i]))...)
			}
		})
	}
	return end
}

// selectObject keeps every item, since it cannot tell which are dropped.
func (c *psCall) selectObject() flow {
	if name := c.text("expandproperty"); name != "" {
		return c.yield(c.property(c.input("inputobject"), strings.ToLower(name))...)
	}
	return c.yield(c.input("inputobject")...)
}

func (c *psCall) invokeExpression() flow {
	code := strings.Join(c.input("command"), "\n")
	return c.include("Eval", code, code, nil, false, c.st, psPipe{out: c.pipe.out})
}

func (c *psCall) invokeCommand() flow {
	host, blocks := c.text("computername cn hostname session vmname"), c.values("scriptblock expression command")
	if len(c.rest) > 0 && c.object(blocks).block == nil {
		host, blocks = asText(blocks), c.rest[:1]
	} else if len(c.rest) > 0 {
		host = cmp.Or(host, c.rest[0])
	}
	block := c.object(blocks).block
	if block == nil {
		return either(c.st)
	}
	var args []psArg
	for _, value := range c.values("argumentlist args") {
		args = append(args, psArg{values: []string{value}})
	}
	if host == "" || host == "." || strings.EqualFold(host, "localhost") {
		return c.callBlock(block, args, true, c.st, c.pipe).seenFrom(c.st)
	}
	there := c.st.with(func(st *state) { st.host, st.dir = &Host{Name: host}, RemoteHome }).export("HOME", RemoteHome)
	return c.subshell(c.st, c.console, func() flow { return c.callBlock(block, args, true, there, c.pipe) })
}

// startProcess joins its arguments without quoting them, as PowerShell does.
func (c *psCall) startProcess() flow {
	st := c.st
	if dir := c.text("workingdirectory"); dir != "" {
		st = st.in(st.resolve(windowsPath(dir, st)))
	}
	words := append([]string{c.text("filepath path")}, splitCommandLine(c.text("argumentlist args"))...)
	return c.quietly(st, withSlashes(words)...).seenFrom(c.st)
}

func (c *psCall) webRequest() flow {
	words := append([]string{"curl", c.text("uri")}, c.options("-X", "method custommethod")...)
	for _, file := range filesAt(c.values("outfile"), c.st) {
		words = append(words, "-o", file)
	}
	for _, file := range filesAt(c.values("infile"), c.st) {
		words = append(words, "-T", file)
	}
	for _, value := range c.flattened(append(c.input("body"), c.values("form")...)) {
		if c.items[value] {
			words = append(words, "-T", value)
		} else {
			words = append(words, "--data", value)
		}
	}
	for _, value := range c.flattened(c.values("headers")) {
		words = append(words, "-H", value)
	}
	pipe := psPipe{out: c.pipe.out}
	if c.has("outfile") && !c.on("passthru") {
		pipe.out = new([]string)
	}
	return c.twin(words, c.st, pipe)
}

// flattened puts a hashtable's values in its place, so that their sources show.
func (s *psSession) flattened(values []string) []string {
	var flat []string
	for i := range values {
		if entries := s.object(values[i : i+1]).entries; entries == nil {
			flat = append(flat, values[i])
		} else if s.spend(16 * len(entries)) {
			for _, entry := range entries {
				flat = append(flat, entry.values...)
			}
		}
	}
	return flat
}

func (c *psCall) bitsTransfer() flow {
	source, destination := c.text("source"), c.text("destination")
	if strings.Contains(destination, "://") {
		return c.quietly(c.st, "curl", destination, "-T", windowsPath(source, c.st))
	}
	return c.quietly(c.st, "curl", source, "-o", windowsPath(destination, c.st))
}

func (c *psCall) invokeSQL() flow {
	words := append([]string{"sqlcmd"}, c.options("-S", "serverinstance connectionstring", "-d", "database", "-Q", "query")...)
	for _, file := range filesAt(c.values("inputfile"), c.st) {
		words = append(words, "-i", file)
	}
	return c.twin(words, c.st, c.pipe)
}
