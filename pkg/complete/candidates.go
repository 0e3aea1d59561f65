package complete

import (
	"cmp"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// candidates describes the nodes to the resolver, with only the values that
// filters read.
func (c *completer) candidates() []*resolutionv1.Candidate {
	candidates := make([]*resolutionv1.Candidate, len(c.visible))
	for i, e := range c.visible {
		candidate := &resolutionv1.Candidate{Id: e.id, Name: e.name(), Range: e.template.GetRange(), Type: e.template.GetType(), Template: e.template.GetName(), Claims: e.claims}
		e.offer(candidate)
		if name, ok := c.borrowed[e]; ok {
			// Its capacity is checked once the topologies are joined.
			candidate.Template, candidate.Claims = name, nil
		}
		c.individuate(candidate, e)
		for _, f := range e.filtered {
			v := e.written(f)
			if t := e.values[f]; t != nil {
				v = t.value
			}
			if v = c.current(e, f, v); isStatic(v) {
				show(candidate, f, v)
			}
		}
		candidates[i] = candidate
	}
	return candidates
}

// show gives a candidate a value for filters to read.
func show(candidate *resolutionv1.Candidate, f field, v *modelv1.Value) {
	if f.capability == "" {
		put(&candidate.Properties, f.name, v)
		return
	}
	if candidate.GetCapabilities()[f.capability] == nil {
		put(&candidate.Capabilities, f.capability, &modelv1.Capability{})
	}
	put(&candidate.Capabilities[f.capability].Properties, f.name, v)
}

// offer tells the resolver where a candidate is, and what it does not offer.
func (e *entity) offer(candidate *resolutionv1.Candidate) {
	r := e.resource
	if r == nil {
		for name, capability := range e.template.GetCapabilities() {
			if !offeredTo(capability.GetDirectives(), internal) {
				candidate.Withheld = append(candidate.Withheld, name)
			}
		}
		return
	}
	candidate.Withheld, candidate.Claims = r.GetWithheld(), r.claims()
	if candidate.External = e.isExternal(); candidate.GetExternal() {
		candidate.Template = ""
	}
	if r.GetHost() != nil {
		candidate.Metered, candidate.Drained = true, e.isExternal() && inventory.Closed(r.GetHost())
		candidate.Disconnected = r.GetHost().GetDisconnected()
		// How much it is used depends on these, whatever the filter reads.
		put(&candidate.Capabilities, inventory.HostCapability, &modelv1.Capability{Properties: inventory.Capacity(r.GetNode())})
	}
}

// individuate tells the resolver what a node's type and template name do not: which
// of several instances it is, and the occurrences assigned to its capabilities.
func (c *completer) individuate(candidate *resolutionv1.Candidate, e *entity) {
	if len(c.templates[e.template.GetName()]) > 1 {
		candidate.Name = e.id
	}
	for name, capability := range e.template.GetCapabilities() {
		if bounds := capability.GetOccurrences(); bounds != nil {
			put(&candidate.Capabilities, name, &modelv1.Capability{Occurrences: bounds})
		}
	}
}

// current returns what a filter sees of a candidate by now, given the template's value.
func (c *completer) current(e *entity, f field, v *modelv1.Value) *modelv1.Value {
	switch set := c.past.attributes[topology.Attribute{Owner: e.id, Capability: f.capability, Name: f.name}]; {
	case c.past.model == nil && (c.standing.graph == nil || isStatic(v)):
		return v
	case set != nil:
		return set
	case c.derived[f.name] != nil && !value.Known(v):
		return c.past.evaluate(v, c.completion)
	}
	return cmp.Or(v, e.written(field{f.capability, f.name, true}))
}

// isStatic reports whether a candidate's value is the template's to give.
func isStatic(v *modelv1.Value) bool { return !value.IsNull(v) && value.Known(v) }
