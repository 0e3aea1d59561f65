package plan

import (
	"github.com/tutti-tosca/tutti/pkg/address"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// The operations by which Tutti gives a Compute node its machine.
const (
	backingInterface = "Tutti"
	awaitAgent       = "await_agent"
)

// The artifact types of those operations, which no template can name.
const (
	hostArtifact = "tutti: compute " + computeHost
	sshArtifact  = "tutti: compute " + computeSSH
)

// backingRunner names the runner for one of those operations.
func backingRunner(artifact *modelv1.Artifact) (name string, ok bool) {
	switch artifact.GetType() {
	case hostArtifact:
		return "compute-host", true
	case sshArtifact:
		return "compute-ssh", true
	}
	return "", false
}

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
	operation := &modelv1.Operation{
		Implementation: &modelv1.Implementation{Range: node.GetRange(), Primary: &modelv1.Artifact{Type: hostArtifact}},
		Inputs:         map[string]*modelv1.Definition{},
		Outputs:        map[string]*modelv1.Definition{},
	}
	give := func(input string, v *modelv1.Value) { operation.Inputs[input] = &modelv1.Definition{Value: v} }
	if name == InstallAgent || name == RemoveAgent {
		operation.Implementation.Primary.Type = sshArtifact
		give("operation", value.Text(name))
		give("host", value.Text(backing.GetHost()))
		for input, v := range sshInputs(node) {
			give(input, v)
		}
	}
	if name == awaitAgent {
		for _, attribute := range addressAttributes() {
			// The template may know better than a host how others reach it.
			known := !value.IsNull(node.GetAttributes()[attribute]) || backing.GetProvider() == computeSSH && createSets(node, attribute)
			if !known {
				target := &modelv1.Reference{Owner: node.GetId(), Name: attribute}
				operation.Outputs[attribute] = &modelv1.Definition{Mapping: &modelv1.Value{Kind: &modelv1.Value_Reference{Reference: target}}}
			}
		}
	}
	return operation
}
