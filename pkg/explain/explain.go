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

// Node explains the instance that has name as its id, or else each instance of
// that node template. The plan may be nil.
func Node(model *modelv1.Model, planned *modelv1.Plan, name string) ([]*modelv1.Explanation, error) {
	e := &explainer{topology.New(model), planned}
	nodes := e.graph.Instances(name)
	if node := e.graph.Node(name); node != nil {
		nodes = []*modelv1.Node{node}
	}
	if len(nodes) == 0 {
		return nil, notFound(model, name)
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
	for _, late := range model.GetLate() {
		if explanation := byNode[late.GetSource()]; explanation != nil && e.graph.Relationship(late.GetId()) == nil {
			explanation.Relationships = append(explanation.Relationships, unbound(late))
		}
	}
	for _, step := range planned.GetSteps() {
		if explanation := byNode[step.GetNode()]; explanation != nil && !plan.IsMilestone(step) {
			explanation.Origin = append(explanation.Origin, backedBy(step.GetBacking())...)
			explanation.Operations = append(explanation.Operations, e.operation(step))
		}
	}
	return explanations, nil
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
