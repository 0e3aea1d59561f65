package fault

import (
	"context"
	"errors"
)

// Passing reports whether a call to a server may succeed if it is repeated. One
// that is cancelled counts: a server that stops does that, and so does a move to another.
func Passing(err error) bool {
	return errors.Is(err, ErrUnavailable) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
