package console

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/explain"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// Thousands of nodes may be related to one. `tutti explain` has no such bounds.
const (
	mostRelated = 100
	mostWaits   = 10
)

type nodePage struct {
	*instance
	Place string
	// Around has the nodes that it is nested in, the outermost first.
	Around     []*instance
	Origin     []string
	Values     nodeValues
	Bindings   excerpt[*modelv1.ExplainedRelationship]
	Operations excerpt[nodeOperation]
	Incoming   excerpt[*modelv1.Relationship]
}

type nodeOperation struct {
	ID, Where, Why string
	// Status is nil unless the operation is of the latest run.
	Status *modelv1.StepStatus
	Waits  excerpt[*modelv1.ExplainedWait]
}

func loadNode(v *visit) (any, error) {
	described, err := v.describe(&orchestratorv1.DescribeRequest{Name: v.Name, ValuesOf: v.PathValue("id"), ReasonsOf: v.PathValue("id")})
	if err != nil {
		return nil, err
	}
	return newNodePage(described, v.PathValue("id"))
}

func newNodePage(described *orchestratorv1.DescribeResponse, id string) (*nodePage, error) {
	f := newForest(described.GetModel(), described.GetStatus())
	p := &nodePage{instance: f.byID[id]}
	if p.instance == nil {
		return nil, fault.Newf(fault.ErrNotFound, "there is no node %q", id)
	}
	for outer := p.parent; outer != nil; outer = outer.parent {
		p.Around = slices.Insert(p.Around, 0, outer)
	}
	explanation := &modelv1.Explanation{Origin: []string{"The current revision no longer has it."}}
	if explanations := described.GetExplanations(); len(explanations) > 0 && explanations[0].GetNode() == id {
		explanation = explanations[0]
	}
	if node := f.graph.Node(id); node != nil {
		p.Values = valuesOf(node, described.GetValues())
	}
	p.Place, p.Origin = diag.Renderer{}.Place(explanation.GetRange()), explanation.GetOrigin()
	p.Bindings = excerptOf(explanation.GetRelationships(), mostRelated)
	p.Incoming = excerptOf(f.graph.Incoming(id), mostRelated)
	p.Operations = excerptOf(nodeOperations(id, described.GetStatus(), explanation), mostRelated)
	return p, nil
}

func nodeOperations(id string, status *modelv1.Status, explanation *modelv1.Explanation) []nodeOperation {
	var operations []nodeOperation
	index := map[string]int{}
	for i, explained := range explanation.GetOperations() {
		index[explained.GetId()] = i
		operations = append(operations, nodeOperation{
			ID: explained.GetId(), Where: explain.Where(explained.GetPlacement()), Why: explained.GetWhy(), Waits: excerptOf(explained.GetWaits(), mostWaits),
		})
	}
	for _, step := range status.GetSteps() {
		if i, explained := index[step.GetId()]; explained {
			operations[i].Status, operations[i].Where = step, explain.Where(step.GetPlacement())
		} else if step.GetNode() == id { // The node is leaving, and has no explanation.
			operations = append(operations, nodeOperation{ID: step.GetId(), Where: explain.Where(step.GetPlacement()), Status: step})
		}
	}
	return operations
}
