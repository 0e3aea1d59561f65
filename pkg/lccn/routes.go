package lccn

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/tutti-tosca/tutti/pkg/fault"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/sol003"
	"github.com/tutti-tosca/tutti/pkg/sol013"
)

// Register serves the subscriptions under both versions of the API.
func (h *Hub) Register(api *sol013.API) {
	for _, path := range []string{"/vnflcm/v1/subscriptions", "/vnflcm/v2/subscriptions"} {
		api.Handle("POST "+path, accessv1.Role_ROLE_OPERATOR, h.create)
		api.Handle("GET "+path, accessv1.Role_ROLE_VIEWER, h.list)
		api.Handle("GET "+path+"/{id}", accessv1.Role_ROLE_VIEWER, h.read)
		api.Handle("DELETE "+path+"/{id}", accessv1.Role_ROLE_OPERATOR, h.delete)
	}
}

func (h *Hub) create(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	body, err := sol013.ReadJSON(r)
	if err != nil {
		return err
	}
	s, err := readRequest(body, call.Major)
	if err != nil {
		return err
	}
	s.Project, s.Root = call.Project, call.Root
	s, err = h.subscribe(r.Context(), s)
	duplicate := errors.Is(err, fault.ErrExists)
	if err != nil && !duplicate {
		return err
	}
	w.Header().Set("Location", selfOf(s, call))
	if duplicate {
		w.WriteHeader(http.StatusSeeOther)
		return nil
	}
	return write(w, http.StatusCreated, s, call)
}

func (h *Hub) list(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	subscriptions, err := h.subscriptions.List(r.Context(), call.Project)
	if err != nil {
		return err
	}
	items := make([]map[string]any, len(subscriptions))
	for i, s := range subscriptions {
		if items[i], err = represent(s, call); err != nil {
			return err
		}
	}
	return sol013.Listing{Others: []string{"id", "filter", "callbackUri", "verbosity", "_links"}}.Write(w, r, call, items)
}

func (h *Hub) read(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	s, err := h.subscription(r.Context(), call.Project, r.PathValue("id"))
	if err != nil {
		return err
	}
	return write(w, http.StatusOK, s, call)
}

func (h *Hub) delete(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	if err := h.unsubscribe(r.Context(), call.Project, r.PathValue("id")); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func write(w http.ResponseWriter, status int, s *nfvv1.Subscription, call sol013.Call) error {
	body, err := represent(s, call)
	if err != nil {
		return err
	}
	return sol013.WriteJSON(w, status, body)
}

// represent returns an LccnSubscription, which never holds credentials.
func represent(s *nfvv1.Subscription, call sol013.Call) (map[string]any, error) {
	body := map[string]any{
		"id":          s.GetId(),
		"callbackUri": s.GetCallback(),
		"verbosity":   s.GetVerbosity(),
		"_links":      map[string]any{"self": sol013.Link(selfOf(s, call))},
	}
	if len(s.GetFilter()) == 0 {
		return body, nil
	}
	var wanted map[string]any
	err := json.Unmarshal(s.GetFilter(), &wanted)
	body["filter"] = wanted
	return body, err
}

func selfOf(s *nfvv1.Subscription, call sol013.Call) string {
	return sol003.BaseOf(call.Root, call.Major).Subscription(s.GetId())
}
