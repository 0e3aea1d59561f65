// Package plan turns an instance model into a graph of steps: what runs, where,
// and after what.
//
// The graph is over the states of nodes, so two nodes may depend on each other
// if their waits allow it. Small passes build it (lifecycles, relationships,
// storage, data), and each edge records the rule that made it. A teardown is
// that same graph with its edges reversed and each operation replaced by the
// one that undoes it.
package plan

import (
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// Progress is how far a deploy run came.
type Progress interface {
	// State is the last state that a node entered.
	State(node string) modelv1.NodeState
	// Attempted reports whether an operation may have begun.
	Attempted(stepID string) bool
}

// Deploy plans the deployment of a model, and checks that its teardown can be
// planned too. The plan is nil if any diagnostic is an error.
func Deploy(model *modelv1.Model, pkg *modelv1.Package, options *modelv1.PlanOptions) (*modelv1.Plan, []*modelv1.Diagnostic) {
	p := newPlanner(model, pkg, options)
	if !p.build() {
		return nil, p.diagnostics.All()
	}
	p.checkPools(p.deploy)
	p.checkPools(p.teardown)
	planned := p.stepsWithProcessors(p.deploy, nil)
	if p.diagnostics.Errors() > 0 {
		return nil, p.diagnostics.All()
	}
	p.warnOfMismatchedComputes()
	p.warnOfUnrealizedNodes()
	p.warnOfUnreadNodes()
	p.warnOfUncalledOperations()
	p.warnOfIdleManagement()
	return &modelv1.Plan{
		Workflow:   modelv1.Workflow_WORKFLOW_DEPLOY,
		Imperative: isImperative(p.deploy),
		Steps:      planned,
		Attributes: p.computeAddresses(),
		Workspaces: p.workspaces(),
	}, p.diagnostics.All()
}

// Undeploy plans the teardown of as much of a model as its deploy run reached.
// It succeeds wherever Deploy does, and does not repeat its warnings.
func Undeploy(model *modelv1.Model, pkg *modelv1.Package, options *modelv1.PlanOptions, progress Progress) (*modelv1.Plan, []*modelv1.Diagnostic) {
	p := newPlanner(model, pkg, options)
	if !p.build() {
		return nil, p.diagnostics.All()
	}
	workspaces := p.workspaces()
	limitTo(progress, p.teardown)
	return &modelv1.Plan{
		Workflow:   modelv1.Workflow_WORKFLOW_UNDEPLOY,
		Imperative: isImperative(p.teardown),
		Steps:      p.stepsWithProcessors(p.teardown, progress),
		Workspaces: workspaces,
	}, nil
}

// planner holds what the passes share.
type planner struct {
	model       *modelv1.Model
	topology    *topology.Graph
	pkg         *modelv1.Package
	options     *modelv1.PlanOptions
	diagnostics diag.List

	lifecycles map[string]*lifecycle       // by node
	links      map[string][]*vertex        // add_target and add_source, by relationship
	bases      map[string]*modelv1.Node    // where each node's hosting chain ends
	backings   map[string]*modelv1.Backing // by Compute node
	late       lateness

	deploy, teardown []*vertex
	// requested expands what [Run] was asked for.
	requested func(x *expansion, start *vertex)
}

func newPlanner(model *modelv1.Model, pkg *modelv1.Package, options *modelv1.PlanOptions) *planner {
	return &planner{
		model:      model,
		topology:   topology.New(model),
		pkg:        pkg,
		late:       newLateness(model),
		options:    options,
		lifecycles: make(map[string]*lifecycle, len(model.GetNodes())),
		backings:   map[string]*modelv1.Backing{},
		links:      map[string][]*vertex{},
		bases:      make(map[string]*modelv1.Node, len(model.GetNodes())),
	}
}

// build makes both graphs, in order and placed, and reports whether they can run.
func (p *planner) build() bool {
	p.backComputes()
	p.checkLifecycleInputs()
	p.checkSubstitutes()

	p.weaveLifecycles()
	p.encloseSubstitutes()
	p.linkRelationships()
	p.waitForStates()
	p.waitForTargetsOfGuests()
	p.waitForStorage()
	p.waitForMakers()
	p.addCalls()
	ordered := p.order(&p.deploy) && p.waitForProcessors()
	p.teardown = mirror(p.deploy)
	ordered = ordered && p.order(&p.teardown)
	if ordered {
		p.applyWorkflows()
	}

	p.checkArtifacts()
	p.checkDocker()
	p.checkProcessors()
	// A loop of hosts is a deadlock too, and is not worth reporting twice.
	if ordered && p.findBases() {
		p.placeOperations()
		p.orderLateHosts()
	}
	return p.diagnostics.Errors() == 0
}
