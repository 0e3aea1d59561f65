package azure

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

var (
	// errBusy is a conflict with another operation, which passes.
	errBusy = errors.New("busy")
	// errAbsent is a missing resource, as against a missing group or subscription.
	errAbsent = errors.New("absent")
)

// explain turns an error of the SDK, which is a page long, into Azure's own words and a kind.
func explain(err error) error {
	if refusal, ok := errors.AsType[*azidentity.AuthenticationFailedError](err); ok {
		var body struct {
			Description string `json:"error_description"`
		}
		if !decode(refusal.RawResponse, &body) || body.Description == "" {
			return fault.Newf(fault.ErrUnavailable, "cannot sign in to Azure: %w", err)
		}
		reason, _, _ := strings.Cut(body.Description, "\n")
		kind := fault.ErrUnauthenticated
		if passing(refusal.RawResponse.StatusCode) {
			kind = fault.ErrUnavailable
		}
		return fault.Newf(kind, "Azure refused the account's credentials: %s", strings.TrimSpace(reason))
	}
	if failure, ok := errors.AsType[*azcore.ResponseError](err); ok {
		var body struct{ Error complaint }
		if !decode(failure.RawResponse, &body) || body.Error.Message == "" {
			body.Error.Message = "the request failed, with no reason given"
		}
		said := body.Error.String()
		return fault.Newf(kindOf(failure.StatusCode, failure.ErrorCode, said), "Azure: %s (%s)", said, cmp.Or(failure.ErrorCode, strconv.Itoa(failure.StatusCode)))
	}
	if _, ok := errors.AsType[*url.Error](err); ok {
		return fault.Newf(fault.ErrUnavailable, "cannot reach Azure: %w", err)
	}
	return err
}

type complaint struct {
	Message string
	Details []complaint
}

func (c complaint) String() string {
	parts := []string{c.Message}
	for _, detail := range c.Details {
		parts = append(parts, detail.String())
	}
	return strings.Join(parts, " ")
}

func decode(response *http.Response, into any) bool {
	if response == nil {
		return false
	}
	body, err := runtime.Payload(response)
	return err == nil && json.Unmarshal(body, into) == nil
}

func passing(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// kindOf goes by the code first, as an operation that fails late is reported with the status 200.
func kindOf(status int, code, message string) error {
	switch code {
	case "PreconditionFailed", "AnotherOperationInProgress", "RetryableError", "ReferencedResourceNotProvisioned",
		"CanceledAndSupersededDueToAnotherOperation", "OperationPreempted", "NicReservedForAnotherVm":
		return errBusy
	case "ResourceNotFound", "NotFound":
		return errors.Join(errAbsent, fault.ErrNotFound)
	}
	switch {
	case status == http.StatusPreconditionFailed:
		return errBusy
	case status == http.StatusUnauthorized:
		return fault.ErrUnauthenticated
	case status == http.StatusForbidden:
		return fault.ErrForbidden
	case passing(status):
		return fault.ErrUnavailable
	case strings.Contains(strings.ToLower(code+message), "quota"), strings.HasSuffix(code, "LimitReached"), strings.Contains(code, "InUse"):
		return fault.ErrRefused
	case status == http.StatusBadRequest, status == http.StatusNotFound:
		return fault.ErrInvalid
	}
	return fault.ErrRefused
}
