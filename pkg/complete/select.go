package complete

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const selectDirective = "select"

// outside is what a node has if it comes from the inventory.
type outside struct {
	// origin is empty, and resource nil, for a node that is left open.
	origin   *modelv1.Origin
	resource *resource
	// selecting is set until a node marked "select" is decided.
	selecting bool
	// selection is done once it is. It is nil until the counts are settled.
	selection *task
}

func (o *outside) isOpen() bool { return o.origin != nil && o.resource == nil }

func selects(template *modelv1.NodeTemplate) bool {
	directives := template.GetDirectives()
	return len(directives) > 0 && directives[0] == selectDirective
}

// selection is a node marked "select" that is ready for the resolver.
type selection struct {
	node    *entity
	request *resolutionv1.Requirement
}

// selectNodes decides the nodes marked "select", before any requirement. They share
// the inventory's room, so all that are ready go to the resolver together.
func (c *completer) selectNodes(ctx context.Context, resolver Resolver) error {
	var pending []*entity
	for _, e := range c.nodes {
		switch {
		case !e.selecting:
		case c.past.model != nil:
			c.selectAsBefore(e)
			e.selecting = false
		case c.fellBack(e):
			e.selecting = false
		default:
			pending = append(pending, e)
		}
	}
	c.startSelections(pending)
	for len(pending) > 0 {
		if c.drain(); len(c.selections) > 0 {
			if err := c.resolveSelections(ctx, resolver); err != nil {
				return err
			}
		} else if !c.breakCycles(&c.diagnostics) {
			break
		}
	}
	for _, e := range pending {
		if !e.selection.done {
			c.diagnostics.Errorf(diag.Unsupported, e.template.GetRange(),
				"%s reads a relationship, and nodes are selected before any requirement is fulfilled", e.selection.subject)
		}
		if e.selecting {
			c.leaveOpen(e, nil)
		}
	}
	c.showResources()
	return nil
}

func (c *completer) startSelections(nodes []*entity) {
	if len(nodes) == 0 {
		return
	}
	mandatory := map[string][]*entity{}
	for _, l := range c.links {
		if !l.optional {
			mandatory[l.requirement.GetTarget()] = append(mandatory[l.requirement.GetTarget()], l)
		}
	}
	for _, e := range nodes {
		e.selection = &task{
			subject: subject{kind: "the selection", owner: e}, at: e.template.GetRange(),
			attempt: func(*task) { c.prepareSelection(e, mandatory[e.template.GetName()]) },
		}
		c.start(e.selection)
	}
}

// prepareSelection is an attempt to get a node ready for the resolver. The incoming links are those that name its template.
func (c *completer) prepareSelection(e *entity, incoming []*entity) {
	filter := c.selectionFilter(e)
	switch {
	case c.waiting():
		return
	case filter == nil || c.options.Inventory == nil:
		c.leaveOpen(e, filter)
		return
	}
	instances, clauses := c.templates[e.template.GetName()], filter.GetList().GetItems()
	request := &resolutionv1.Requirement{
		// As one group, the instances get different resources.
		Source: instances[0].id, Group: instances[0].id, Range: e.template.GetRange(), NodeType: e.template.GetType(), NodeOnly: true,
		Places: []resolutionv1.Place{resolutionv1.Place_PLACE_EXTERNAL}, Optional: len(e.template.GetDirectives()) > 1,
		Clauses: clauses, Reservation: c.reservation(clauses), Full: c.tooFull(e, incoming),
	}
	if !c.waiting() {
		c.selections = append(c.selections, selection{e, request})
	}
}

