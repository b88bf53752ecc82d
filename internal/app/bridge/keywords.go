package bridge

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/advice"
)

// renamed lists the options that are not their field in lower case, with underscores.
var renamed = map[string]string{"Served": "ebb.from_function", "Cluster": "nats="}

// lists are the keywords that take a list, where advice names one element.
var lists = map[string]bool{
	"Drop": true, "Blanks": true, "NotBlanks": true, "Rules": true, "NoRules": true, "Subjects": true, "Public": true, "Keys": true, "OrderBy": true,
}

// asKeyword spells an option as it is typed in a call from Python.
func asKeyword(o advice.Option) string {
	if name, ok := renamed[o.Field]; ok {
		return name
	}
	name := o.Words("_") + "="
	key, value, isPair := strings.Cut(o.Value, "=")
	switch {
	case o.Key != nil:
		return fmt.Sprintf("%s{%q: %s}", name, *o.Key, literal(o.Value))
	case o.Value == "":
		return name
	case o.Field == "Given" && isPair:
		return fmt.Sprintf("%s{%q: %s}", name, key, value)
	case lists[o.Field]:
		return name + "[" + literal(o.Value) + "]"
	}
	return name + literal(o.Value)
}

func literal(value string) string {
	_, err := strconv.ParseFloat(value, 64)
	switch {
	case value == "true":
		return "True"
	case value == "false":
		return "False"
	case err == nil, strings.HasPrefix(value, `"`):
		return value
	}
	return strconv.Quote(value)
}

// spell returns the text of an error or a note, with its options as keywords.
func spell(text any) string { return fmt.Sprint(advice.Respell(asKeyword, []any{text})...) }

// kindOf tells the caller which exception to raise.
func kindOf(err error) string {
	switch {
	case errors.Is(err, ebb.ErrOptions):
		return "options"
	case errors.Is(err, fs.ErrNotExist):
		return "missing"
	}
	return ""
}
