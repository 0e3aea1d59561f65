package cloudstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// The codes of CloudStack's ApiErrorCode.
const (
	codeUnauthorized = 401
	codeThrottled    = 429
	codeMalformed    = 430
	codeParameter    = 431
	codeUnsupported  = 432
	codeAccount      = 531
	codeLimit        = 532
	codeCapacity     = 533
	codeUnavailable  = 534
	codeAllocation   = 535
	codeInUse        = 536
	codeConflict     = 537
)

// apiError is a call or a job that failed, in CloudStack's words.
type apiError struct {
	Code    int    `json:"errorcode"`
	Text    string `json:"errortext"`
	command string
	// foreign marks an answer from something else, such as a proxy.
	foreign bool
}

func (e *apiError) Error() string {
	text := fmt.Sprintf("CloudStack's %s failed: %s (error %d)", e.command, e.Text, e.Code)
	switch {
	case e.Code == codeUnauthorized:
		text += "; check the account's api_key and secret_key, and this machine's clock"
	case e.foreign && e.Code < http.StatusInternalServerError && e.Code != codeThrottled:
		text += "; check the account's endpoint, which usually ends in /client/api"
	}
	return text
}

// Unwrap gives the error its kind.
func (e *apiError) Unwrap() error {
	switch e.Code {
	case codeUnauthorized:
		return fault.ErrUnauthenticated
	case codeAccount:
		return fault.ErrForbidden
	case codeMalformed, codeParameter, codeUnsupported:
		return fault.ErrInvalid
	case codeLimit, codeCapacity, codeAllocation, codeInUse, codeConflict:
		return fault.ErrRefused
	case codeThrottled, codeUnavailable, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return fault.ErrUnavailable
	}
	return nil
}

// without hides secrets, as CloudStack quotes a parameter that it dislikes.
func (e *apiError) without(secrets ...string) *apiError {
	for _, secret := range secrets {
		if secret != "" {
			e.Text = strings.ReplaceAll(e.Text, secret, "***")
		}
	}
	return e
}

// refusal returns CloudStack's own verdict, or nil if the call's fate is unknown.
func refusal(err error) *apiError {
	if e, ok := errors.AsType[*apiError](err); ok && !e.foreign {
		return e
	}
	return nil
}

func hasCode(err error, code int) bool {
	e, ok := errors.AsType[*apiError](err)
	return ok && e.Code == code
}

// says tells apart failures that share a code.
func says(err error, words string) bool {
	e := refusal(err)
	return e != nil && strings.Contains(strings.ToLower(e.Text), words)
}

func unanswered(ctx context.Context, command string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.Newf(fault.ErrUnavailable, "CloudStack did not answer %s: %w", command, err)
}
