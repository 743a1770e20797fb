package shell

import (
	"context"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/shell/pwsh"
)

const (
	// maxItems is how many entries of a folder are followed one by one.
	maxItems = 200
	// maxProbeSteps bounds the work of asking a filter about one path.
	maxProbeSteps = 2000
)

// nameFilter is -Filter, -Include and -Exclude.
type nameFilter struct {
	filter, include []string
	admits          func(name string) bool
}

func (f nameFilter) patterns() []string { return slices.Concat(f.filter, f.include) }

func (c *psCall) nameFilter() nameFilter {
	f := nameFilter{filter: c.values("filter"), include: c.values("include")}
	filter, include, exclude := anyWildcard(f.filter), anyWildcard(f.include), anyWildcard(c.values("exclude"))
	f.admits = func(name string) bool {
		return (f.filter == nil || filter(name)) && (f.include == nil || include(name)) && !exclude(name)
	}
	return f
}

func anyWildcard(patterns []string) func(name string) bool {
	var matchers []func(string) bool
	for _, pattern := range patterns[:min(len(patterns), maxItems)] {
		if pattern == "*.*" {
			pattern = "*"
		}
		matchers = append(matchers, Matcher(strings.ToLower(pattern)))
	}
	return func(name string) bool {
		return slices.ContainsFunc(matchers, func(match func(string) bool) bool { return match(strings.ToLower(name)) })
	}
}

// asItems makes paths absolute, and notes that they stand for files.
func (s *psSession) asItems(files []string, st *state) []string {
	items := make([]string, len(files))
	for i, file := range files {
		items[i] = st.resolve(file)
		s.items[items[i]] = true
		if s.swept[file] {
			s.swept[items[i]] = true
		}
	}
	return items
}

func (s *psSession) searchIn(word string) *Search {
	for h := range s.holesIn(word[strings.LastIndexByte(word, '/')+1:]) {
		return h.search
	}
	return nil
}

// keep drops the values that fail a test, and narrows those that are searches.
func (c *psCall) keep(values, names []string, test func(value string, isDir bool) bool) []string {
	var kept []string
	for _, value := range values {
		root, last := path.Split(value)
		wider := c.searchIn(value)
		if wider == nil && strings.Contains(last, "*") && c.swept[value] && names != nil { // A wildcard that matches nothing here.
			match := anyWildcard([]string{last})
			wider = &Search{yields: func(relative string, _ bool) bool {
				return !strings.Contains(relative, "/") && relative != "." && match(relative)
			}}
		}
		if wider == nil {
			if !Known(value) || test(value, fspath.IsDir(c.st.resolve(value))) {
				kept = append(kept, value)
			}
			continue
		}
		search := *wider
		search.Names = slices.Concat(wider.Names, names)
		search.yields = func(relative string, isDir bool) bool {
			return wider.yields(relative, isDir) && test(fspath.Join(search.root, relative), isDir)
		}
		c.spend(16*len(search.Names) + searchCost)
		kept = append(kept, c.asItems([]string{c.searchWord(c.st.resolve(root+"."), c.st, &search)}, c.st)...)
	}
	return kept
}

// searchCost, in bytes, bounds how often a search can be narrowed.
const searchCost = 16 << 10

func (c *psCall) getItem() flow { return c.yield(c.asItems(c.chosen(), c.st)...) }

func (c *psCall) getChildItem() flow {
	if c.values("path "+literalPath) == nil && !c.has("path") && !c.pipe.fed || c.has("path") && len(c.values("path")) == 0 {
		c.named["path"] = []string{"."} // So it does for $null.
	}
	for _, word := range c.input("path " + literalPath) {
		if providerOf(word) != "" {
			return c.twin([]string{"Get-ChildItem", word}, c.st, c.pipe)
		}
	}
	children := c.children()
	if c.on("name") && !c.on("recurse") {
		children = c.property(children, "name")
	}
	return c.yield(children...)
}

// children returns what Get-ChildItem would: the paths in one small folder, and
// otherwise a search.
func (c *psCall) children() []string {
	depth, names := 0, c.nameFilter()
	if c.on("recurse") || c.on("s") || c.has("depth") {
		depth = number(c.text("depth"), math.MaxInt)
	}
	onlyDirs, onlyFiles := c.on("directory") || c.on("ad"), c.on("file") || c.on("af")
	hidden := c.on("force") || c.on("hidden") || c.on("h") || c.has("attributes")
	admits := func(relative string, isDir bool) bool {
		// Of the names with a dot, Windows hides only git's.
		return (isDir && !onlyFiles || !isDir && !onlyDirs) && names.admits(path.Base(relative)) &&
			(hidden || !strings.Contains("/"+relative+"/", "/.git/"))
	}
	var found []string
	for _, word := range filesAt(c.input("path "+literalPath), c.st) {
		dir, last := path.Split(word)
		isPattern := strings.ContainsAny(last, "*?") && c.values(literalPath) == nil
		roots, patterns, test := []string{word}, names.patterns(), admits
		if isPattern {
			match := anyWildcard([]string{last})
			roots, test = []string{dir + "."}, func(relative string, isDir bool) bool { return match(path.Base(relative)) && admits(relative, isDir) }
			if strings.Trim(last, "*.") != "" {
				patterns = append(patterns, last)
			}
		}
		if c.values(literalPath) == nil && !c.items[word] {
			roots = c.expand(roots[0], hidden, c.st)
		}
		for _, root := range roots {
			found = append(found, c.below(c.st.resolve(root), depth, patterns, test)...)
		}
	}
	return c.asItems(found, c.st)
}

