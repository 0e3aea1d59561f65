package access

import (
	"errors"
	"maps"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/fault"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	parserv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/parser/v1"
)

func TestMethodWithoutARoleIsForNobody(t *testing.T) {
	for _, method := range []string{parserv1.ParserService_Parse_FullMethodName, "/unknown.Service/Method", ""} {
		if rule := RuleOf(method); rule.Open || !errors.Is(Allow(root, rule.Role, EveryProject), fault.ErrForbidden) {
			t.Errorf("%q has the rule %v", method, rule)
		}
	}
}

func TestRequestCannotNameTwoProjects(t *testing.T) {
	request := &orchestratorv1.PlanRequest{Project: "bank", Name: &modelv1.DeploymentName{Project: "shop", Name: "web"}}
	demand := RuleOf(orchestratorv1.OrchestratorService_Plan_FullMethodName).demandOf(root, request)
	if demand.project != "shop" || request.GetProject() != "shop" {
		t.Errorf("the gate checks %q, and the handler reads %q", demand.project, request.GetProject())
	}
}

func TestRecordKeepsNamesAndNoValues(t *testing.T) {
	got := detailsOf(&orchestratorv1.RunRequest{
		Name: &modelv1.DeploymentName{Project: "shop", Name: "web"}, Workflow: "backup", Id: "chosen",
		Inputs: &modelv1.Inputs{Texts: map[string]string{"name": "a value"}},
	})
	if want := (details{"name": "web", "workflow": "backup"}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := detailsOf(&accessv1.RevokeTokenRequest{Id: "tutti.pin.id.secret"}); len(got) > 0 {
		t.Errorf("a whole token was kept as %v", got)
	}
}
