package shell

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

// findTestsWithValue are the tests whose answer is left open, and options.
const findTestsWithValue text.Words = "-mtime -mmin -atime -amin -ctime -cmin -newer -anewer -cnewer -newermt -newerat -newerct " +
	"-user -group -uid -gid -perm -links -inum -samefile -lname -ilname -fstype -used -context"

// candidate is a path that find looks at, and what it did with it.
type candidate struct {
	shown, full string
	isDir       bool

	reached map[int]bool // actions, by index
	pruned  bool
}

// A findTest is told whether it runs for certain or only maybe.
type findTest func(c *candidate, runs truth) truth

// findExpression is a parsed find command line. It is never run over the disk,
// which can take seconds; it is asked about the few paths that matter.
type findExpression struct {
	words   []string
	test    findTest
	actions [][]string // a command, or nil for printing
	depth   int

	minDepth, maxDepth int
	names              []string
	onlyEmpty          bool
}

// find records the commands that find runs, and prints what it finds.
func (r *reader) find(c *Command, st *state, io streams) flow {
	args := c.Args
	for len(args) > 0 && text.Words("-H -L -P -E -X -x -s").Has(args[0]) {
		args = args[1:]
	}
	split := slices.IndexFunc(args, func(arg string) bool { return strings.IndexAny(arg, "-(!") == 0 })
	if split < 0 {
		split = len(args)
	}
	roots := args[:split]
	if len(roots) == 0 {
		roots = []string{"."}
	}
	if len(args)-split > 10*MaxDepth { // The expression becomes a tree that deep.
		r.err = cmp.Or(r.err, errTooDeep)
		return flow{}
	}
	e := parseFind(args[split:])
	for _, root := range roots {
		for i, action := range e.actions {
			search := &Search{Names: e.names, OnlyEmpty: e.onlyEmpty}
			search.yields = func(relative string, isDir bool) bool { return e.reaches(i, root, search.root, relative, isDir) }
			found := r.searchWord(root, st, search)
			if action == nil {
				r.print(io, found+"\n")
			} else {
				r.run(substituted(action, "{}", found), st, io)
			}
		}
	}
	return either(st)
}

func substituted(words []string, placeholder, value string) []string {
	replaced := make([]string, len(words))
	for i, word := range words {
		replaced[i] = strings.ReplaceAll(word, placeholder, value)
	}
	return replaced
}

func parseFind(words []string) *findExpression {
	e := &findExpression{words: words, maxDepth: 1 << 30}
	e.test = e.alternatives()
	if len(e.actions) == 0 {
		e.test = both(e.test, e.action(nil))
	}
	return e
}

func (e *findExpression) reaches(action int, shownRoot, root, relative string, isDir bool) bool {
	var names []string
	if relative != "." {
		names = strings.Split(relative, "/")
	}
	if len(names) > e.maxDepth {
		return false
	}
	for depth := e.minDepth; depth <= len(names); depth++ {
		c := &candidate{shown: shownRoot, full: root, isDir: isDir || depth < len(names), reached: map[int]bool{}}
		if below := strings.Join(names[:depth], "/"); below != "" {
			c.shown, c.full = strings.TrimSuffix(shownRoot, "/")+"/"+below, root+"/"+below
		}
		if e.test(c, yes); depth == len(names) || c.pruned {
			return depth == len(names) && c.reached[action]
		}
	}
	return false
}

func (e *findExpression) next() string {
	if len(e.words) == 0 {
		return ""
	}
	word := e.words[0]
	e.words = e.words[1:]
	return word
}

func (e *findExpression) at(words text.Words) bool {
	return len(e.words) > 0 && words.Has(e.words[0])
}

func both(left, right findTest) findTest {
	return func(c *candidate, runs truth) truth {
		first := left(c, runs)
		return first.and(right(c, runs.and(first)))
	}
}

func negated(test findTest) findTest {
	return func(c *candidate, runs truth) truth { return test(c, runs).not() }
}

func always(answer truth) findTest { return func(*candidate, truth) truth { return answer } }

func (e *findExpression) alternatives() findTest {
	test := e.sequence()
	for e.at("-o -or ,") {
		e.next()
		e.onlyEmpty = false
		test = negated(both(negated(test), negated(e.sequence())))
	}
	return test
}

func (e *findExpression) sequence() findTest {
	test := always(yes)
	for len(e.words) > 0 && !e.at("-o -or , )") {
		test = both(test, e.primary())
	}
	return test
}

