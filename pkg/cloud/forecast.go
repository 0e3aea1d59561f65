package cloud

import (
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// forecast has the values that the steps of a change will read, as far as they are known before it runs.
type forecast struct {
	graph *topology.Graph
	// busy has the nodes and relationships with an operation ahead, which may set any of their attributes.
	busy       map[string]bool
	attributes map[topology.Attribute]*modelv1.Value
}

func newForecast(change Change) *forecast {
	f := &forecast{graph: topology.New(change.Model), busy: map[string]bool{}, attributes: map[topology.Attribute]*modelv1.Value{}}
	for _, step := range change.Plan.GetSteps() {
		if !plan.IsMilestone(step) && !step.GetFormer() {
			f.busy[step.GetNode()], f.busy[step.GetRelationship()] = true, true
		}
	}
	for _, set := range change.Standing.GetAttributes() {
		if !f.busy[set.GetTarget().GetOwner()] {
			f.attributes[topology.AttributeOf(set.GetTarget())] = set.GetValue()
		}
	}
	return f
}

// inputs returns an operation's, and whether all are known.
func (f *forecast) inputs(operation *modelv1.Operation) (inputs map[string]*modelv1.Value, known bool) {
	inputs, known = map[string]*modelv1.Value{}, true
	for name, input := range operation.GetInputs() {
		switch v := f.evaluate(input.GetValue()); {
		case v != nil && value.Known(v):
			inputs[name] = v
		case name == "nics": // A machine's size and image do not depend on them.
			inputs[name] = value.List(value.Map(value.Entry("network_id", value.Text(provider.Planned))))
		default:
			known = false
		}
	}
	return inputs, known
}

// expect notes the outputs that an operation is sure to give.
func (f *forecast) expect(operation *modelv1.Operation, outputs map[string]any) {
	for name, definition := range operation.GetOutputs() {
		if output, ok := outputs[name].(string); ok {
			f.attributes[topology.AttributeOf(definition.GetMapping().GetReference())] = value.Text(output)
		}
	}
}

// evaluate returns nil after an error, which the run will report.
func (f *forecast) evaluate(v *modelv1.Value) *modelv1.Value {
	evaluator := function.Evaluator{Types: f.graph.Model().GetTypes(), Scope: f, Diagnostics: &diag.List{}}
	return evaluator.Evaluate(v)
}

// Read implements function.Scope.
func (f *forecast) Read(stub *modelv1.Value) *modelv1.Value {
	key := topology.AttributeOf(stub.GetReference())
	whole := f.attributes[key]
	if initial := f.graph.Initial(key.Reference()); whole == nil && !f.busy[key.Owner] && !value.IsNull(initial) {
		whole = f.evaluate(initial)
	}
	if whole == nil || !value.Known(whole) {
		return stub
	}
	part, _ := value.Descend(whole, stub.GetReference().GetPath())
	return part
}

// Query implements function.Scope.
func (*forecast) Query(call *modelv1.Value, _ []*modelv1.Value) *modelv1.Value { return call }
