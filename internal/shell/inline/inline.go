// Package inline works out what a short program in a scripting language
// obviously does, and says it in POSIX commands.
//
// It is no interpreter. One tolerant grammar serves all the languages, and
// whatever it does not understand has an unknown value and no effect.
package inline

// Language is a scripting language, or a set of them.
type Language uint8

// The languages that can be read.
const (
	Python Language = 1 << iota
	JavaScript
	Ruby
	Perl
	PHP
	Awk

	anyLanguage = Python | JavaScript | Ruby | Perl | PHP | Awk
)

func (l Language) is(set Language) bool { return l&set != 0 }

const (
	maxDepth = 100     // what nests deeper is skipped
	patience = 300_000 // steps, after which loops go round once and functions are not entered
	maxBuilt = 8 << 20 // bytes, after which joined texts are unknown
)

// Program is a text and what it is started with.
type Program struct {
	Language     Language
	Source       string
	Args         []string // as the language numbers them
	Stdin        string
	PrintsResult bool
}

// Command is something that a program does.
type Command struct {
	Words []string
	Dir   string // "" for the program's own folder
	Stdin string
}

// System is the world that a program acts on. Texts may hold holes, which
// stand for what cannot be known; only the System tells them from other characters.
type System interface {
	// Run returns the command's output.
	Run(Command) string
	Print(text string)
	Chdir(dir string)
	Dir() string
	Getenv(name string) (value string, set bool)
	Setenv(name, value string)
	// Glob expands a wildcard, in which "**" stands for any folders.
	Glob(pattern string, hidden bool) []string
	// Test answers as test(1) does for a flag such as "-d".
	Test(flag, path string) (answer, known bool)

	Known(text string) bool
	// Blur returns a text that is unknown, but remembers the holes in texts.
	Blur(texts ...string) string
	// Spend accounts for work, and reports whether to go on.
	Spend(bytes int) bool
}

// Read tells the system what the program does.
func Read(program Program, system System) {
	e := &evaluator{Program: program, system: system, variables: map[string]variable{}}
	if result := e.source(program.Source); program.PrintsResult {
		system.Print(e.text(result) + "\n")
	}
	e.flush()
}
