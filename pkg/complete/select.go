package complete

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const (
	selectDirective = "select"
	// maxFullShown is how many resources without room a failed selection names.
	maxFullShown = 3
)

// outside is what a node has if it comes from the inventory.
type outside struct {
	// origin is empty, and resource nil, for a node that is left open.
	origin   *modelv1.Origin
	resource *resource
	// selecting is set until a node marked "select" is decided.
	selecting bool
}

func (o *outside) isOpen() bool { return o.origin != nil && o.resource == nil }

func selects(template *modelv1.NodeTemplate) bool {
	directives := template.GetDirectives()
	return len(directives) > 0 && directives[0] == selectDirective
}

// selectNodes decides the nodes marked "select", before any requirement.
func (c *completer) selectNodes(ctx context.Context, resolver Resolver) error {
	var named map[string][]*entity
	for _, e := range c.nodes {
		if !e.selecting {
			continue
		}
		if named == nil {
			named = map[string][]*entity{}
			for _, l := range c.links {
				named[l.requirement.GetTarget()] = append(named[l.requirement.GetTarget()], l)
			}
		}
		if err := c.selectNode(ctx, resolver, e, named[e.template.GetName()]); err != nil {
			return err
		}
		e.selecting = false
	}
	c.showResources()
	return nil
}

// selectNode chooses a resource that has room for the links that name the node.
func (c *completer) selectNode(ctx context.Context, resolver Resolver, e *entity, incoming []*entity) error {
	if c.past.model != nil {
		c.selectAsBefore(e)
		return nil
	}
	if c.fellBack(e) {
		return nil
	}
	clauses := c.beforeLinks(e, subject{kind: "the node filter", owner: e}, func() *modelv1.Value {
		// The filter becomes that of a requirement whose target is the candidate.
		asking := &entity{home: c, assigned: (*modelv1.RelationshipTemplate)(nil), link: &link{source: e, requirement: &modelv1.Requirement{}}}
		var written []*modelv1.Value
		if filter := e.template.GetNodeFilter(); filter != nil {
			written = appendClauses(nil, towardsTarget(filter))
		}
		return c.evaluate(&scope{completer: c, self: asking, filtering: true}, value.List(written...))
	})
	if clauses == nil || c.options.Inventory == nil {
		c.leaveOpen(e, clauses)
		return nil
	}
	problem := &resolutionv1.Problem{
		Types:      c.types,
		Candidates: []*resolutionv1.Candidate{{Id: e.id, Name: e.name(), Range: e.template.GetRange(), Type: e.template.GetType()}},
		Requirements: []*resolutionv1.Requirement{{
			Source: e.id, Range: e.template.GetRange(), NodeType: e.template.GetType(), NodeOnly: true, Clauses: clauses.GetList().GetItems(),
			Places: []resolutionv1.Place{resolutionv1.Place_PLACE_EXTERNAL}, Optional: len(e.template.GetDirectives()) > 1,
			Reservation: c.reservation(clauses.GetList().GetItems()),
		}},
	}
	roomy, full := c.selectable(e, incoming)
	c.preferSelected(e, problem.GetRequirements()[0], roomy)
	for _, r := range roomy {
		problem.Candidates = append(problem.Candidates, inventory.Selectable(r.Resource, r.claims()))
	}
	solution, err := resolver.Resolve(ctx, problem)
	if err != nil {
		return fmt.Errorf("selecting a node: %w", err)
	}
	if len(solution.GetOutcomes()) != 1 {
		return fmt.Errorf("the resolver gave %d outcomes for one selection", len(solution.GetOutcomes()))
	}
	outcome := solution.GetOutcomes()[0]
	if failure := outcome.GetFailure(); failure != nil {
		for _, r := range full[:min(len(full), maxFullShown)] {
			failure.Related = append(failure.Related, &modelv1.Related{
				Message: fmt.Sprintf("%q has no room for the requirements that name %s", r.GetNode().GetTemplate(), e),
			})
		}
		c.diagnostics.Add(failure)
		c.leaveOpen(e, nil)
	} else if i := slices.IndexFunc(roomy, func(r *resource) bool { return r.GetNode().GetId() == outcome.GetBinding().GetTarget() }); i >= 0 {
		reason := outcome.GetBinding().GetReason()
		if before := c.standing.node(e.id).GetOrigin(); before.GetSerial() == roomy[i].GetNode().GetOrigin().GetSerial() {
			reason = before.GetReason()
		}
		c.adopt(e, roomy[i], reason, outcome.GetBinding().GetAllocation())
		if roomy[i].GetHost() != nil {
			e.claims = append(e.claims, &resolutionv1.Claim{Capability: inventory.HostCapability, Holder: e.String(), Allocation: e.origin.GetReservation()})
		}
	}
	return nil
}

// selectAsBefore keeps the choice of the first completion. The deployment holds
// that resource, so the inventory still has it.
func (c *completer) selectAsBefore(e *entity) {
	origin := c.past.origins[e.id]
	if i := slices.IndexFunc(c.resources, func(r *resource) bool { return r.GetNode().GetOrigin().GetSerial() == origin.GetSerial() }); i >= 0 {
		c.adopt(e, c.resources[i], origin.GetReason(), origin.GetReservation())
	}
}

