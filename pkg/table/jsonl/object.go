package jsonl

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/jsonlite"
)

// eachMember visits the members of a valid object, in order. A value is its JSON text, or only
// the opening bracket of an array or an object.
func eachMember(object string, visit func(key, value string) error) error {
	tokens := jsonlite.Tokenize(object)
	next := func() string {
		token, _ := tokens.Next()
		return token
	}
	next() // the opening brace
	for key := next(); strings.HasPrefix(key, `"`); key = next() {
		next() // the colon
		value := next()
		if err := visit(unquote(key), value); err != nil {
			return err
		}
		// Pass over what the value holds, and then the comma or the closing brace.
		for depth := nesting(value); depth > 0; {
			depth += nesting(next())
		}
		next()
	}
	return nil
}

func nesting(token string) int {
	switch token {
	case "[", "{":
		return 1
	case "]", "}", "":
		return -1
	}
	return 0
}

// unquote returns the text of a valid string.
func unquote(quoted string) string {
	if !strings.Contains(quoted, `\`) && utf8.ValidString(quoted) {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(quoted), &text) // it is valid
	return text
}
