// Package sol003 serves a VNF manager's instances and occurrences as SOL003's lifecycle
// API: version 1 by its edition 2.6.1, and version 2 by 3.3.1.
package sol003

import (
	"net/http"
	"strings"

	"google.golang.org/protobuf/proto"

	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/seal"
	"github.com/tutti-tosca/tutti/pkg/sol013"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

// task is a resource under an instance that begins an operation.
type task struct {
	path, link string
	operation  nfvv1.Operation
}

func tasks() []task {
	return []task{
		{"instantiate", "instantiate", nfvv1.Operation_OPERATION_INSTANTIATE},
		{"scale", "scale", nfvv1.Operation_OPERATION_SCALE},
		{"scale_to_level", "scaleToLevel", nfvv1.Operation_OPERATION_SCALE_TO_LEVEL},
		{"change_flavour", "changeFlavour", nfvv1.Operation_OPERATION_CHANGE_FLAVOUR},
		{"terminate", "terminate", nfvv1.Operation_OPERATION_TERMINATE},
		{"heal", "heal", nfvv1.Operation_OPERATION_HEAL},
		{"operate", "operate", nfvv1.Operation_OPERATION_OPERATE},
	}
}

type routes struct {
	manager *vnfm.Manager
	key     *seal.Key
}

// Register adds both versions to an API. The key keeps ETags from telling of secrets.
func Register(api *sol013.API, manager *vnfm.Manager, key *seal.Key) {
	s := routes{manager, key}
	for _, base := range []string{"/vnflcm/v1/", "/vnflcm/v2/"} {
		handle := func(method, path string, h sol013.Handler) {
			role := accessv1.Role_ROLE_OPERATOR
			if method == http.MethodGet {
				role = accessv1.Role_ROLE_VIEWER
			}
			api.Handle(method+" "+base+path, role, h)
		}
		handle(http.MethodPost, "vnf_instances", s.create)
		handle(http.MethodGet, "vnf_instances", s.listInstances)
		handle(http.MethodGet, "vnf_instances/{id}", s.showInstance)
		handle(http.MethodPatch, "vnf_instances/{id}", s.begin(nfvv1.Operation_OPERATION_MODIFY_INFO))
		handle(http.MethodDelete, "vnf_instances/{id}", s.delete)
		for _, t := range tasks() {
			handle(http.MethodPost, "vnf_instances/{id}/"+t.path, s.begin(t.operation))
		}
		handle(http.MethodGet, "vnf_lcm_op_occs", s.listOccurrences)
		handle(http.MethodGet, "vnf_lcm_op_occs/{id}", s.showOccurrence)
		handle(http.MethodPost, "vnf_lcm_op_occs/{id}/retry", resume(manager.Retry))
		handle(http.MethodPost, "vnf_lcm_op_occs/{id}/rollback", resume(manager.Rollback))
		handle(http.MethodPost, "vnf_lcm_op_occs/{id}/fail", s.fail)
		handle(http.MethodPost, "vnf_lcm_op_occs/{id}/cancel", s.cancel)

		noSnapshots := unsupported("snapshots are not supported")
		handle(http.MethodPost, "vnf_instances/{id}/change_ext_conn", unsupported("change_ext_conn is not supported: terminate the VNF, and instantiate it on the new links"))
		handle(http.MethodPost, "vnf_instances/{id}/change_vnfpkg", unsupported("change_vnfpkg is not supported: create an instance of the other package"))
		handle(http.MethodPost, "vnf_instances/{id}/create_snapshot", noSnapshots)
		handle(http.MethodPost, "vnf_instances/{id}/revert_to_snapshot", noSnapshots)
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete} {
			handle(method, "vnf_snapshots", noSnapshots)
			handle(method, "vnf_snapshots/", noSnapshots)
		}
	}
}

// unsupported answers 404, which is SOL003's status for a task that a VNF does not support.
func unsupported(detail string) sol013.Handler {
	return func(http.ResponseWriter, *http.Request, sol013.Call) error {
		return sol013.Problem(http.StatusNotFound, "%s", detail)
	}
}

func (s routes) create(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	body, err := sol013.ReadJSON(r)
	if err != nil {
		return err
	}
	instance, err := s.manager.Create(r.Context(), call.Project, body)
	if err != nil {
		return err
	}
	w.Header().Set("Location", baseOf(call).Instance(instance.GetId()))
	return s.writeInstance(w, http.StatusCreated, call, instance)
}

func (s routes) showInstance(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	instance, err := s.manager.Instance(r.Context(), call.Project, r.PathValue("id"))
	if err != nil {
		return err
	}
	return s.writeInstance(w, http.StatusOK, call, instance)
}

func (s routes) writeInstance(w http.ResponseWriter, status int, call sol013.Call, instance *nfvv1.Instance) error {
	tag, err := s.etag(instance)
	if err != nil {
		return err
	}
	w.Header().Set("ETag", tag)
	return sol013.WriteJSON(w, status, instanceBody(instance, call))
}

func (s routes) etag(instance *nfvv1.Instance) (string, error) {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(instance)
	return `"` + s.key.Name(string(data)) + `"`, err
}

// ifMatch is checked by the manager, in the same write as the change.
func (s routes) ifMatch(r *http.Request) vnfm.Condition {
	wanted := strings.Join(r.Header.Values("If-Match"), ",")
	return func(instance *nfvv1.Instance) error {
		if wanted == "" || wanted == "*" {
			return nil
		}
		tag, err := s.etag(instance)
		for one := range strings.SplitSeq(wanted, ",") {
			if err != nil || strings.TrimSpace(one) == tag {
				return err
			}
		}
		return sol013.Problem(http.StatusPreconditionFailed, "the VNF instance has changed since it had that ETag: read it again")
	}
}

func (s routes) listInstances(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	instances, err := s.manager.Instances(r.Context(), call.Project)
	if err != nil {
		return err
	}
	return instanceListing().Write(w, r, call, each(instances, func(i *nfvv1.Instance) object { return instanceBody(i, call) }))
}

func (s routes) delete(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	return answer(w, http.StatusNoContent, s.manager.Delete(r.Context(), call.Project, r.PathValue("id"), s.ifMatch(r)))
}

func (s routes) begin(operation nfvv1.Operation) sol013.Handler {
	return func(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
		body, err := sol013.ReadJSON(r)
		if err != nil {
			return err
		}
		o, err := s.manager.Begin(r.Context(), call.Project, r.PathValue("id"), operation, call.Major, body, s.ifMatch(r))
		if err == nil {
			w.Header().Set("Location", baseOf(call).Occurrence(o.GetId()))
		}
		return answer(w, http.StatusAccepted, err)
	}
}

// answer gives a status and no body, unless there is an error.
func answer(w http.ResponseWriter, status int, err error) error {
	if err == nil {
		w.WriteHeader(status)
	}
	return err
}
