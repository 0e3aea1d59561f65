package console

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

var errStranger = fault.Newf(fault.ErrUnauthenticated, "this browser has not been admitted")

// visit is one request. Once it has been admitted, its Context carries the token.
type visit struct {
	*http.Request
	clients
	// Key is the one in the path, if that has admitted the visit.
	Key string
	// SignedIn means that the key is a session's.
	SignedIn bool
	Caller   *accessv1.Token
	Project  string
	// Name is set if the path names a deployment.
	Name *modelv1.DeploymentName

	knownStatus *modelv1.Status
}

// handle serves a path under the key.
func (c *console) handle(method, path string, serve func(http.ResponseWriter, *visit) error) {
	c.mux.Handle(method+" "+keyed+"{key}/"+path, c.admitting(serve))
}

// admitting serves those who are admitted, and shows an error as a page.
func (c *console) admitting(serve func(http.ResponseWriter, *visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{Request: r, clients: c.clients}
		err := c.config.Admission.admit(v)
		if err == nil {
			err = v.identify(c.config.Project)
		}
		if err == nil {
			err = serve(w, v)
		}
		switch {
		case errors.Is(err, fault.ErrUnauthenticated):
			c.config.Admission.refuse(w, v, err)
		case err != nil:
			showError(w, v, err)
		}
	}
}

// identify learns who calls, and what about.
func (v *visit) identify(usualProject string) error {
	response, err := v.Access.Identify(v.Context(), &accessv1.IdentifyRequest{})
	if err != nil {
		return err
	}
	v.Caller = response.GetToken()
	v.Project = cmp.Or(v.URL.Query().Get("project"), usualProject, v.Caller.GetProject(), address.DefaultProject)
	if name := v.PathValue("name"); name != "" {
		v.Name = &modelv1.DeploymentName{Project: v.Project, Name: name}
	}
	return nil
}

// CanAct decides what is offered. It is the API that refuses.
func (v *visit) CanAct() bool { return v.Caller.GetRole() >= accessv1.Role_ROLE_OPERATOR }

// describe keeps the status, so that a page and its header are of one moment.
func (v *visit) describe(request *orchestratorv1.DescribeRequest) (*orchestratorv1.DescribeResponse, error) {
	described, err := v.Orchestrator.Describe(v.Context(), request)
	v.knownStatus = described.GetStatus()
	return described, err
}

// status asks at most once in a visit.
func (v *visit) status() (*modelv1.Status, error) {
	if v.knownStatus != nil {
		return v.knownStatus, nil
	}
	response, err := v.Orchestrator.Status(v.Context(), &orchestratorv1.StatusRequest{Name: v.Name})
	v.knownStatus = response.GetStatus()
	return v.knownStatus, err
}
