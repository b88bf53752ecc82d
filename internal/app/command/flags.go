package command

import (
	"fmt"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
)

// flagNames lists the flags that are not their option's field in lower case, with hyphens.
var flagNames = map[string]string{
	"Served":    "exec",
	"Cluster":   "nats",
	"Rules":     "rule",
	"NoRules":   "no-rule",
	"Subjects":  "subject",
	"Types":     "type",
	"Blanks":    "blank",
	"NotBlanks": "not-blank",
}

// asFlag spells an option as it is typed on a command line.
func asFlag(o advice.Option) string {
	name, listed := flagNames[o.Field]
	if !listed {
		name = o.Words("-")
	}
	switch {
	case o.Key != nil:
		return "--" + name + " " + strconv.Quote(*o.Key+"="+o.Value)
	case o.Value == "" || o.Value == "true":
		return "--" + name
	case o.Value == "false":
		return "--no-" + name
	}
	return "--" + name + " " + o.Value
}

// Sprintf formats one printable line, in which the options that args name are flags.
func Sprintf(format string, args ...any) string {
	return wording.Printable(fmt.Sprintf(format, advice.Respell(asFlag, args)...))
}
