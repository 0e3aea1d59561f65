package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// Operations explains every operation of a plan, in the plan's order.
func Operations(model *modelv1.Model, planned *modelv1.Plan) []*modelv1.ExplainedOperation {
	e := &explainer{graph: topology.New(model), plan: planned}
	var operations []*modelv1.ExplainedOperation
	for _, step := range planned.GetSteps() {
		if !plan.IsMilestone(step) {
			operations = append(operations, e.operation(step))
		}
	}
	return operations
}

func (e *explainer) operation(step *modelv1.Step) *modelv1.ExplainedOperation {
	return &modelv1.ExplainedOperation{
		Id: step.GetId(), Range: step.GetRange(), Placement: step.GetPlacement(), Why: e.whyThere(step), Waits: e.waits(step),
	}
}

func (e *explainer) whyThere(step *modelv1.Step) string {
	placement := step.GetPlacement()
	if rule := placement.GetRule(); step.GetFormer() &&
		(rule == modelv1.PlacementRule_PLACEMENT_RULE_OPERATION_HOST || rule == modelv1.PlacementRule_PLACEMENT_RULE_HOSTING_CHAIN) {
		// The model may no longer have the node, or have it elsewhere.
		return fmt.Sprintf("revision %d placed it there", step.GetRevision())
	}
	switch placement.GetRule() {
	case modelv1.PlacementRule_PLACEMENT_RULE_OPERATION_HOST:
		return "its operation_host is " + plan.Operation(e.graph, step).GetImplementation().GetOperationHost()
	case modelv1.PlacementRule_PLACEMENT_RULE_HOSTING_CHAIN:
		if step.GetNode() == placement.GetCompute() {
			return step.GetNode() + " is a Compute node"
		}
		if step.GetNode() == placement.GetContainer() {
			return step.GetNode() + " is a container"
		}
		var chain []string
		for host := e.graph.Host(step.GetNode()); host != nil; host = e.graph.Host(host.GetId()) {
			if chain = append(chain, host.GetId()); host.GetId() == placement.GetCompute() || host.GetId() == placement.GetContainer() {
				break
			}
		}
		return step.GetNode() + " is hosted on " + strings.Join(chain, ", which is on ")
	case modelv1.PlacementRule_PLACEMENT_RULE_RUNTIME:
		return "the hosting chain of " + step.GetNode() + " ends at a runtime with no Compute under it"
	case modelv1.PlacementRule_PLACEMENT_RULE_PROCESSOR:
		return "its processor is " + cmp.Or(placement.GetProcessor(), "the pool "+placement.GetQueue().GetPool())
	case modelv1.PlacementRule_PLACEMENT_RULE_NO_HOST:
		return "no Compute node hosts " + step.GetNode()
	case modelv1.PlacementRule_PLACEMENT_RULE_LATE_HOST:
		return "its host is chosen during the run"
	case modelv1.PlacementRule_PLACEMENT_RULE_BACKING:
		if account := step.GetBacking().GetAccount(); account != "" {
			return fmt.Sprintf("it is a call to the provider %q, which needs no agent", account)
		}
		return fmt.Sprintf("the provider %q gives %s its machine", step.GetBacking().GetProvider(), step.GetNode())
	case modelv1.PlacementRule_PLACEMENT_RULE_BINDING:
		return "choosing a target needs no agent"
	case modelv1.PlacementRule_PLACEMENT_RULE_CONDITION:
		return "testing a condition needs no agent"
	case modelv1.PlacementRule_PLACEMENT_RULE_FUNCTION:
		return "defined functions run in the orchestrator's pool"
	default:
		return export.Name(placement.GetRule())
	}
}

// waits looks through the milestones of the step's own node, since those only
// pass on what they wait for themselves.
func (e *explainer) waits(step *modelv1.Step) []*modelv1.ExplainedWait {
	var waits []*modelv1.ExplainedWait
	seen := map[uint32]bool{}
	for queue := []*modelv1.Step{step}; len(queue) > 0; queue = queue[1:] {
		for _, wait := range queue[0].GetWaits() {
			on := e.plan.GetSteps()[wait.GetStep()]
			switch {
			case seen[wait.GetStep()]:
			case plan.IsMilestone(on) && on.GetNode() == step.GetNode() && wait.GetRule() == modelv1.WaitRule_WAIT_RULE_LIFECYCLE:
				queue = append(queue, on)
			default:
				waits = append(waits, &modelv1.ExplainedWait{
					Step: on.GetId(), Rule: wait.GetRule(), Subject: wait.GetSubject(), Range: wait.GetRange(), Why: e.whyWait(queue[0], wait),
				})
			}
			seen[wait.GetStep()] = true
		}
	}
	return waits
}

func (e *explainer) whyWait(step *modelv1.Step, wait *modelv1.Wait) string {
	subject := wait.GetSubject()
	switch rule := wait.GetRule(); {
	case rule == modelv1.WaitRule_WAIT_RULE_LIFECYCLE:
		return "that comes first in the node's lifecycle"
	case rule == modelv1.WaitRule_WAIT_RULE_WORKFLOW:
		return "the template's workflow has them in that order"
	case rule == modelv1.WaitRule_WAIT_RULE_PROCESSOR:
		return fmt.Sprintf("the processor %s is there for as long as it is needed", subject)
	case rule == modelv1.WaitRule_WAIT_RULE_ROLLING:
		return fmt.Sprintf("the instances of %s change %d at a time", subject, e.plan.GetBatch())
	case rule == modelv1.WaitRule_WAIT_RULE_CHANGE:
		return whyChanging(step, e.plan.GetSteps()[wait.GetStep()], subject)
	case e.plan.GetWorkflow() == modelv1.Workflow_WORKFLOW_UNDEPLOY, step.GetFormer() && e.plan.GetSteps()[wait.GetStep()].GetFormer():
		return fmt.Sprintf("a teardown keeps to the %s rule for %s", export.Name(rule), subject)
	case rule == modelv1.WaitRule_WAIT_RULE_RELATIONSHIP && len(e.graph.Relationship(subject).GetStateWaits().GetWaits()) > 0:
		return fmt.Sprintf("the relationship %s orders them, by its state_wait", subject)
	case rule == modelv1.WaitRule_WAIT_RULE_RELATIONSHIP:
		return fmt.Sprintf("the relationship %s orders them", subject)
	case rule == modelv1.WaitRule_WAIT_RULE_DATA:
		return fmt.Sprintf("that sets %s, which is read here", subject)
	case rule == modelv1.WaitRule_WAIT_RULE_STORAGE:
		return "the node's host attaches storage by " + subject
	case rule == modelv1.WaitRule_WAIT_RULE_LATE_HOST:
		return "that chooses the host, for " + subject
	default:
		return fmt.Sprintf("the %s rule applies to %s", export.Name(rule), subject)
	}
}

func whyChanging(step, on *modelv1.Step, subject string) string {
	switch {
	case !on.GetFormer() && on.GetNode() != "":
		return on.GetNode() + " changes first"
	case on.GetFormer() && (subject == step.GetNode() || subject == step.GetRelationship()):
		return fmt.Sprintf("the old %s goes before the new one comes", subject)
	default:
		return subject + " goes first"
	}
}
