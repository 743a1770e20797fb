package shell

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gustlock/gustlock/internal/shell/shallow"
)

const maxSyntaxErrors = 20

// parse returns every statement that can be made out. bash runs a script up to
// a syntax error; what follows one is read too, in case only our parser objects.
func parse(source string) ([]*syntax.Stmt, error) {
	var all []*syntax.Stmt
	for range maxSyntaxErrors {
		stmts, err := parseToError(source)
		if err == nil || errors.Is(err, errTooDeep) {
			return append(all, stmts...), err
		}
		if delimiter, ok := openHeredoc(err); ok {
			source = strings.TrimSuffix(source, "\n") + "\n" + delimiter // bash lets the end of the script close it.
			continue
		}
		all = append(all, stmts...)
		_, source, _ = strings.Cut(source[min(errorOffset(err), len(source)):], "\n")
	}
	return all, nil
}

func parseToError(source string) (stmts []*syntax.Stmt, failure error) {
	// The sequence may yield again after an error, so leaving the loop would panic.
	for stmt, err := range syntax.NewParser().StmtsSeq(shallow.Reader{Reader: strings.NewReader(source), Err: errTooDeep}) {
		if failure = cmp.Or(failure, err); failure == nil {
			stmts = append(stmts, stmt)
		}
	}
	return stmts, failure
}

func openHeredoc(err error) (delimiter string, ok bool) {
	parseErr, _ := errors.AsType[syntax.ParseError](err)
	quoted, ok := strings.CutPrefix(parseErr.Text, "unclosed here-document ")
	delimiter, err = strconv.Unquote(quoted)
	return delimiter, ok && err == nil
}

func errorOffset(err error) int {
	if langErr, ok := errors.AsType[syntax.LangError](err); ok {
		return int(langErr.Pos.Offset())
	}
	parseErr, _ := errors.AsType[syntax.ParseError](err)
	return int(parseErr.Pos.Offset())
}
