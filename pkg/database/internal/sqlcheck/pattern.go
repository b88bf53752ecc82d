package sqlcheck

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
)

// compile returns the regular expression for a pattern after some operator.
func compile(operator, pattern, escape string) (*regexp.Regexp, error) {
	operator, anyCase := strings.CutSuffix(operator, "*")
	flags := "(?s)"
	if anyCase {
		flags = "(?is)"
	}
	switch operator {
	case "~":
		if strings.Contains(pattern, `\b`) { // which is a backspace in PostgreSQL
			return nil, errors.New(`it has \b`)
		}
		return regexp.Compile(flags + pattern)
	case "glob":
		return regexp.Compile(flags + "^" + fromGlob(pattern) + "$")
	}
	return regexp.Compile(flags + "^" + fromLike(pattern, escape, operator == "like") + "$")
}

// fromLike takes a pattern with % and _. SQLite ignores the case of ASCII letters.
func fromLike(pattern, escape string, sqlite bool) string {
	var b strings.Builder
	escaped := false
	for _, r := range pattern {
		switch {
		case !escaped && string(r) == escape:
			escaped = true
			continue
		case !escaped && r == '%':
			b.WriteString(".*")
		case !escaped && r == '_':
			b.WriteString(".")
		case sqlite && r < unicode.MaxASCII && unicode.IsLetter(r):
			b.WriteString("[" + string(unicode.ToLower(r)) + string(unicode.ToUpper(r)) + "]")
		default:
			b.WriteString(regexp.QuoteMeta(string(r)))
		}
		escaped = false
	}
	return b.String()
}

// fromGlob takes a pattern with *, ? and sets in brackets.
func fromGlob(pattern string) string {
	var b strings.Builder
	first := -1 // where the members of the open set begin
	for i, r := range pattern {
		switch inSet := first >= 0; {
		case !inSet && r == '*':
			b.WriteString(".*")
		case !inSet && r == '?':
			b.WriteString(".")
		case !inSet && r == '[', i == first && r == '^' && pattern[i-1] == '[':
			b.WriteRune(r)
			first = i + 1
		case inSet && r == ']' && i > first:
			b.WriteRune(r)
			first = -1
		default:
			b.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return b.String()
}
