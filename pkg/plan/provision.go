package plan

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/address"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// The operations by which Tutti gives a Compute node its machine.
const (
	backingInterface = "Tutti"
	awaitAgent       = "await_agent"
)

// The runners of those operations.
const (
	hostRunner = "compute-host"
	sshRunner  = "compute-ssh"
)

// weaveBacking brings up a node's machine. That comes before the node's own
// create, which runs on it.
func (p *planner) weaveBacking(w *weaver) {
	backing := p.backings[w.node.GetId()]
	step := func(name string) action {
		return action{backingInterface, name, backingOperation(w.node, backing, name)}
	}
	run := func(do, undo action) {
		w.run(phaseCreate, do, undo)
		w.last[0].backing = backing
	}
	switch backing.GetProvider() {
	case computeAccount:
		p.weaveObject(w)
	case computeSSH:
		run(step(InstallAgent), step(RemoveAgent))
		run(step(awaitAgent), action{})
	case computeHost:
		run(step(awaitAgent), action{})
	}
}

// placeBacking gives a host the step that awaits it, so that taking it shows that
// the agent has connected. Providers work beside the orchestrator.
func placeBacking(v *vertex) *modelv1.Placement {
	if v.callsProvider() {
		return &modelv1.Placement{Queue: address.Providers.Proto(), Rule: modelv1.PlacementRule_PLACEMENT_RULE_BACKING}
	}
	queue := address.OrchestratorPool
	if v.action.name == awaitAgent {
		queue = address.Queue{Host: v.backing.GetHost()}
	}
	return &modelv1.Placement{Queue: queue.Proto(), Compute: v.node.GetId(), Rule: modelv1.PlacementRule_PLACEMENT_RULE_BACKING}
}

// backingOperation is made anew from the model, since a plan holds none of its values.
func backingOperation(node *modelv1.Node, backing *modelv1.Backing, name string) *modelv1.Operation {
	if name == awaitAgent {
		// The template may know better than a host how others reach it.
		unknown := slices.DeleteFunc(addressAttributes(), func(attribute string) bool {
			return !value.IsNull(node.GetAttributes()[attribute]) || backing.GetProvider() == computeSSH && createSets(node, attribute)
		})
		return builtInOperation(hostRunner, node, nil, unknown...)
	}
	inputs := sshInputs(node)
	inputs["operation"], inputs["host"] = value.Text(name), value.Text(backing.GetHost())
	operation := builtInOperation(sshRunner, node, nil)
	for input, v := range inputs {
		// None is required: a create may set only one of the addresses that it has outputs for.
		operation.Inputs[input] = &modelv1.Definition{Value: v}
	}
	return operation
}
