package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// fd records the command that fd runs, or prints what it finds.
func (r *reader) fd(c *Command, st *state, io streams) flow {
	words, action := c.Args, []string(nil)
	if at := slices.IndexFunc(words, func(word string) bool { return slices.Contains([]string{"-x", "-X", "--exec", "--exec-batch"}, word) }); at >= 0 {
		words, action = words[:at], words[at+1:]
		if !strings.Contains(strings.Join(action, " "), "{") {
			action = append(slices.Clone(action), "{}")
		}
	}
	args := ParseArgs(words, "-t --type -e --extension -E --exclude -d --max-depth -S --size --changed-within --changed-before")
	roots := args.From(1)
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		found := r.searchWord(root, st, fdSearch(args))
		if action == nil {
			r.print(io, found+"\n")
		} else {
			r.run(substituted(action, "{}", found), st, io)
		}
	}
	return either(st)
}

func fdSearch(args Args) *Search {
	matchesName := Matcher(args.Operand(0))
	if !args.Has("-g --glob") {
		re, err := regexp.Compile("(?i)" + args.Operand(0))
		matchesName = func(name string) bool { return err == nil && re.MatchString(name) }
	}
	kinds, extensions := args.Values("-t --type"), args.Values("-e --extension")
	search := new(Search)
	for _, extension := range extensions {
		search.Names = append(search.Names, "*."+strings.TrimPrefix(extension, "."))
	}
	if name := strings.Trim(args.Operand(0), `^$.\`); name != "" {
		search.Names = append(search.Names, args.Operand(0))
	}
	search.yields = func(relative string, isDir bool) bool {
		hidden := strings.Contains("/"+relative, "/.")
		return relative != "." && (!hidden || args.Has("-H --hidden -u --unrestricted")) && matchesName(path.Base(relative)) &&
			strings.Count(relative, "/") < number(args.Value("-d --max-depth"), MaxDepth) &&
			(kinds == nil || slices.ContainsFunc(kinds, func(kind string) bool {
				return strings.HasPrefix(kind, "d") && isDir || strings.HasPrefix(kind, "f") && !isDir
			})) &&
			(extensions == nil || slices.Contains(search.Names, "*"+path.Ext(relative))) &&
			!slices.ContainsFunc(args.Values("-E --exclude"), func(glob string) bool { return slices.ContainsFunc(strings.Split(relative, "/"), Matcher(glob)) })
	}
	return search
}
