package sol003

import (
	"context"
	"net/http"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/sol013"
)

func (s routes) listOccurrences(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	all, err := s.manager.Occurrences(r.Context(), call.Project)
	if err != nil {
		return err
	}
	return occurrenceListing().Write(w, r, call, each(all, func(o *nfvv1.Occurrence) object { return occurrenceBody(o, call) }))
}

func (s routes) showOccurrence(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	o, err := s.manager.Occurrence(r.Context(), call.Project, r.PathValue("id"))
	if err != nil {
		return err
	}
	return sol013.WriteJSON(w, http.StatusOK, occurrenceBody(o, call))
}

func resume(how func(ctx context.Context, project, id string) error) sol013.Handler {
	return func(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
		return answer(w, http.StatusAccepted, how(r.Context(), call.Project, r.PathValue("id")))
	}
}

func (s routes) fail(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	o, err := s.manager.Fail(r.Context(), call.Project, r.PathValue("id"))
	if err != nil {
		return err
	}
	return sol013.WriteJSON(w, http.StatusOK, occurrenceBody(o, call))
}

func (s routes) cancel(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	body, err := sol013.ReadJSON(r)
	if err != nil {
		return err
	}
	mode := body.GetFields()["cancelMode"].GetStringValue()
	return answer(w, http.StatusAccepted, s.manager.Cancel(r.Context(), call.Project, r.PathValue("id"), mode))
}
