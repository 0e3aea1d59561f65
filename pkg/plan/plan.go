// Package plan turns an instance model into a graph of steps: what runs, where,
// and after what.
//
// The graph is over the states of nodes, so two nodes may depend on each other
// if their waits allow it. Small passes build it (lifecycles, relationships,
// storage, data), and each edge records the rule that made it. A teardown is
// that same graph with its edges reversed and each operation replaced by the
// one that undoes it. A change weaves the teardown of one part of what stands and
// the deploy of one part of a new model into one graph.
package plan

import (
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// Deploy plans the deployment of a model, and checks that its teardown can be
// planned too. The plan is nil if any diagnostic is an error.
func Deploy(model *modelv1.Model, pkg *modelv1.Package, options *modelv1.PlanOptions) (*modelv1.Plan, []*modelv1.Diagnostic) {
	p := newPlanner(model, pkg, options)
	if !p.check() {
		return nil, p.diagnostics.All()
	}
	planned := p.stepsWithProcessors(p.deploy, nil)
	if p.diagnostics.Errors() > 0 {
		return nil, p.diagnostics.All()
	}
	p.warn(p.model.GetNodes())
	l := p.layout(nil)
	return &modelv1.Plan{
		Workflow:   modelv1.Workflow_WORKFLOW_DEPLOY,
		Imperative: isImperative(p.deploy),
		Steps:      planned,
		Attributes: p.computeAddresses(),
		Workspaces: l.workspaces(l.used, pkg),
	}, p.diagnostics.All()
}

// Undeploy plans the teardown of what stands, each operation with the files of its own revision.
// It succeeds wherever the plans that built it did, and does not repeat their warnings.
func Undeploy(standing *modelv1.Standing) (*modelv1.Plan, []*modelv1.Diagnostic) {
	stands := NewRecord(standing)
	p := stands.planner()
	if !p.arrange() {
		return nil, p.diagnostics.All()
	}
	l := p.layout(nil)
	stands.assignRevisions(p)
	limitTo(stands, p.teardown)
	planned := p.stepsWithProcessors(p.teardown, stands)
	return &modelv1.Plan{
		Workflow:   modelv1.Workflow_WORKFLOW_UNDEPLOY,
		Imperative: isImperative(p.teardown),
		Steps:      planned,
		Workspaces: stands.allWorkspaces(l, planned),
	}, nil
}

// AsItStands plans the deployment of what stands, each node where its own revision put it.
// The plan is to be explained, and lacks what a run needs.
func AsItStands(standing *modelv1.Standing) (*modelv1.Plan, []*modelv1.Diagnostic) {
	p := NewRecord(standing).planner()
	if !p.arrange() {
		return nil, p.diagnostics.All()
	}
	return &modelv1.Plan{Workflow: modelv1.Workflow_WORKFLOW_DEPLOY, Steps: p.stepsWithProcessors(p.deploy, nil)}, nil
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
	backings   map[string]*modelv1.Backing // by node
	late       lateness

	extent *extent
	// lenient drops a wait that would deadlock. It is for what a change makes of
	// models that have each been checked, and which must always have a way on.
	lenient bool

	deploy, teardown []*vertex
	// uncalled is worked out when first needed, once both graphs are made.
	uncalled []*vertex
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
	ordered := p.orderBoth()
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

// check builds both graphs, and reports whether a deployment could run them.
func (p *planner) check() bool {
	if !p.build() {
		return false
	}
	p.checkPools(p.deploy)
	p.checkPools(p.teardown)
	return p.diagnostics.Errors() == 0
}

// weave makes the vertices of a deploy, with the waits that do not depend on their order.
func (p *planner) weave() {
	p.weaveLifecycles()
	p.encloseSubstitutes()
	p.linkRelationships()
	p.waitForStates()
	p.waitForTargetsOfGuests()
	p.waitForStorage()
	p.waitForNetworks()
	p.waitForMakers()
	p.addCalls()
}

// orderBoth makes both graphs, and reports whether they are in order.
func (p *planner) orderBoth() bool {
	p.weave()
	ordered := p.order(&p.deploy) && (!p.addProcessorWaits() || p.order(&p.deploy))
	p.teardown = mirror(p.deploy)
	ordered = ordered && p.order(&p.teardown)
	if ordered && p.extent == nil {
		p.applyWorkflows()
	}
	return ordered
}

// warn gives the model's warnings. touched are the nodes that the plan has to do with.
func (p *planner) warn(touched []*modelv1.Node) {
	p.warnOfMismatchedComputes()
	p.warnOfUnrealizedNodes(touched)
	p.warnOfUnreadNodes()
	p.warnOfUncalledOperations()
	p.warnOfIdleManagement()
}
