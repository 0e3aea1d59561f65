package plan

import (
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// IsMilestone reports whether a step has nothing to run.
func IsMilestone(step *modelv1.Step) bool { return step.GetOperation() == "" }

// IsBinding reports whether a step fulfils a late requirement.
func IsBinding(step *modelv1.Step) bool { return step.GetBinds() != "" }

// OperationName returns what a step runs, such as "Standard.create" or "bind".
func OperationName(step *modelv1.Step) string {
	if IsBinding(step) || IsCondition(step) {
		return step.GetOperation()
	}
	name := step.GetInterface() + "." + step.GetOperation()
	if share := step.GetShare(); share != modelv1.Share_SHARE_UNSPECIFIED {
		name += " (" + strings.ToLower(strings.TrimPrefix(share.String(), "SHARE_")) + ")"
	}
	return name
}

// Operation returns what a step runs, or nil for a milestone.
func Operation(g *topology.Graph, step *modelv1.Step) *modelv1.Operation {
	switch backing := step.GetBacking(); {
	case backing == nil:
	case backing.GetAccount() == "":
		return backingOperation(g.Node(step.GetNode()), backing, step.GetOperation())
	case step.GetRelationship() != "":
		return attachmentOperation(g, g.Relationship(step.GetRelationship()), backing, step.GetOperation())
	default:
		return providerOperation(g, g.Node(step.GetNode()), backing, step.GetOperation())
	}
	if step.GetNode() == "" && step.GetInterface() == topology.Workflow {
		return g.Model().GetWorkflows()[step.GetOperation()].GetOperation()
	}
	interfaces := g.Node(step.GetNode()).GetInterfaces()
	if step.GetRelationship() != "" {
		interfaces = g.Relationship(step.GetRelationship()).GetInterfaces()
	}
	if step.GetInterface() == dockerInterface && interfaces[dockerInterface].GetOperations()[step.GetOperation()] == nil {
		return dockerOperation(g, g.Node(step.GetNode()), step.GetOperation())
	}
	if step.GetInterface() == mountInterface && step.GetRelationship() != "" && interfaces[mountInterface].GetOperations()[step.GetOperation()] == nil {
		return mountOperation(g, g.Relationship(step.GetRelationship()), step.GetOperation())
	}
	return interfaces[step.GetInterface()].GetOperations()[step.GetOperation()]
}

// StateName returns a state as templates spell it, such as "created".
func StateName(state modelv1.NodeState) string {
	return strings.ToLower(strings.TrimPrefix(state.String(), "NODE_STATE_"))
}

// AfterEach returns, for every step, the nearest operations that it waits for, looking through
// milestones, in the plan's order. The slices share memory, and must not be changed.
func AfterEach(plan *modelv1.Plan) [][]int {
	steps := plan.GetSteps()
	after := make([][]int, len(steps))
	through := func(wait *modelv1.Wait) []int {
		if IsMilestone(steps[wait.GetStep()]) {
			return after[wait.GetStep()]
		}
		return []int{int(wait.GetStep())}
	}
	for i, step := range steps {
		var parts [][]int
		for _, wait := range step.GetWaits() {
			if part := through(wait); len(part) > 0 {
				parts = append(parts, part)
			}
		}
		if len(parts) == 1 {
			after[i] = parts[0]
			continue
		}
		all := slices.Concat(parts...)
		slices.Sort(all)
		after[i] = slices.Compact(all)
	}
	return after
}

// IsCondition reports whether a step is a workflow's filter or precondition.
func IsCondition(step *modelv1.Step) bool {
	return step.GetPlacement().GetRule() == modelv1.PlacementRule_PLACEMENT_RULE_CONDITION
}

// OnRequest reports whether a run is of a workflow or an operation that was asked for by name.
func OnRequest(workflow modelv1.Workflow) bool {
	return workflow == modelv1.Workflow_WORKFLOW_NAMED || workflow == modelv1.Workflow_WORKFLOW_OPERATION
}

// BareID returns a step's id without the place in a workflow that calls it.
func BareID(step *modelv1.Step) string {
	id, _, _ := strings.Cut(step.GetId(), "@")
	return id
}

// OperationID names an operation of a node or a relationship, as its step and a Standing do.
func OperationID(owner, iface, operation string) string { return owner + ":" + iface + "." + operation }
