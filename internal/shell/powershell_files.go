package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
)

// files returns the paths that a cmdlet is given, with wildcards expanded.
func (c *psCall) files() []string {
	if literal := c.values(literalPath); literal != nil {
		return filesAt(literal, c.st)
	}
	var files []string
	for _, word := range filesAt(c.input("path filepath"), c.st) {
		if c.items[word] {
			files = append(files, word)
		} else {
			files = append(files, c.expand(word, c.on("force") || c.on("hidden"), c.st)...)
		}
	}
	return files
}

// chosen is files, less those that -Filter, -Include or -Exclude rule out.
func (c *psCall) chosen() []string {
	names := c.nameFilter()
	return c.keep(c.files(), names.patterns(), func(file string, _ bool) bool { return names.admits(path.Base(file)) })
}

// onFiles runs a command unless it is left with no file to work on.
func (s *psSession) onFiles(st *state, command, files []string, target ...string) flow {
	if len(files) == 0 {
		return either(st)
	}
	return s.quietly(st, slices.Concat(command, []string{"--"}, files, target)...)
}

func (s *psSession) remove(files []string, recursive bool, st *state) flow {
	if recursive {
		return s.onFiles(st, []string{"rm", "-r"}, files)
	}
	return s.onFiles(st, []string{"rm"}, files)
}

func (c *psCall) removeItem() flow {
	if c.has("stream") {
		return either(c.st)
	}
	recursive := c.on("recurse")
	for _, word := range c.rest { // PowerShell would refuse these, but their author means what rm does.
		if strings.HasPrefix(word, "-") {
			recursive = recursive || strings.EqualFold(word, "-rf") || strings.EqualFold(word, "-fr")
		} else {
			c.named["path"] = append(c.named["path"], word)
		}
	}
	for _, word := range c.input("path " + literalPath) {
		_, key, _ := strings.Cut(word, ":")
		switch drive := providerOf(word); drive {
		case "env":
			c.st = c.st.bind(strings.ToUpper(strings.TrimLeft(key, `/\`)), nil, true)
		case "hklm", "hkcu":
			c.quietly(c.st, "reg", "delete", strings.TrimSuffix(strings.ToUpper(drive)+`\`+strings.TrimLeft(key, `/\`), `\`))
		case "registry":
			c.quietly(c.st, "reg", "delete", strings.TrimPrefix(key, ":"))
		}
	}
	if c.on("recurse") && c.values("filter include") != nil {
		return c.remove(c.children(), true, c.st)
	}
	return c.remove(c.chosen(), recursive, c.st)
}

func (c *psCall) transfer(command ...string) flow {
	destination := []string{"."}
	if c.pipe.fed && c.has("path") && !c.has("destination") { // The pipeline takes -Path.
		c.named["destination"], c.named["path"] = c.named["path"], nil
	}
	if c.has("destination") {
		destination = filesAt(c.values("destination"), c.st)
	}
	if len(destination) != 1 || c.values("tosession fromsession") != nil {
		return either(c.st)
	}
	return c.onFiles(c.st, command, c.chosen(), destination...)
}

// moveItem replaces a file only with -Force.
func (c *psCall) moveItem() flow {
	if c.on("force") {
		return c.transfer("mv")
	}
	return c.transfer("mv", "-n")
}

func (c *psCall) copyItem() flow {
	if c.on("recurse") {
		return c.transfer("cp", "-r")
	}
	return c.transfer("cp")
}

func (c *psCall) renameItem() flow {
	end := either(c.st)
	for _, file := range c.files() {
		end = c.onFiles(c.st, []string{"mv", "-n"}, []string{file}, renamed(file, c.text("newname")))
	}
	return end
}

func renamed(file, name string) string {
	dir, _ := path.Split(strings.TrimRight(file, "/"))
	return dir + path.Base(slashed(name))
}

func (c *psCall) newPaths() []string {
	paths := c.input("path")
	if name := c.text("name"); name != "" && len(paths) == 0 {
		paths = []string{name}
	} else if name != "" {
		paths = []string{joinPaths(paths[0], name)}
	}
	return filesAt(paths, c.st)
}

func (c *psCall) makeFolder() flow {
	c.onFiles(c.st, []string{"mkdir", "-p"}, c.newPaths())
	return c.yield(c.asItems(c.newPaths(), c.st)...)
}

func (c *psCall) newItem() flow {
	paths := c.newPaths()
	switch kind := strings.ToLower(c.text("itemtype type")); {
	case strings.HasPrefix(kind, "d"):
		return c.makeFolder()
	case kind != "" && !strings.HasPrefix(kind, "f"):
		c.onFiles(c.st, []string{"ln", "-s"}, filesAt(c.values("value target"), c.st), paths...)
	case c.on("force") || !slices.ContainsFunc(paths, func(file string) bool { return fspath.Exists(c.st.resolve(file)) }):
		c.writeFiles(paths, c.values("value"), false, c.st)
	}
	return c.yield(c.asItems(paths, c.st)...)
}

func (s *psSession) writeFiles(files, content []string, appends bool, st *state) flow {
	op, end := WriteFile, succeed(st)
	if appends {
		op = AppendFile
	}
	for _, file := range files {
		if !s.spend(len(content)) {
			break
		}
		end = s.twin([]string{op, file}, st, psPipe{content, true, new([]string)})
	}
	return end
}

func (c *psCall) content() []string {
	if c.values("path filepath "+literalPath) == nil { // The pipeline names the files.
		return c.values("value")
	}
	return c.input("value inputobject")
}

func (c *psCall) setContent() flow {
	return c.writeFiles(c.chosen(), c.content(), c.on("append") || c.on("noclobber"), c.st)
}

func (c *psCall) addContent() flow { return c.writeFiles(c.chosen(), c.content(), true, c.st) }

func (c *psCall) teeObject() flow {
	if c.pipe.emit(c.pipe.in...); !c.has("variable") {
		return c.setContent()
	}
	x := c.evaluator(c.st)
	x.setVariable(c.text("variable"), c.pipe.in)
	return succeed(x.st)
}

func (s *psSession) readFiles(files []string, st *state, pipe psPipe) flow {
	if len(files) == 0 {
		pipe.emit(unknown)
		return either(st)
	}
	return s.twin(append([]string{"cat", "--"}, files...), st, psPipe{out: pipe.out})
}

func (c *psCall) getContent() flow { return c.readFiles(c.chosen(), c.st, c.pipe) }

func (c *psCall) selectString() flow {
	words, pipe := []string{"grep", "-E", "-i"}, c.pipe
	for _, option := range [][2]string{{"simplematch", "-F"}, {"notmatch", "-v"}, {"quiet", "-q"}} {
		if c.on(option[0]) {
			words = append(words, option[1])
		}
	}
	for _, pattern := range c.values("pattern") {
		words = append(words, "-e", pattern)
	}
	if c.values("path "+literalPath) != nil || len(pipe.in) > 0 && c.items[pipe.in[0]] {
		words, pipe = append(append(words, "--"), c.chosen()...), psPipe{out: pipe.out}
	}
	return c.twin(words, c.st, pipe)
}

func (c *psCall) compressArchive() flow {
	return c.quietly(c.st, append([]string{"zip", "-r", windowsPath(c.text("destinationpath"), c.st)}, c.files()...)...)
}
