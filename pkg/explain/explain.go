// Package explain gathers the reasons that a model and its plan record about a
// node: where it came from, why its requirements have their targets, and why its
// operations run where and when they do.
package explain

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// maxListed is how many candidates or requirements one explanation names.
const maxListed = 5

type explainer struct {
	graph *topology.Graph
	plan  *modelv1.Plan
}

// Planned is a model with a plan that was made of it. The plan may be nil.
type Planned struct {
	Model *modelv1.Model
	Plan  *modelv1.Plan
}

// Node explains the instance that has name as its id, or else each instance of
// that node template. The plan may be nil.
func Node(model *modelv1.Model, planned *modelv1.Plan, name string) ([]*modelv1.Explanation, error) {
	explanations := Deployed(Planned{model, planned}, Planned{}, name)
	if len(explanations) == 0 {
		return nil, notFound(model, name)
	}
	return explanations, nil
}

// Deployed is [Node] for a deployment, whose latest run may have left a node alone: before that run's
// operations come the others that deploy the node as it stands. An unknown name has no explanations.
func Deployed(latest, standing Planned, name string) []*modelv1.Explanation {
	e := &explainer{topology.New(latest.Model), latest.Plan}
	nodes := e.graph.Instances(name)
	if node := e.graph.Node(name); node != nil {
		nodes = []*modelv1.Node{node}
	}
	explanations := make([]*modelv1.Explanation, len(nodes))
	byNode := map[string]*modelv1.Explanation{}
	for i, node := range nodes {
		explanations[i] = &modelv1.Explanation{Node: node.GetId(), Type: node.GetType(), Range: node.GetRange(), Origin: e.origin(node)}
		for _, r := range e.graph.Outgoing(node.GetId()) {
			explanations[i].Relationships = append(explanations[i].Relationships, relationship(r))
		}
		byNode[node.GetId()] = explanations[i]
	}
	for _, late := range latest.Model.GetLate() {
		if explanation := byNode[late.GetSource()]; explanation != nil && e.graph.Relationship(late.GetId()) == nil {
			explanation.Relationships = append(explanation.Relationships, unbound(late))
		}
	}
	if standing.Plan != nil {
		inLatest := map[string]bool{}
		for _, step := range latest.Plan.GetSteps() {
			inLatest[step.GetId()] = true
		}
		(&explainer{topology.New(standing.Model), standing.Plan}).addOperations(byNode, inLatest)
	}
	e.addOperations(byNode, nil)
	return explanations
}

func (e *explainer) addOperations(byNode map[string]*modelv1.Explanation, except map[string]bool) {
	for _, step := range e.plan.GetSteps() {
		explanation := byNode[step.GetNode()]
		if explanation == nil || plan.IsMilestone(step) || except[step.GetId()] {
			continue
		}
		// Several of a node's steps may have the same backing.
		if backed := backedBy(step.GetBacking()); len(backed) > 0 && !slices.Contains(explanation.GetOrigin(), backed[0]) {
			explanation.Origin = append(explanation.Origin, backed...)
		}
		explanation.Operations = append(explanation.Operations, e.operation(step))
	}
}

func notFound(model *modelv1.Model, name string) error {
	var names []string
	for _, node := range model.GetNodes() {
		names = append(names, node.GetTemplate(), node.GetId())
	}
	if nearest, ok := diag.Nearest(name, slices.Values(names)); ok {
		return fault.Newf(fault.ErrNotFound, "there is no node %q; did you mean %q?", name, nearest)
	}
	return fault.Newf(fault.ErrNotFound, "there is no node %q", name)
}
