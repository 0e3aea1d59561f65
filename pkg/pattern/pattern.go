// Package pattern keeps regular expressions out of a command's start-up.
package pattern

import (
	"regexp"
	"sync"
)

// Lazy compiles a constant expression when it is first used.
func Lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
