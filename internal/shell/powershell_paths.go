package shell

import (
	"cmp"
	"path"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

const literalPath text.Words = "literalpath lp pspath"

func slashed(word string) string { return strings.ReplaceAll(word, `\`, "/") }

func isHomePath(word string) bool {
	return word == "~" || strings.HasPrefix(word, "~/") || strings.HasPrefix(word, `~\`)
}

func startsAtRoot(word string) bool { return fspath.IsAbs(slashed(word)) }

// windowsPath writes a path as a POSIX command would be given it.
func windowsPath(word string, st *state) string {
	word = strings.TrimPrefix(slashed(word), "//?/")
	if provider, rest, ok := strings.Cut(word, "::"); ok && strings.HasSuffix(strings.ToLower(provider), "filesystem") {
		word = rest
	}
	switch drive := fspath.Drive(word); {
	case isHomePath(word):
		return slashed(homeOf(st)) + word[1:]
	case strings.HasPrefix(strings.ToLower(word), "temp:"):
		temp, _ := windowsEnv("TEMP", st)
		return slashed(temp) + "/" + strings.TrimPrefix(word[len("temp:"):], "/")
	case drive != "":
		return strings.ToUpper(drive) + cmp.Or(word[len(drive):], "/")
	case strings.HasPrefix(word, "/") && !strings.HasPrefix(word, "//"):
		return fspath.Drive(st.dir) + word
	}
	return word
}

// providerOf returns the drive of a path that is no file's, such as "env".
func providerOf(word string) string {
	drive, _, ok := strings.Cut(strings.ToLower(word), ":")
	if !ok || len(drive) < 2 || drive == "temp" || strings.HasSuffix(drive, "filesystem") || strings.ContainsAny(drive, `/\.`) || !Known(drive) {
		return ""
	}
	return drive
}

// filesAt returns the paths that are files', with no wildcard expanded.
func filesAt(words []string, st *state) []string {
	var files []string
	for _, word := range words {
		if word != "" && providerOf(word) == "" {
			files = append(files, windowsPath(word, st))
		}
	}
	return files
}

// expand lists what a Windows wildcard matches. It needs forward slashes.
func (r *reader) expand(word string, hidden bool, st *state) []string {
	if dir, name := path.Split(word); name == "*.*" { // To Windows, any name.
		word = dir + "*"
	}
	pattern := strings.NewReplacer("(", `\(`, ")", `\)`, "|", `\|`).Replace(word)
	return r.glob(field{text: word, pattern: pattern}, st.with(func(st *state) { st.dotGlob = hidden }))
}

// readsWindowsText reports a program whose arguments must keep their backslashes.
func readsWindowsText(program string) bool {
	return text.Words("cmd pwsh powershell reg wsl ssh").Has(programName(program))
}

// withSlashes gives forward slashes to the words that can only be paths.
func withSlashes(words []string) []string {
	converted := []string{slashed(words[0])}
	for _, word := range words[1:] {
		mayBeText := strings.ContainsAny(word, " \n\"'|;()^$") && !startsAtRoot(strings.TrimPrefix(word, "@"))
		if !mayBeText && !readsWindowsText(words[0]) && !strings.HasPrefix(word, `\\`) {
			word = slashed(word)
		}
		converted = append(converted, word)
	}
	return converted
}

func joinPaths(parts ...string) string {
	joined := parts[0]
	for _, part := range parts[1:] {
		joined = strings.TrimRight(joined, `/\`) + "/" + strings.TrimLeft(part, `/\`)
	}
	return joined
}

// pathPart returns what a property such as Name gives for a path.
func pathPart(word, part string) string {
	word = slashed(word)
	dir, name := path.Split(strings.TrimRight(word, "/"))
	switch {
	case !Known(name):
		return blur(word)
	case part == "name":
		return name
	case part == "extension":
		return path.Ext(name)
	case part == "basename":
		return strings.TrimSuffix(name, path.Ext(name))
	case fspath.IsRoot(dir):
		return dir
	}
	return strings.TrimSuffix(dir, "/")
}

func (c *psCall) joinPath() flow {
	children := append(c.values("childpath additionalchildpath"), c.rest...)
	for _, parent := range c.input("path") {
		if joined := joinPaths(append([]string{parent}, children...)...); parent != "" && c.spend(len(joined)) {
			c.pipe.emit(joined)
		}
	}
	return succeed(c.st)
}

func (c *psCall) splitPath() flow {
	for _, word := range c.input("path " + literalPath) {
		switch {
		case c.on("leaf"):
			c.pipe.emit(pathPart(word, "name"))
		case c.on("leafbase"):
			c.pipe.emit(pathPart(word, "basename"))
		case c.values("extension qualifier noqualifier isabsolute") != nil:
			c.pipe.emit(blur(word))
		default:
			c.pipe.emit(pathPart(word, "parent"))
		}
	}
	return succeed(c.st)
}

func (c *psCall) testPath() flow {
	words := c.input("path " + literalPath)
	files := filesAt(words, c.st)
	if len(files) != len(words) || len(files) > 1 || c.values("pathtype type newerthan olderthan isvalid") != nil {
		return c.yield(unknown)
	}
	return c.yield(psBool(unaryTest("-e", asText(files), c.st))...)
}

func (c *psCall) setLocation(twin string) flow {
	target := asText(c.input("path " + literalPath))
	switch {
	case providerOf(target) != "":
		return succeed(c.st.set(dirStack, c.st.dir).in(unknown))
	case target != "":
		return c.quietly(c.st, twin, "--", c.expand(windowsPath(target, c.st), false, c.st)[0])
	case c.has("path"):
		return fail(c.st)
	case twin == "pushd":
		return c.quietly(c.st, twin, ".")
	}
	return c.quietly(c.st, twin, homeOf(c.st))
}
