package console

import (
	"crypto/rand"
	"net/http"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// action serves a form of a deployment's header, and then leads back to the tab that it was on.
func (c *console) action(name string, act func(*visit) error) {
	c.handle("POST", "deployments/{name}/"+name, func(w http.ResponseWriter, v *visit) error {
		if err := act(v); err != nil {
			return err
		}
		next := v.urlOf(v.Place())
		if name == "undeploy" {
			next = v.link("", "undeploy", v.Name.GetName()) // Its own pages are about to go.
		}
		http.Redirect(w, v.Request, next, http.StatusSeeOther)
		return nil
	})
}

func resume(v *visit) error {
	request := &orchestratorv1.ResumeRequest{Name: v.Name, Id: rand.Text()}
	switch v.PostFormValue("mode") {
	case "retry":
		request.Mode = orchestratorv1.ResumeMode_RESUME_MODE_RETRY
	case "skip":
		request.Mode = orchestratorv1.ResumeMode_RESUME_MODE_SKIP
	}
	_, err := v.Orchestrator.Resume(v.Context(), request)
	return err
}

func cancelRun(v *visit) error {
	_, err := v.Orchestrator.Cancel(v.Context(), &orchestratorv1.CancelRequest{Name: v.Name})
	return err
}

func undeploy(v *visit) error {
	_, err := v.Orchestrator.Undeploy(v.Context(), &orchestratorv1.UndeployRequest{Name: v.Name, Id: rand.Text()})
	return err
}

func scale(v *visit) error {
	count, err := strconv.ParseUint(v.PostFormValue("count"), 10, 32)
	if err != nil {
		return fault.Newf(fault.ErrInvalid, "the count must be a whole number from 0 up")
	}
	response, err := v.Change.Change(v.Context(), &changev1.ChangeRequest{
		Name: v.Name, Id: rand.Text(), NoWait: true,
		Kind: &changev1.ChangeRequest_Scale{Scale: &changev1.Scale{Counts: map[string]uint32{v.PostFormValue("node"): uint32(count)}}},
	})
	switch {
	case err != nil:
		return err
	case response.GetBehind() != nil:
		return fault.Newf(fault.ErrRefused, "a run is under way; scale once it has ended")
	case len(response.GetRefused()) > 0:
		return fault.Newf(fault.ErrRefused, `this would also replace or remove %s; to allow that, use "tutti scale --allow-replace"`,
			strings.Join(response.GetRefused(), ", "))
	case response.GetDifference() == nil && len(response.GetDiagnostics()) > 0:
		var messages []string
		for _, diagnostic := range response.GetDiagnostics() {
			messages = append(messages, diagnostic.GetMessage())
		}
		return fault.Newf(fault.ErrInvalid, "%s", strings.Join(messages, "\n"))
	}
	return nil
}
