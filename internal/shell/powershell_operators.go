package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

const (
	psComparisons text.Words = "-eq -ne -gt -ge -lt -le -like -notlike -match -notmatch -in -notin -contains -notcontains"

	// appending is "+" after an array, which a list of one value cannot tell from a string.
	appending = "+[]"
	// psFailure is an exit code of which only one thing is known: it is not 0.
	psFailure = unknown + "!0"

	maxPattern = 1024
	maxRange   = 20
)

func psBool(t truth) []string {
	return []string{[...]string{no: "False", maybe: unknown, yes: "True"}[t]}
}

func psTruth(values []string) truth {
	switch value := asText(values); {
	case value == psFailure:
		return yes
	case !Known(value):
		return maybe
	case len(values) > 1:
		return yes
	default:
		return truthOf(value != "" && value != "False" && value != "0")
	}
}

// caseless drops the "c" or "i" of an operator such as -ceq.
func caseless(op string) string {
	if len(op) > 2 && strings.IndexAny(op[1:], "ci") == 0 {
		if plain := "-" + op[2:]; psComparisons.Has(plain) || plain == "-replace" || plain == "-split" {
			return plain
		}
	}
	return op
}

func (x *psEvaluator) operate(left []string, op string, right []string) []string {
	a, b := asText(left), asText(right)
	if !x.spend(len(a) + len(b) + len(left)) {
		return nil
	}
	m, errLeft := strconv.Atoi(a)
	n, errRight := strconv.Atoi(b)
	numbers := errLeft == nil && errRight == nil
	switch op = caseless(op); {
	case psComparisons.Has(op):
		return compareValues(left, op, right)
	case op == "-and":
		return psBool(psTruth(left).and(psTruth(right)))
	case op == "-or":
		return psBool(psTruth(left).or(psTruth(right)))
	case op == "??" && len(left) == 0:
		return right
	case op == "??", op == "-as":
		return left
	case op == "+" && numbers:
		return []string{strconv.Itoa(m + n)}
	case op == appending, op == "+" && len(left) != 1:
		return slices.Concat(left, right)
	case op == "+":
		return []string{a + b}
	case op == ".." && numbers && m >= 0 && m <= n && n-m < maxRange:
		var values []string
		for i := range n - m + 1 {
			values = append(values, strconv.Itoa(m+i))
		}
		return values
	case op == "-join" && x.spend(len(left)*len(b)):
		return []string{strings.Join(left, b)}
	case op == "-f" && x.spend(strings.Count(a, "{")*len(b)):
		return []string{psFormat(a, right)}
	case op == "-split" || op == "-replace":
		return x.byPattern(left, op, right)
	}
	return []string{blur(a, b)}
}

func (x *psEvaluator) byPattern(values []string, op string, operands []string) []string {
	operands = append(slices.Clip(operands), "", "")
	re := psRegexp(operands[0])
	var results []string
	for _, value := range values {
		switch {
		case re == nil || !Known(value) || !x.spend(len(value)*(len(operands[1])+len(operands[0]))):
			results = append(results, blur(value))
		case op == "-split":
			results = append(results, re.Split(value, -1)...)
		default:
			results = append(results, re.ReplaceAllString(value, operands[1]))
		}
	}
	return results
}

// psRegexp returns nil for a pattern that it cannot read.
func psRegexp(expr string) *regexp.Regexp {
	if len(expr) > maxPattern || !Known(expr) {
		return nil
	}
	re, _ := regexp.Compile("(?i)" + expr)
	return re
}

func psFormat(format string, args []string) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(format, "{")
		if b.WriteString(strings.ReplaceAll(before, "}}", "}")); !found {
			return b.String()
		}
		if rest, doubled := strings.CutPrefix(after, "{"); doubled {
			b.WriteByte('{')
			format = rest
			continue
		}
		var field string
		field, format, _ = strings.Cut(after, "}")
		if i := number(field, len(args)); i < len(args) {
			b.WriteString(args[i])
		} else {
			b.WriteString(unknown)
		}
	}
}

// compareValues filters a list, and answers for one value.
func compareValues(left []string, op string, right []string) []string {
	switch op {
	case "-notin", "-notcontains":
		return psBool(psTruth(compareValues(left, "-"+op[len("-not"):], right)).not())
	case "-in":
		return compareValues(right, "-contains", left)
	case "-contains":
		found, wanted := no, asText(right)
		for _, value := range left {
			found = found.or(psCompare(value, "-eq", wanted))
		}
		return psBool(found)
	}
	other := asText(right)
	if len(left) > 1 {
		return slices.DeleteFunc(slices.Clone(left), func(value string) bool { return psCompare(value, op, other) == no })
	}
	return psBool(psCompare(asText(left), op, other))
}

func psCompare(a, op, b string) truth {
	if a == psFailure && b == "0" {
		a = "1"
	}
	if !Known(a) || !Known(b) {
		return maybe
	}
	switch op {
	case "-ne":
		return psCompare(a, "-eq", b).not()
	case "-notlike", "-notmatch":
		return psCompare(a, "-"+op[len("-not"):], b).not()
	case "-eq":
		return truthOf(strings.EqualFold(a, b))
	case "-like":
		return matches(strings.ToLower(slashed(b)), strings.ToLower(slashed(a)))
	case "-match":
		if re := psRegexp(b); re != nil { // Our paths have forward slashes where the script expects either.
			return truthOf(re.MatchString(a) || re.MatchString(strings.ReplaceAll(a, "/", `\`)))
		}
		return maybe
	}
	m, leftIsNumber := psNumber(a)
	n, rightIsNumber := psNumber(b)
	if !leftIsNumber || !rightIsNumber {
		return maybe
	}
	order := cmp.Compare(m, n)
	return truthOf(order == 0 && op[2] == 'e' || order > 0 && op[1] == 'g' || order < 0 && op[1] == 'l')
}

func psNumber(s string) (float64, bool) {
	s, scale := strings.ToLower(s), 1.0
	for i, unit := range []string{"kb", "mb", "gb", "tb"} {
		if digits, ok := strings.CutSuffix(s, unit); ok {
			s, scale = digits, float64(int64(1)<<(10*(i+1)))
		}
	}
	n, err := strconv.ParseFloat(s, 64)
	return n * scale, err == nil
}
