package sol013

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/store"
)

type problem struct {
	status int
	detail string
}

// Problem returns an error that is answered with the given status.
func Problem(status int, format string, args ...any) error {
	return &problem{status, fmt.Errorf(format, args...).Error()}
}

func (p *problem) Error() string { return p.detail }

// Unwrap gives the kind that the audit record notes.
func (p *problem) Unwrap() error {
	switch p.status {
	case http.StatusForbidden:
		return fault.ErrForbidden
	case http.StatusNotFound:
		return fault.ErrNotFound
	case http.StatusConflict, http.StatusPreconditionFailed:
		return fault.ErrRefused
	}
	if p.status < http.StatusInternalServerError {
		return fault.ErrInvalid
	}
	return fault.ErrUnavailable
}

func statusOf(err error) int {
	if p, ok := errors.AsType[*problem](err); ok {
		return p.status
	}
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, fault.ErrUnauthenticated):
		return http.StatusUnauthorized
	case errors.Is(err, fault.ErrForbidden):
		return http.StatusForbidden
	case errors.Is(err, fault.ErrInvalid):
		return http.StatusUnprocessableEntity
	case errors.Is(err, fault.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, fault.ErrRefused), errors.Is(err, fault.ErrExists):
		return http.StatusConflict
	case errors.Is(err, fault.ErrUnavailable), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled),
		errors.As(err, &store.FullError{}):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// Details returns the ProblemDetails of clause 6.3.
func Details(status int, detail string) map[string]any {
	return map[string]any{"status": status, "title": http.StatusText(status), "detail": detail}
}

// WriteProblem answers with the ProblemDetails of an error.
func WriteProblem(w http.ResponseWriter, r *http.Request, err error) {
	setCommonHeaders(w, r)
	status, detail := statusOf(err), err.Error()
	switch status {
	case http.StatusUnauthorized:
		// Never Basic, which would have a browser ask for a token and keep it.
		challenge := `Bearer realm="tutti"`
		if r.Header.Get("Authorization") != "" || r.Header.Get("X-Auth-Token") != "" {
			challenge += `, error="invalid_token"`
		}
		w.Header().Set("WWW-Authenticate", challenge)
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	case http.StatusInternalServerError:
		if !errors.As(err, new(*problem)) {
			detail = "the server has failed; its log says why"
		}
	}
	// There is nobody left to tell of a failure.
	_ = write(w, status, "application/problem+json", Details(status, detail))
}
