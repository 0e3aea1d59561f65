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
	*modelv1.StepStatus
	Where, Why string
	Waits      excerpt[*modelv1.ExplainedWait]
}

func loadNode(v *visit) (any, error) {
	described, err := v.describe(&orchestratorv1.DescribeRequest{Name: v.Name, ValuesOf: v.PathValue("id")})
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
	if node := f.graph.Node(id); node != nil {
		explanations, err := explain.Node(described.GetModel(), described.GetPlan(), id)
		if err != nil {
			return nil, err
		}
		explanation, p.Values = explanations[0], valuesOf(node, described.GetValues())
	}
	p.Place, p.Origin = diag.Renderer{}.Place(explanation.GetRange()), explanation.GetOrigin()
	p.Bindings = excerptOf(explanation.GetRelationships(), mostRelated)
	p.Incoming = excerptOf(f.graph.Incoming(id), mostRelated)
	p.Operations = excerptOf(nodeOperations(id, described.GetStatus(), explanation), mostRelated)
	return p, nil
}

func nodeOperations(id string, status *modelv1.Status, explanation *modelv1.Explanation) []nodeOperation {
	reasons := map[string]*modelv1.ExplainedOperation{}
	for _, operation := range explanation.GetOperations() {
		reasons[operation.GetId()] = operation
	}
	var operations []nodeOperation
	for _, step := range status.GetSteps() {
		if step.GetNode() == id {
			operation := nodeOperation{StepStatus: step, Where: explain.Where(step.GetPlacement()), Why: reasons[step.GetId()].GetWhy()}
			operation.Waits = excerptOf(reasons[step.GetId()].GetWaits(), mostWaits)
			operations = append(operations, operation)
		}
	}
	return operations
}
