package check

import (
	"cmp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

type (
	definitionMap = map[string]*modelv1.Definition
	valueMap      = map[string]*modelv1.Value
)

func (c *Checker) topology() {
	t := c.template
	c.nodes = make([]entity, len(t.Nodes))
	// A 1.x node may be repeated for each instance of its host.
	anyScaled := slices.ContainsFunc(t.Nodes, isScaled)
	for i, node := range t.Nodes {
		// What is selected may have more than its template says.
		open := slices.Contains(node.Directives, syntax.Select)
		c.nodes[i] = entity{typ: c.linker.Type(syntax.NodeKind, node.Type), node: node, open: open, many: isScaled(node) || anyScaled && node.FansOut && len(node.Requirements) > 0}
	}
	outside := &site{}
	c.definitions(outside, "input", t.Inputs)
	c.definitions(outside, "output", t.Outputs)
	for i := range c.nodes {
		c.node(&c.nodes[i])
	}
	for _, r := range c.dropped.Relationships {
		c.relationship(c.unattached(r))
	}
	for _, v := range c.dropped.Values {
		c.assigned(&site{self: anything()}, "the value", "", v, nil)
	}
	c.substitution(t.Substitution)
	c.groupsAndPolicies()
	for _, w := range t.Workflows {
		c.workflow(w)
	}
}

func (c *Checker) node(e *entity) {
	s, node := &site{self: e}, e.node
	c.fields(s, e.typ, node.Properties, node.Attributes)
	for name, capability := range node.Capabilities {
		c.fields(s, e.typ.GetCapabilities()[name], capability.Properties, capability.Attributes)
	}
	c.integer(s, "the count", node.Count)
	if node.NodeFilter != nil {
		c.condition(&site{self: &entity{typ: e.typ, open: true}}, "a node filter", node.NodeFilter)
	}
	for _, r := range node.Requirements {
		c.requirement(s, r)
	}
	if all := c.dropped.Interfaces[node]; all != nil {
		c.interfaces(s, all)
	} else {
		c.interfaces(s, node.Interfaces)
	}
	for _, a := range node.Artifacts {
		c.artifact(s, a)
	}
}

// isScaled reports whether a node template may ask for other than one instance.
func isScaled(node *modelv1.NodeTemplate) bool {
	for _, capability := range node.Capabilities {
		if count := cmp.Or(capability.Properties["default_instances"], capability.Properties["min_instances"]); count != nil && count.GetInteger() != 1 {
			return true
		}
	}
	return node.Count != nil
}

func (c *Checker) requirement(s *site, r *modelv1.Requirement) {
	c.integer(s, "the count", r.Count)
	template := r.Relationship
	if r.NodeFilter == nil && r.TargetIndex == nil && len(r.Allocation)+len(template.GetProperties())+len(template.GetAttributes())+len(template.GetInterfaces()) == 0 {
		return
	}
	e := c.assignment(s.self, r)
	within := &site{self: e, fallback: s.self}
	c.integer(within, "the index of the target", r.TargetIndex)
	c.condition(within, "a node filter", r.NodeFilter)
	c.values(within, "the allocation of", r.Allocation, nil)
	c.relationship(e)
}

func (c *Checker) relationship(e *entity) {
	s := &site{self: e}
	for name, v := range e.relationship.GetProperties() {
		c.assigned(s, "property", name, v, e.property(name))
	}
	for name, v := range e.relationship.GetAttributes() {
		c.assigned(s, "attribute", name, v, cmp.Or(e.attribute(name), e.property(name)))
	}
	c.interfaces(s, e.relationship.GetInterfaces())
}

func (c *Checker) substitution(substitution *modelv1.Substitution) {
	if substitution == nil {
		return
	}
	s := &site{self: &entity{typ: c.linker.Type(syntax.NodeKind, substitution.NodeType), open: true}}
	c.condition(s, "a substitution filter", substitution.Filter)
	for name, m := range substitution.Capabilities {
		c.fields(s, s.self.typ.GetCapabilities()[name], m.Properties, m.Attributes)
	}
	for _, m := range substitution.Requirements {
		c.fields(&site{self: anything()}, (*modelv1.Type)(nil), m.Properties, m.Attributes)
	}
}

// holder defines properties and attributes.
type holder interface {
	GetProperties() definitionMap
	GetAttributes() definitionMap
}

func (c *Checker) fields(s *site, of holder, properties, attributes valueMap) {
	c.values(s, "property", properties, of.GetProperties())
	for name, v := range attributes {
		c.assigned(s, "attribute", name, v, cmp.Or(of.GetAttributes()[name], of.GetProperties()[name]))
	}
}

func (c *Checker) values(s *site, role string, values valueMap, definitions definitionMap) {
	for name, v := range values {
		if mayCall(v) {
			c.assigned(s, role, name, v, definitions[name])
		}
	}
}

func mayCall(v *modelv1.Value) bool {
	return v.GetCall() != nil || v.GetList() != nil || v.GetMap() != nil
}

func (c *Checker) definitions(s *site, role string, definitions definitionMap) {
	for name, d := range definitions {
		if d.Range == nil {
			continue
		}
		c.assigned(s, role, name, cmp.Or(d.Value, d.Default), d)
		c.mapping(s, d.Mapping)
		c.validations(s, d.Schema)
	}
}

func (c *Checker) interfaces(s *site, interfaces map[string]*modelv1.Interface) {
	for _, i := range interfaces {
		c.oneInterface(s, i)
	}
}

func (c *Checker) oneInterface(s *site, i *modelv1.Interface) {
	c.definitions(s, "input", i.GetInputs())
	for _, operations := range [...]map[string]*modelv1.Operation{i.GetOperations(), i.GetNotifications()} {
		for _, o := range operations {
			c.operation(s, o)
		}
	}
	for name, n := range i.GetNotifications() {
		if implementation := n.GetImplementation(); implementation != nil {
			c.diagnostics.Warnf(diag.Unsupported, implementation.GetRange(), "the implementation of notification %q is never run", name).
				Hintf("start what watches for the event in the node's start, and have that call tutti notify")
		}
	}
}

func (c *Checker) operation(s *site, o *modelv1.Operation) {
	c.definitions(s, "input", o.GetInputs())
	c.definitions(s, "output", o.GetOutputs())
	c.implementation(s, o.GetImplementation())
}

func (c *Checker) implementation(s *site, i *modelv1.Implementation) {
	c.values(s, "input", i.GetProcessor().GetInputs(), nil)
	c.artifact(s, i.GetPrimary())
	for _, a := range i.GetDependencies() {
		c.artifact(s, a)
	}
}

func (c *Checker) artifact(s *site, a *modelv1.Artifact) {
	c.values(s, "input", a.GetProcessor().GetInputs(), nil)
	if len(a.GetProperties()) > 0 {
		c.values(s, "property", a.Properties, c.linker.Type(syntax.ArtifactKind, a.Type).GetProperties())
	}
}

var (
	anInteger = &modelv1.Definition{Schema: &modelv1.Schema{Type: schema.Integer}}
	aBoolean  = &modelv1.Definition{Schema: &modelv1.Schema{Type: schema.Boolean}}
)

func (c *Checker) integer(s *site, what string, v *modelv1.Value) {
	if v.GetCall() != nil {
		c.assigned(s, what, "", v, anInteger)
	}
}

func (c *Checker) condition(s *site, what string, v *modelv1.Value) {
	if v.GetCall() != nil {
		c.assigned(s, what, "", v, aBoolean)
	}
}

// assigned checks the calls in a value, and that their results can fit d, which may be nil.
func (c *Checker) assigned(at *site, role, name string, v *modelv1.Value, d *modelv1.Definition) {
	if !mayCall(v) {
		return
	}
	check := func() {
		if !value.Known(v) {
			s := *at
			s.role, s.name, s.definition, s.whole, s.secret = role, name, d, v, holdsSecret(v, d)
			c.place(&s, v, d.GetSchema())
		}
	}
	if v == d.GetDefault() || v == d.GetValue() && v.GetCall() == nil {
		c.once([2]any{v, d}, at, check)
	} else {
		check()
	}
}
