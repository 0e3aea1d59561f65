package complete

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// take gives a node the resource that the resolver chose. One that it had already keeps its reason.
func (c *completer) take(e *entity, r *resource, binding *resolutionv1.Binding) {
	reason := binding.GetReason()
	if before := c.standing.node(e.id).GetOrigin(); before.GetSerial() == r.GetNode().GetOrigin().GetSerial() {
		reason = before.GetReason()
	}
	c.adopt(e, r, reason, binding.GetAllocation())
	if r.GetHost() != nil {
		e.claims = append(e.claims, &resolutionv1.Claim{Capability: inventory.HostCapability, Holder: e.String(), Allocation: binding.GetAllocation()})
	}
	c.endSelection(e)
}

// endSelection wakes whatever waits to read a node's properties.
func (c *completer) endSelection(e *entity) {
	e.selecting = false
	c.finish(e.selection, value.Null())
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
	c.endSelection(e)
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

// unselected answers for a property of a node that stands for no resource yet.
func (s *scope) unselected(call *modelv1.Value, m match) *modelv1.Value {
	switch {
	case m.Entity.isOpen():
		return referenceTo(call, m)
	case m.Entity.selection == nil:
		s.diagnostics.Errorf(diag.Unsupported, call.GetRange(), "%s reads %s before that is selected", s.running.subject, m.Entity).
			Hintf("a count may read inputs, and the properties of nodes that are created")
	default:
		s.await(m.Entity.selection)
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
