// Package imports finds what a source file imports. It reads tokens, not a
// syntax tree, so a file that is half written still gives its imports.
package imports

import (
	"path"
	"strings"
)

// maxName is far above any real import. It keeps a crafted file from costing more than its size.
const maxName = 1000

// Import is one module that a file names.
type Import struct {
	Name    string   `json:"name"`              // as written, without quotes, spaces or comments
	Members []string `json:"members,omitempty"` // Python: what follows "from Name import"; some may be modules
	Scope   string   `json:"scope,omitempty"`   // Rust: the inline modules around it, as "a/b"
	Offset  int      `json:"-"`                 // of Name in the source
}

// Language is a syntax for imports.
type Language int

// The languages. JavaScript includes TypeScript.
const (
	Unknown Language = iota
	JavaScript
	Python
	CSharp
	Go
	Java
	Rust
)

// LanguageOf goes by the file's extension.
func LanguageOf(file string) Language {
	switch strings.ToLower(path.Ext(file)) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return JavaScript
	case ".py", ".pyi":
		return Python
	case ".cs":
		return CSharp
	case ".go":
		return Go
	case ".java":
		return Java
	case ".rs":
		return Rust
	}
	return Unknown
}

// Read returns the imports of source in their order.
func (language Language) Read(source string) []Import {
	r := &reader{lexer: newLexer(language, source)}
	switch language {
	case JavaScript:
		r.statements(r.javaScript, "import", "require", "export")
	case Python:
		r.statements(r.python, "import")
	case CSharp:
		r.statements(r.cSharp, "using")
	case Go:
		r.statements(r.golang, "import")
	case Java:
		r.statements(r.java, "import")
	case Rust:
		r.statements(r.rust, "use", "extern")
	}
	return r.found
}

type reader struct {
	lexer
	found   []Import
	modules []inlineModule
}

// statements calls read, which must take at least one token, for as long as a
// keyword lies ahead. In most files that is a few lines.
func (r *reader) statements(read func(), keywords ...string) {
	for _, keyword := range keywords {
		for r.token.kind != end {
			ahead := strings.Index(r.source[r.token.offset:], keyword)
			if ahead < 0 {
				break
			}
			for until := r.token.offset + ahead; r.token.offset <= until; {
				read()
			}
		}
	}
}

func (r *reader) add(found Import) {
	if found.Name != "" && len(found.Name) <= maxName {
		r.found = append(r.found, found)
	}
}

// addString takes a string literal as an import.
func (r *reader) addString() {
	if r.token.kind == literal {
		r.add(Import{Name: r.token.text, Offset: r.token.offset})
		r.next()
	}
}

// dotted reads a name such as a.b.c, or a.b.*.
func (r *reader) dotted() Import {
	offset := r.token.offset
	var name strings.Builder
	for r.token.kind == word || name.Len() > 0 && r.is("*") {
		name.WriteString(r.token.text)
		if r.next(); !r.eat(".") {
			break
		}
		name.WriteByte('.')
	}
	return Import{Name: name.String(), Offset: offset}
}
