package gate

import "strings"

// bounds says at which ends a range of versions is closed.
type bounds struct{ floor, ceiling bool }

// noRange is for a path, an address or an option, of which the rule says nothing.
var noRange = bounds{true, true}

func packageName(requirement string) string {
	if end := strings.IndexAny(requirement, " \t[(<>=!~;@"); end >= 0 {
		return requirement[:end]
	}
	return requirement
}

// pythonBounds reads a requirement such as "httpx[http2]>=0.28,<1; python_version<'4'".
func pythonBounds(requirement string) bounds {
	requirement, _, _ = strings.Cut(strings.TrimSpace(requirement), ";")
	if requirement == "" || strings.ContainsAny(requirement[:1], "-.") || strings.ContainsAny(requirement, `@/\`) || strings.HasSuffix(requirement, ".whl") {
		return noRange
	}
	versions := requirement[len(packageName(requirement)):]
	if _, rest, hasExtras := strings.Cut(versions, "]"); hasExtras {
		versions = rest
	}
	return rangeBounds(versions)
}

func npmBounds(versions string) bounds {
	if alias, ok := strings.CutPrefix(versions, "npm:"); ok {
		_, versions, _ = strings.Cut(strings.TrimPrefix(alias, "@"), "@")
	}
	if strings.ContainsAny(versions, ":/") {
		return noRange
	}
	return rangeBounds(versions)
}

// rangeBounds reads the operators of PyPI, Poetry and npm, which do not clash.
func rangeBounds(versions string) bounds {
	all := bounds{true, true}
	for alternative := range strings.SplitSeq(versions, "||") {
		var b bounds
		operator := ""
		for term := range strings.FieldsFuncSeq(alternative, func(r rune) bool { return strings.ContainsRune(" \t,()", r) }) {
			version := strings.TrimLeft(term, "<>=!~^")
			if operator += term[:len(term)-len(version)]; version == "" {
				continue
			}
			if digit := strings.TrimPrefix(version, "v"); digit != "" && '0' <= digit[0] && digit[0] <= '9' && operator != "!=" {
				b.floor = b.floor || !strings.HasPrefix(operator, "<")
				b.ceiling = b.ceiling || !strings.HasPrefix(operator, ">")
			}
			operator = ""
		}
		all = bounds{all.floor && b.floor, all.ceiling && b.ceiling}
	}
	return all
}