// selectionFilter returns a list of clauses that read the candidate as TARGET. It is nil after an error.
func (c *completer) selectionFilter(e *entity) *modelv1.Value {
	var written []*modelv1.Value
	if filter := e.template.GetNodeFilter(); filter != nil {
		written = appendClauses(nil, towardsTarget(filter))
	}
	asking := &entity{home: c, assigned: (*modelv1.RelationshipTemplate)(nil), link: &link{source: e, requirement: &modelv1.Requirement{}}}
	clauses := c.evaluate(&scope{completer: c, self: asking, filtering: true}, value.List(written...))
	// Without an inventory, a reference may be to a property of a node that is left open.
	if c.waiting() || c.options.Inventory == nil {
		return clauses
	}
	for reference := range value.References(clauses) {
		if readsCandidate(reference) {
			continue
		}
		if !slices.ContainsFunc(c.nodes, func(other *entity) bool { return other.id == reference.GetOwner() && other.isOpen() }) {
			c.diagnostics.Errorf(diag.Unsupported, e.template.GetNodeFilter().GetRange(), "the node filter of %s reads %s, which is known only at run time",
				e, topology.AttributeOf(reference)).Hintf("nodes are selected before the deployment starts: read an input or a property")
		}
		return nil
	}
	return clauses
}

// resolveSelections sends the selections that are ready to the resolver.
func (c *completer) resolveSelections(ctx context.Context, resolver Resolver) error {
	batch := c.selections
	c.selections = nil
	slices.SortFunc(batch, func(a, b selection) int { return cmp.Compare(a.node.index, b.node.index) })
	problem, resources := c.selectionProblem(batch)
	solution, err := resolver.Resolve(ctx, problem)
	if err != nil {
		return fmt.Errorf("selecting nodes: %w", err)
	}
	if len(solution.GetOutcomes()) != len(batch) {
		return fmt.Errorf("the resolver gave %d outcomes for %d selections", len(solution.GetOutcomes()), len(batch))
	}
	for i, outcome := range solution.GetOutcomes() {
		e, binding := batch[i].node, outcome.GetBinding()
		switch r := resources[binding.GetTarget()]; {
		case outcome.GetFailure() != nil:
			c.diagnostics.Add(outcome.GetFailure())
			c.leaveOpen(e, nil)
		case r != nil:
			c.take(e, r, binding)
		default:
			// Its next directive applies.
			if warning := outcome.GetWarning(); warning != nil {
				c.diagnostics.Add(warning)
			}
			c.endSelection(e)
		}
	}
	return nil
}

// selectionProblem also returns the resources among its candidates, by id.
func (c *completer) selectionProblem(batch []selection) (*resolutionv1.Problem, map[string]*resource) {
	problem, sources, types := &resolutionv1.Problem{Types: c.types}, map[string]bool{}, map[string]bool{}
	for _, s := range batch {
		e := s.node
		if problem.Requirements = append(problem.Requirements, s.request); !sources[s.request.GetSource()] {
			problem.Candidates = append(problem.Candidates, &resolutionv1.Candidate{Id: s.request.GetSource(), Name: e.name(), Type: e.template.GetType()})
		}
		sources[s.request.GetSource()], types[e.template.GetType()] = true, true
	}
	resources, bySerial, taken := map[string]*resource{}, map[uint64]string{}, map[string][]string{}
	for _, r := range c.resources {
		node := r.GetNode()
		for nodeType := range types {
			if schema.Derives(c.types.GetNode(), node.GetType(), nodeType) {
				problem.Candidates = append(problem.Candidates, inventory.Selectable(r.Resource, r.claims()))
				resources[node.GetId()], bySerial[node.GetOrigin().GetSerial()] = r, node.GetId()
				break
			}
		}
		for _, earlier := range r.standsAs[1:] {
			taken[earlier.name()] = append(taken[earlier.name()], node.GetId())
		}
	}
	for _, s := range batch {
		s.request.Preferred, s.request.Excluded = bySerial[c.standing.node(s.node.id).GetOrigin().GetSerial()], taken[s.node.name()]
	}
	return problem, resources
}

// towardsTarget rewrites what a filter reads of SELF to read the target. A
// resource's attributes are as well known as its properties.
func towardsTarget(v *modelv1.Value) *modelv1.Value {
	call := v.GetCall()
	arguments := call.GetArguments()
	if (call.GetFunction() == "get_property" || call.GetFunction() == "get_attribute") && len(arguments) > 1 && arguments[0].GetText() == query.Self {
		return value.InPlaceOf(value.Call("get_property", slices.Insert(slices.Clone(arguments), 1, value.Text(query.Target))...), v)
	}
	return value.Rewrite(v, towardsTarget)
}
