package console

import (
	"errors"
	"net/http"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// problem is an error as a page shows it.
type problem struct{ Title, Detail, Advice string }

func showError(w http.ResponseWriter, v *visit, err error) {
	status, title, advice := http.StatusInternalServerError, "Something went wrong", "The server's log may say more."
	switch {
	case errors.Is(err, fault.ErrNotFound):
		status, title, advice = http.StatusNotFound, "Not found", "It may have been undeployed, or be in another project."
	case errors.Is(err, fault.ErrForbidden):
		status, title, advice = http.StatusForbidden, "Not allowed", "Sign in with a token that may do this."
	case errors.Is(err, fault.ErrInvalid):
		status, title, advice = http.StatusBadRequest, "That cannot be done", ""
	case errors.Is(err, fault.ErrRefused):
		status, title, advice = http.StatusConflict, "That cannot be done now", ""
	case errors.Is(err, fault.ErrUnavailable):
		status, title, advice = http.StatusServiceUnavailable, "The orchestrator is out of reach", "Reload the page in a moment."
	}
	render(w, status, frame{Visit: v, Page: "problem", Content: problem{title, err.Error(), advice}})
}

func noSuchPage(_ http.ResponseWriter, v *visit) error {
	return fault.Newf(fault.ErrNotFound, "the console has no page %q", v.Place())
}