// beforeLinks evaluates what a selection depends on. It is nil after an error.
func (c *completer) beforeLinks(e *entity, about subject, evaluate func() *modelv1.Value) *modelv1.Value {
	t := c.compute(about, e.template.GetRange(), evaluate)
	if c.settle(t); !t.done {
		c.diagnostics.Errorf(diag.Unsupported, t.at, "%s reads a relationship, and %s is selected before any requirement is fulfilled", about, e)
		c.finish(t, nil)
	}
	return t.value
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

// selectable returns the resources of a node's type that its other instances have
// not taken, by whether they have room for its mandatory links.
func (c *completer) selectable(e *entity, incoming []*entity) (roomy, full []*resource) {
	instances := c.templates[e.template.GetName()]
	incoming = slices.DeleteFunc(slices.Clone(incoming), func(l *entity) bool { return l.optional || len(instances) > 1 && l.named != e })
	allocations := make([]map[string]*modelv1.Value, len(incoming))
	for i, l := range incoming {
		for name, written := range l.requirement.GetAllocation() {
			about := subject{kind: "the allocation of requirement", name: l.requirement.GetName(), owner: l.source}
			put(&allocations[i], name, c.beforeLinks(e, about, func() *modelv1.Value { return c.amount(l, name, written, instances) }))
		}
	}
	allocates := slices.ContainsFunc(allocations, func(a map[string]*modelv1.Value) bool { return len(a) > 0 })
	for _, r := range c.resources {
		nodeType := r.GetNode().GetType()
		taken := slices.ContainsFunc(r.standsAs[1:], func(other *entity) bool { return other.name() == e.name() })
		if taken || !schema.Derives(c.types.GetNode(), nodeType, e.template.GetType()) {
			continue
		}
		// A host takes any number of relationships.
		if r.GetHost() != nil && !allocates || c.hasRoomFor(r, incoming, allocations) {
			roomy = append(roomy, r)
		} else {
			full = append(full, r)
		}
	}
	return roomy, full
}

// hasRoomFor reports whether a resource has room for some links, with the allocation of each.
func (c *completer) hasRoomFor(r *resource, links []*entity, allocations []map[string]*modelv1.Value) bool {
	if c.rules == nil {
		c.rules = inventory.Restore(c.options.Inventory)
	}
	var wanted []*inventoryv1.Holding
	for i, l := range links {
		if capability := c.capabilityFor(l, r); capability != "" {
			wanted = append(wanted, &inventoryv1.Holding{Capability: capability, Allocation: allocations[i]})
		}
	}
	return c.rules.HasRoom(r.Resource, wanted)
}

// capabilityFor returns the capability of a resource that a link would bind: one
// that is offered if there is any.
func (c *completer) capabilityFor(l *entity, r *resource) (best string) {
	for _, best = range l.shape().Capabilities(c.types, r.GetNode().GetType()) {
		if !slices.Contains(r.GetWithheld(), best) {
			break
		}
	}
	return best
}

// adopt makes a node stand for a resource.
func (c *completer) adopt(e *entity, r *resource, reason *modelv1.Reason, reservation map[string]*modelv1.Value) {
	c.become(e, r, c.strip(e))
	e.origin = messages.Shallow(e.origin)
	e.origin.Reason, e.origin.Reservation = reason, reservation
}

// leaveOpen keeps a node in the model as a question for whoever has an inventory.
func (c *completer) leaveOpen(e *entity, clauses *modelv1.Value) {
	template := c.strip(e)
	e.template, e.assigned, e.values = template, template, nil
	e.origin = &modelv1.Origin{Clauses: clauses.GetList().GetItems()}
}

// strip drops a node's requirements, and returns its template with nothing that
// would make a node. Unless that is there for a fallback, the author is told.
func (c *completer) strip(e *entity) *modelv1.NodeTemplate {
	template := e.template
	warn := func(at *modelv1.Range, what string) {
		if len(template.GetDirectives()) == 1 {
			c.diagnostics.Warnf(diag.Unsupported, at, "%s has no effect, because the node is selected, not created", what).
				Hintf("say what the node must be like in its node_filter")
		}
	}
	checkProperties := func(capability string) {
		for name, v := range e.assignments(capability).GetProperties() {
			f := field{capability: capability, name: name}
			if d := e.definition(f); v.GetRange() != nil && !proto.Equal(v.GetRange(), given(d).GetRange()) {
				warn(v.GetRange(), f.of(e).String())
			}
		}
	}
	e.ownOperations(warn)
	checkProperties("")
	for name := range template.GetCapabilities() {
		checkProperties(name)
	}
	for _, l := range e.outgoing {
		if c.finish(l.binding, value.Null()); !l.requirement.GetImplicit() {
			warn(l.requirement.GetRange(), l.binding.subject.String())
		}
	}
	return &modelv1.NodeTemplate{
		Name: template.GetName(), Range: template.GetRange(), Type: template.GetType(), FansOut: template.GetFansOut(), Directives: []string{selectDirective},
	}
}

// unselected answers for a property of a node that stands for no resource yet.
func (s *scope) unselected(call *modelv1.Value, m match) *modelv1.Value {
	if m.Entity.isOpen() {
		return referenceTo(call, m)
	}
	s.diagnostics.Errorf(diag.Unsupported, call.GetRange(), "%s reads %s before that is selected", s.running.subject, m.Entity).
		Hintf("counts and selections may read inputs, and the properties of nodes that are created")
	return nil
}

// ownOperations calls found for each implementation that a node does not just inherit from its type.
func (e *entity) ownOperations(found func(at *modelv1.Range, what string)) {
	for ifaceName, iface := range e.template.GetInterfaces() {
		for name, operation := range iface.GetOperations() {
			inherited := e.typ.GetInterfaces()[ifaceName].GetOperations()[name].GetImplementation()
			if at := operation.GetImplementation().GetRange(); at != nil && !proto.Equal(at, inherited.GetRange()) {
				found(at, "operation "+ifaceName+"."+name+" of "+e.String())
			}
		}
	}
}
