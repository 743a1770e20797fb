package markdown

import (
	"slices"

	"github.com/yuin/goldmark/v2/ast"
)

// Prose returns a test for whether an offset lies in running text, and so not in code or HTML. None does if [NestsTooDeep].
func Prose(source string) func(offset int) bool {
	isProse := make([]bool, len(source))
	if !NestsTooDeep(source) {
		_ = ast.Walk(commonMark().Parse([]byte(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) { // It returns no error.
			if run, ok := n.(*ast.Text); ok && entering && !run.Value.IsOwned() {
				index := run.Value.Index()
				copy(isProse[index.Start:], slices.Repeat([]bool{true}, index.Stop-index.Start))
			}
			return ast.WalkContinue, nil
		})
	}
	return func(offset int) bool { return isProse[offset] }
}
