package plan_test

import (
	"fmt"
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const (
	connectsTo = "tosca.relationships.ConnectsTo"
	dependsOn  = "tosca.relationships.DependsOn"
)

// sketch builds models directly, for tests that need many or large ones.
type sketch struct{ *modelv1.Model }

func newSketch() sketch { return sketch{&modelv1.Model{Types: &modelv1.Types{}}} }

func (s sketch) node(id string, operations ...string) *modelv1.Node {
	node := &modelv1.Node{
		Id: id, Template: id, Type: "tosca.nodes.Root", Interfaces: interfaces("Standard", operations),
		Range: &modelv1.Range{File: "service.yaml", Line: uint32(len(s.Nodes) + 1)},
	}
	s.Nodes = append(s.Nodes, node)
	return node
}

func (s sketch) relate(source, target *modelv1.Node, kind string, operations ...string) *modelv1.Relationship {
	r := &modelv1.Relationship{
		Id: fmt.Sprintf("%s.needs.%d", source.GetId(), len(s.Relationships)), Range: source.GetRange(), Type: kind,
		Source: source.GetId(), Target: target.GetId(), Interfaces: interfaces("Configure", operations),
	}
	s.Relationships = append(s.Relationships, r)
	return r
}

func interfaces(name string, operations []string) map[string]*modelv1.Interface {
	implemented := map[string]*modelv1.Operation{}
	for _, operation := range operations {
		implemented[operation] = &modelv1.Operation{Implementation: &modelv1.Implementation{Primary: &modelv1.Artifact{File: "run.sh"}}}
	}
	return map[string]*modelv1.Interface{name: {Operations: implemented}}
}

func attribute(owner, name string) *modelv1.Value {
	return value.Ref(&modelv1.Reference{Owner: owner, Name: name})
}

func sets(operation *modelv1.Operation, attribute *modelv1.Value) {
	operation.Outputs = map[string]*modelv1.Definition{"out": {Mapping: attribute}}
}

func reads(operation *modelv1.Operation, attribute *modelv1.Value) {
	operation.Inputs = map[string]*modelv1.Definition{"in": {Value: attribute}}
}

func create(node *modelv1.Node) *modelv1.Operation {
	return node.GetInterfaces()["Standard"].GetOperations()["create"]
}

func sketchPackage() *modelv1.Package {
	return &modelv1.Package{Files: []*modelv1.File{{Path: "run.sh"}}}
}

func (s sketch) deploy() (*modelv1.Plan, []*modelv1.Diagnostic) {
	return plan.Deploy(s.Model, sketchPackage(), nil)
}

func (s sketch) undeploy(done progress) (*modelv1.Plan, []*modelv1.Diagnostic) {
	return plan.Undeploy(done.standing(s.Model, sketchPackage(), nil))
}

// progress is what a run of a deploy plan came to.
type progress struct {
	states            map[string]modelv1.NodeState
	attempted, failed map[string]bool
}

func (p progress) State(node string) modelv1.NodeState { return p.states[node] }
func (p progress) Attempted(stepID string) bool        { return p.attempted[stepID] }

// standing is the record of a first deploy that came this far.
func (p progress) standing(model *modelv1.Model, pkg *modelv1.Package, options *modelv1.PlanOptions) *modelv1.Standing {
	return &modelv1.Standing{
		Model: model, States: p.states, Begun: slices.Sorted(maps.Keys(p.attempted)), Unfinished: slices.Sorted(maps.Keys(p.failed)),
		Revision: 1, Editions: map[uint32]*modelv1.Edition{1: {Package: pkg, Options: options}},
	}
}

// run goes as far through a plan as it can when some operations fail.
func run(deploy *modelv1.Plan, fails func(stepID string) bool) progress {
	p := progress{map[string]modelv1.NodeState{}, map[string]bool{}, map[string]bool{}}
	passed := make([]bool, len(deploy.GetSteps()))
	for i, step := range deploy.GetSteps() {
		passed[i] = true
		for _, wait := range step.GetWaits() {
			passed[i] = passed[i] && passed[wait.GetStep()]
		}
		switch {
		case !passed[i]:
		case plan.IsMilestone(step):
			p.states[step.GetNode()] = max(p.states[step.GetNode()], step.GetState())
		default:
			p.attempted[plan.BareID(step)] = true
			if passed[i] = !fails(step.GetId()); !passed[i] {
				p.failed[plan.BareID(step)] = true
			}
		}
	}
	return p
}

func never(string) bool { return false }
