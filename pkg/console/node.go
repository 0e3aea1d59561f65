package console

import (
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/explain"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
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
	Properties []nodeProperty
	Bindings   []*modelv1.ExplainedRelationship
	Operations []nodeOperation
	Incoming   []*modelv1.Relationship

	MoreBindings, MoreOperations, MoreIncoming int
}

type nodeProperty struct{ Name, Text string }

type nodeOperation struct {
	*modelv1.StepStatus
	Where, Why string
	Waits      []*modelv1.ExplainedWait
	MoreWaits  int
}

func loadNode(v *visit) (any, error) {
	described, err := v.Orchestrator.Describe(v.Context(), &orchestratorv1.DescribeRequest{Name: v.Name})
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
		explanation, p.Properties = explanations[0], nodeProperties(node)
	}
	p.Place, p.Origin = diag.Renderer{}.Place(explanation.GetRange()), explanation.GetOrigin()
	p.Bindings, p.MoreBindings = firstFew(explanation.GetRelationships(), mostRelated)
	p.Incoming, p.MoreIncoming = firstFew(f.graph.Incoming(id), mostRelated)
	p.Operations, p.MoreOperations = firstFew(nodeOperations(id, described.GetStatus(), explanation), mostRelated)
	return p, nil
}

// nodeProperties lists a node's own, and then those of its capabilities.
func nodeProperties(node *modelv1.Node) []nodeProperty {
	var properties []nodeProperty
	add := func(prefix string, values map[string]*modelv1.Value) {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			text := valueText(values[name])
			if !value.Known(values[name]) {
				text = value.Describe(values[name])
			}
			properties = append(properties, nodeProperty{prefix + name, text})
		}
	}
	add("", node.GetProperties())
	for _, name := range slices.Sorted(maps.Keys(node.GetCapabilities())) {
		add(name+".", node.GetCapabilities()[name].GetProperties())
	}
	return properties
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
			operation.Waits, operation.MoreWaits = firstFew(reasons[step.GetId()].GetWaits(), mostWaits)
			operations = append(operations, operation)
		}
	}
	return operations
}