func (c *psCall) below(root string, depth int, names []string, admits func(relative string, isDir bool) bool) []string {
	local := c.st.host == nil && Known(root)
	if local && fspath.Exists(root) && !fspath.IsDir(root) {
		return slices.DeleteFunc([]string{root}, func(string) bool { return !admits(path.Base(root), false) })
	}
	if local && depth == 0 && fspath.IsDir(root) {
		if entries := c.list(root); len(entries) <= maxItems && c.listed <= maxListed {
			var found []string
			for _, entry := range entries {
				if item := fspath.Join(root, withoutHoles(entry.Name())); admits(entry.Name(), entry.IsDir()) {
					found, c.swept[item] = append(found, item), true
				}
			}
			return found
		}
	}
	if outer := c.searchIn(root); outer != nil { // What lies in the folders that another search finds.
		return []string{c.searchWord(path.Dir(root), c.st, &Search{Names: slices.Concat(outer.Names, names), yields: func(relative string, isDir bool) bool {
			return relative != "." && admits(relative, isDir) && outer.Covers(fspath.Dir(fspath.Join(outer.root, relative)), true)
		}})}
	}
	return []string{c.searchWord(root, c.st, &Search{Names: names, yields: func(relative string, isDir bool) bool {
		return relative != "." && strings.Count(relative, "/") <= depth && admits(relative, isDir)
	}})}
}

func (c *psCall) whereObject() flow {
	block := c.object(c.values("property filterscript")).block
	if block == nil {
		block = c.comparison()
	}
	return c.yield(c.where(c.pipe.in, block)...)
}

// comparison makes a filter of the short form, "Name -like x".
func (c *psCall) comparison() *pwsh.Block {
	var test pwsh.Node = &pwsh.Member{Target: &pwsh.Variable{Name: "_"}, Name: &pwsh.Text{Value: c.text("property")}}
	other := new(pwsh.List)
	for _, value := range c.values("value") {
		other.Items = append(other.Items, &pwsh.Text{Value: value})
	}
	for _, name := range slices.Sorted(maps.Keys(c.named)) {
		if name == "not" {
			test = &pwsh.Unary{Op: "-not", Operand: test}
		} else if op := caseless("-" + name); psComparisons.Has(op) {
			test = &pwsh.Binary{First: test, Rest: []pwsh.Operation{{Op: op, Operand: other}}}
		}
	}
	return &pwsh.Block{Source: "where " + c.text("property"), End: []pwsh.Node{test}}
}

func (c *psCall) where(values []string, filter *pwsh.Block) []string {
	c.forEachObject(filter, values, c.st, psPipe{out: new([]string)}) // For the commands in it.
	session, st := c.psSession, c.st
	return c.keep(values, namesTested(filter.End...), func(value string, isDir bool) bool { return session.probe(filter, value, isDir, st) != no })
}

// probe asks a filter about one value. A rule may do so after the reading, so
// nothing that it runs is recorded.
func (s *psSession) probe(filter *pwsh.Block, value string, isDir bool, st *state) truth {
	if s.steps > patience || s.cancelled() != nil || !s.spend(16*(len(s.functions)+len(s.aliases)+len(s.objects)+len(s.holes))) {
		return maybe
	}
	var answers []string
	_, err := read(context.Background(), "", s.Options, func(r *reader, _ string, _ *state, io streams) flow {
		r.holes, r.steps, r.expanded = slices.Clip(s.holes), 4*MaxCommands-maxProbeSteps, MaxText-MaxScript
		scratch := &psSession{
			reader: r, console: io, status: maybe,
			functions: maps.Clone(s.functions), aliases: maps.Clone(s.aliases), objects: maps.Clone(s.objects),
			items: map[string]bool{value: startsAtRoot(value)}, probed: map[string]bool{value: isDir},
		}
		return scratch.callBlock(filter, nil, false, st.set(psItem, value), psPipe{out: &answers})
	})
	if err != nil {
		return maybe
	}
	return psTruth(answers)
}

// namesTested returns the patterns that a filter wants names to match.
func namesTested(nodes ...pwsh.Node) []string {
	var names []string
	for _, node := range nodes {
		switch n := node.(type) {
		case *pwsh.Pipeline:
			names = append(names, namesTested(n.Stages[0].Body)...)
		case *pwsh.Group:
			names = append(names, namesTested(n.Body...)...)
		case *pwsh.Binary:
			names = append(names, namesCompared(n.First, n.Rest[0])...)
			for _, next := range n.Rest {
				if next.Op == "-and" || next.Op == "-or" {
					names = append(names, namesTested(next.Operand)...)
				}
			}
		}
	}
	return names
}

func namesCompared(left pwsh.Node, with pwsh.Operation) []string {
	member, ok := left.(*pwsh.Member)
	if op := caseless(with.Op); !ok || op != "-eq" && op != "-like" && op != "-in" {
		return namesTested(left)
	}
	property, names := strings.ToLower(asText(constants(member.Name))), constants(with.Operand)
	for i := range names {
		if property == "extension" {
			names[i] = "*" + names[i]
		} else if property != "name" {
			return nil
		}
	}
	return names
}

func constants(node pwsh.Node) []string {
	var values []string
	switch n := node.(type) {
	case *pwsh.Text:
		values = []string{n.Value}
	case *pwsh.List:
		for _, item := range n.Items {
			values = append(values, constants(item)...)
		}
	}
	return values
}
