// Package pwsh parses PowerShell into a small syntax tree.
//
// What a character means in PowerShell depends on whether a command or an
// expression is being read, so the parser scans each token as it needs it. It
// never goes back, and it skips what it cannot read.
package pwsh

// Node is a statement or an expression. It is nil where one is missing.
type Node interface{ isNode() }

type node struct{}

func (node) isNode() {}

type (
	// Block is a script, a script block or a function's body.
	Block struct {
		node
		Source         string // without the braces
		Params         []Param
		Begin, Process []Node
		End            []Node // also the statements outside any named block
	}

	// Param declares a parameter.
	Param struct {
		Name    string
		Switch  bool
		Default Node
	}

	// Function defines a function or a filter.
	Function struct {
		node
		Name string
		Body *Block
	}

	// Clause is a body and its condition or pattern, which else and default lack.
	Clause struct {
		Test Node
		Body []Node
	}

	// If is if, elseif and else.
	If struct {
		node
		Clauses []Clause
	}

	// Switch is a switch statement.
	Switch struct {
		node
		Subject Node
		Exact   bool // neither -Regex, -Wildcard nor -File
		Clauses []Clause
	}

	// Loop is for, while or do.
	Loop struct {
		node
		Init, Test, Step Node
		Body             []Node
		BodyFirst        bool
	}

	// ForEach is the foreach statement.
	ForEach struct {
		node
		Variable, Items Node
		Body            []Node
	}

	// Try is try, catch and finally. A trap is a Try with no Body.
	Try struct {
		node
		Body, Finally []Node
		Catches       [][]Node
	}

	// Jump is return, exit, throw, break or continue.
	Jump struct {
		node
		Keyword string
		Value   Node
	}

	// Assign is an assignment. Op is "" for a plain one, and "+" for "+=".
	Assign struct {
		node
		Target, Value Node
		Op            string
	}

	// Chain is pipelines joined by && and ||.
	Chain struct {
		node
		First Node
		Rest  []Operation
	}

	// Pipeline has at least one stage.
	Pipeline struct {
		node
		Stages []Stage
	}

	// Stage is a command or an expression, with its redirections.
	Stage struct {
		Body      Node
		Redirects []Redirect
	}

	// Redirect sends a stream to a file.
	Redirect struct {
		Target          Node
		Appends, Output bool // Output is false for errors, warnings and the like
	}

	// Command calls a program, a cmdlet, a function or a script block.
	Command struct {
		node
		Name   Node
		Args   []Node
		Dotted bool // it runs in the caller's scope
	}

	// Verbatim is the arguments after --%, which PowerShell does not read.
	Verbatim struct {
		node
		Line string
	}

	// Parameter is -Name or -Name:Value among a command's arguments.
	Parameter struct {
		node
		Name  string
		Value Node
	}
)

type (
	// Text is a constant string or number.
	Text struct {
		node
		Value string
		Bare  bool // written without quotes
	}

	// Template is a string with variables or subexpressions in it.
	Template struct {
		node
		Parts []Node
		Bare  bool
	}

	// Variable is $Name, or @Name if it is splatted.
	Variable struct {
		node
		Name  string // with its scope or drive
		Splat bool
	}

	// List is values joined by commas.
	List struct {
		node
		Items []Node
		Tight bool // no blank is beside a comma, so a program gets one word
	}

	// Group is (…), $(…) or @(…).
	Group struct {
		node
		Array bool
		Body  []Node
	}

	// Hashtable is @{…}.
	Hashtable struct {
		node
		Entries []Entry
	}

	// Entry is one key of a hashtable.
	Entry struct{ Key, Value Node }

	// Type is [Name], and a cast if it has an operand.
	Type struct {
		node
		Name    string // in lower case, without "system."
		Operand Node
	}

	// Unary is an operator with one operand.
	Unary struct {
		node
		Op      string
		Operand Node
	}

	// Binary applies its operations from left to right, so a long sum is not deep.
	Binary struct {
		node
		First Node
		Rest  []Operation
	}

	// Operation is an operator, in lower case, and its right operand.
	Operation struct {
		Op      string
		Operand Node
	}

	// Member is a property, or a method if it is called.
	Member struct {
		node
		Target, Name Node
		Called       bool
		Args         []Node
	}

	// Index is Target[At].
	Index struct {
		node
		Target, At Node
	}
)
