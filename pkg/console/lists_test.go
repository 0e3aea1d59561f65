package console

import (
	"net/url"
	"strings"
	"testing"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func TestTheListTellsHowAnUndeployGoes(t *testing.T) {
	shop := func(workflow modelv1.Workflow, state modelv1.RunState) []*modelv1.Summary {
		return []*modelv1.Summary{{Name: &modelv1.DeploymentName{Name: "shop"}, Workflow: workflow, State: state}}
	}
	// The filter hides the row, and must not make it look gone.
	query := url.Values{"undeploy": {"shop"}, "q": {"other"}}
	for want, deployments := range map[string][]*modelv1.Summary{
		"is being undeployed":      shop(modelv1.Workflow_WORKFLOW_UNDEPLOY, modelv1.RunState_RUN_STATE_RUNNING),
		"is not wholly undeployed": shop(modelv1.Workflow_WORKFLOW_UNDEPLOY, modelv1.RunState_RUN_STATE_FAILED),
		"has been undeployed":      nil,
	} {
		if got := htmlOf(t, "deployments", deploymentsPageOf(deployments, query)); !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
	for _, page := range []deploymentsPage{
		deploymentsPageOf(shop(modelv1.Workflow_WORKFLOW_DEPLOY, modelv1.RunState_RUN_STATE_RUNNING), query), deploymentsPageOf(nil, nil),
	} {
		if got := htmlOf(t, "deployments", page); strings.Contains(got, "undeployed") {
			t.Errorf("with no undeploy to tell of:\n%s", got)
		}
	}
}