func (e *findExpression) primary() findTest {
	if e.depth++; e.depth > MaxDepth {
		e.words = nil
	}
	defer func() { e.depth-- }()
	switch word := e.next(); word {
	case "!", "-not":
		names, onlyEmpty := e.names, e.onlyEmpty
		test := negated(e.primary())
		e.names, e.onlyEmpty = names, onlyEmpty
		return test
	case "(":
		test := e.alternatives()
		e.next()
		return test
	case "-name", "-iname", "-path", "-ipath", "-wholename", "-regex", "-iregex":
		return e.nameTest(word, e.next())
	case "-size":
		return sizeTest(e.next())
	case "-type", "-xtype":
		kinds := e.next()
		return func(c *candidate, _ truth) truth {
			return truthOf(c.isDir && strings.Contains(kinds, "d") || !c.isDir && strings.Contains(kinds, "f"))
		}
	case "-empty":
		e.onlyEmpty = true
		return func(c *candidate, _ truth) truth {
			info, err := os.Lstat(c.full)
			return truthOf(err == nil && !c.isDir && info.Size() == 0)
		}
	case "-prune":
		return func(c *candidate, runs truth) truth {
			c.pruned = c.pruned || runs == yes
			return yes
		}
	case "-maxdepth":
		e.maxDepth = number(e.next(), e.maxDepth)
	case "-mindepth":
		e.minDepth = number(e.next(), 0)
	case "-regextype":
		e.next()
	case "-a", "-and", "-true", "-depth", "-xdev", "-mount", "-follow", "-ls", "-quit":
	default:
		return e.otherPrimary(word)
	}
	return always(yes)
}

func (e *findExpression) otherPrimary(word string) findTest {
	switch word {
	case "-print", "-print0":
		return e.action(nil)
	case "-printf":
		e.next()
		return e.action([]string{"echo", unknown})
	case "-delete":
		return e.action([]string{"rm", "-d", "--", "{}"})
	case "-exec", "-execdir", "-ok", "-okdir":
		command := []string{}
		for len(e.words) > 0 && !e.at("; +") {
			command = append(command, e.next())
		}
		e.next()
		return both(e.action(command), always(maybe))
	}
	if findTestsWithValue.Has(word) {
		e.next()
	}
	return always(maybe)
}

func (e *findExpression) action(command []string) findTest {
	index := len(e.actions)
	e.actions = append(e.actions, command)
	return func(c *candidate, runs truth) truth {
		c.reached[index] = c.reached[index] || runs != no
		return yes
	}
}

func (e *findExpression) nameTest(word, glob string) findTest {
	if !Known(glob) {
		return always(no) // Someone chose a name; which, cannot be told.
	}
	fold := func(s string) string { return s }
	if strings.HasPrefix(word, "-i") {
		fold = strings.ToLower
	}
	match := Matcher(fold(glob))
	if strings.HasSuffix(word, "regex") {
		re, err := regexp.Compile("^(?:" + strings.NewReplacer(`\|`, `|`, `\(`, `(`, `\)`, `)`).Replace(fold(glob)) + ")$")
		match = func(s string) bool { return err == nil && re.MatchString(s) }
	}
	if word != "-name" && word != "-iname" {
		return func(c *candidate, _ truth) truth { return truthOf(match(fold(c.shown))) }
	}
	e.names = append(e.names, glob)
	return func(c *candidate, _ truth) truth { return truthOf(match(fold(path.Base(c.shown)))) }
}

// sizeTest compares as find does, in whole units rounded up.
func sizeTest(spec string) findTest {
	digits := strings.Trim(spec, "+-cwbkMG")
	unit := map[string]int64{"c": 1, "w": 2, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}[strings.TrimLeft(spec, "+-0123456789")]
	unit = cmp.Or(unit, 512)
	return func(c *candidate, _ truth) truth {
		info, err := os.Lstat(c.full)
		if err != nil || number(digits, -1) < 0 {
			return maybe
		}
		order := cmp.Compare((info.Size()+unit-1)/unit, int64(number(digits, 0)))
		return truthOf(order == strings.Count(spec, "+")-strings.Count(spec, "-"))
	}
}

func number(s string, otherwise int) int {
	if n, err := strconv.Atoi(s); err == nil && n >= 0 {
		return n
	}
	return otherwise
}
