// Package fault classifies errors so that errors.Is works across the wire.
package fault

import (
	"errors"
	"fmt"
)

// The kinds of error that callers act on.
var (
	ErrInvalid  = errors.New("invalid request")
	ErrNotFound = errors.New("not found")
	ErrExists   = errors.New("already exists")
	// ErrRefused is a request that does not suit the current state.
	ErrRefused = errors.New("refused")
	// ErrUnauthenticated is a caller who has not shown who they are.
	ErrUnauthenticated = errors.New("not authenticated")
	// ErrForbidden is a request that its caller has no right to make.
	ErrForbidden = errors.New("forbidden")
	// ErrUnavailable is a failure that may pass, so the request can be repeated.
	ErrUnavailable = errors.New("unavailable")
)

// Newf returns an error of the given kind whose text is the message alone.
func Newf(kind error, format string, args ...any) error {
	return &classified{kind: kind, cause: fmt.Errorf(format, args...)}
}

type classified struct{ kind, cause error }

func (e *classified) Error() string   { return e.cause.Error() }
func (e *classified) Unwrap() []error { return []error{e.kind, e.cause} }

// IgnoreNotFound returns any error but one of the kind ErrNotFound.
func IgnoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}
