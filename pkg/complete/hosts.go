package complete

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// computeType is nil for a template that has no use for the normative Compute.
func (c *completer) computeType() *modelv1.Type { return c.types.GetNode()[normative.Compute] }

func (c *completer) wantsHosts(wants map[want]bool) bool {
	for w := range wants {
		if c.computeType() != nil && w.admits(c.types, normative.Compute) {
			return true
		}
	}
	return false
}

func (c *completion) isHosting(r *modelv1.Requirement) bool {
	return schema.Derives(c.types.GetRelationship(), r.GetRelationship().GetType(), normative.HostedOn)
}

// reservation returns the CPUs and memory that a filter asks for.
func (c *completer) reservation(clauses []*modelv1.Value) map[string]*modelv1.Value {
	asked := c.smallest(clauses, nil)[inventory.HostCapability]
	maps.DeleteFunc(asked, func(name string, _ *modelv1.Value) bool { return !slices.Contains(inventory.Reservable(), name) })
	return asked
}

// smallest returns, by capability, the least properties that a Compute needs to pass
// a filter and have room for an allocation.
func (c *completer) smallest(clauses []*modelv1.Value, allocation map[string]*modelv1.Value) (all map[string]map[string]*modelv1.Value) {
	raise := func(capability, name string, written *modelv1.Value) {
		d := c.computeType().GetCapabilities()[capability].GetProperties()[name]
		if d == nil {
			return
		}
		// A bound that is no valid value, such as 0 CPUs, asks for nothing.
		var problems diag.List
		checker := schema.Checker{Types: c.types, Mode: schema.Convert, Diagnostics: &problems}
		least, properties := checker.Conform(written, d, name), all[capability]
		if order, ok := value.Compare(least, properties[name]); least != nil && problems.Errors() == 0 && (!ok || order > 0) {
			put(&properties, name, least)
			put(&all, capability, properties)
		}
	}
	for _, clause := range clauses {
		if reference, least := resolve.Least(clause); least != nil && len(reference.GetPath()) == 0 {
			for _, capability := range resolve.Places(c.types, normative.Compute, inventory.HostCapability, reference) {
				raise(capability, reference.GetName(), least)
			}
		}
	}
	for name, amount := range allocation {
		raise(inventory.HostCapability, name, amount)
	}
	return all
}

// unfulfilled gives a link for which the resolver found nothing a new Compute, or else fails it.
func (c *completer) unfulfilled(l *entity, failure *modelv1.Diagnostic) {
	capabilities := c.newCapabilities(l)
	if capabilities == nil {
		c.diagnostics.Add(failure)
		c.finish(l.binding, nil)
		return
	}
	base := l.source.template.GetName() + "_" + l.requirement.GetName()
	if l.source.index > 0 {
		base += strconv.Itoa(l.source.index)
	}
	name := base
	for n := 2; c.stemUses[variableName(c.scoped(name))] > 0; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	c.bindNew(l, variableName(c.scoped(name))+"_0", &modelv1.NodeTemplate{Name: name, Capabilities: capabilities}, l.request.GetAllocation())
}

// newCapabilities sizes a Compute by a link's filter. It returns nil if the link may
// not have one, or asks for what a new one would lack, such as a label.
func (c *completer) newCapabilities(l *entity) map[string]*modelv1.Capability {
	r, request := l.requirement, l.request
	if !c.options.NewComputes || c.computeType() == nil || r.GetTarget() != "" || r.GetImplicit() || !offeredTo(r.GetDirectives(), internal) || !c.isHosting(r) ||
		!slices.Contains(l.shape().Capabilities(c.types, normative.Compute), inventory.HostCapability) {
		return nil
	}
	candidate := &resolutionv1.Candidate{Type: normative.Compute}
	asked := c.smallest(request.GetClauses(), request.GetAllocation())
	for name, definition := range c.computeType().GetCapabilities() {
		properties := asked[name]
		for property, d := range definition.GetProperties() {
			if v := given(d); v != nil && properties[property] == nil {
				put(&properties, property, v)
			}
		}
		put(&candidate.Capabilities, name, &modelv1.Capability{Properties: properties})
	}
	for _, clause := range request.GetClauses() {
		if why, _ := resolve.Judge(c.types, candidate, inventory.HostCapability, clause); why != "" {
			return nil
		}
	}
	return candidate.GetCapabilities()
}

// bindNew makes a Compute for one link. It is no candidate for any other.
func (c *completer) bindNew(l *entity, id string, template *modelv1.NodeTemplate, allocation map[string]*modelv1.Value) {
	template.Type, template.Range = normative.Compute, l.requirement.GetRange()
	e := &entity{id: id, home: c, typ: c.computeType(), assigned: template, node: &node{template: template, madeFor: l.id}}
	c.nodes = append(c.nodes, e)
	c.population++
	c.stemUses[variableName(e.name())] = 1
	l.target, l.capability, l.allocation = e, inventory.HostCapability, allocation
	l.reason = &modelv1.Reason{Summary: "nothing else fulfils the requirement, so this Compute was made for it"}
	c.finish(l.binding, value.Null())
}
