// Package lazy puts off work until it is needed, so that a program starts quickly.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles an expression on its first call. It panics there if the expression is wrong.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
