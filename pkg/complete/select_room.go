package complete

import (
	"slices"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// tooFull returns the ids of the resources that have no room for the links to a node.
func (c *completer) tooFull(e *entity, incoming []*entity) (ids []string) {
	instances := c.templates[e.template.GetName()]
	incoming = slices.DeleteFunc(slices.Clone(incoming), func(l *entity) bool { return len(instances) > 1 && l.named != e })
	if len(incoming) == 0 {
		return nil
	}
	allocations := make([]map[string]*modelv1.Value, len(incoming))
	for i, l := range incoming {
		for name, written := range l.requirement.GetAllocation() {
			put(&allocations[i], name, c.amount(l, name, written, instances))
		}
	}
	allocates := slices.ContainsFunc(allocations, func(a map[string]*modelv1.Value) bool { return len(a) > 0 })
	for _, r := range c.resources {
		// A host takes any number of relationships.
		if (r.GetHost() == nil || allocates) && schema.Derives(c.types.GetNode(), r.GetNode().GetType(), e.template.GetType()) &&
			!c.hasRoomFor(r, incoming, allocations) {
			ids = append(ids, r.GetNode().GetId())
		}
	}
	return ids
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
