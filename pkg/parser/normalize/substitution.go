package normalize

import (
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// mapper checks substitution mappings against the substituted type and the topology.
type mapper struct {
	*normalizer
	outer  *modelv1.Type
	result *modelv1.Substitution
	inner  map[string]*modelv1.NodeTemplate
}

// substitution returns nil if there are no mappings, or if their node type is unknown.
func (n *normalizer) substitution(d *syntax.Substitution) *modelv1.Substitution {
	outer := n.scope.Type(syntax.NodeKind, n.ownType)
	if outer == nil {
		return nil
	}
	m := &mapper{
		normalizer: n, outer: outer,
		result: &modelv1.Substitution{Range: d.Range, NodeType: outer.Name, Filter: d.Filter},
		inner:  make(map[string]*modelv1.NodeTemplate, len(n.template.Nodes)),
	}
	for _, node := range n.template.Nodes {
		m.inner[node.Name] = node
	}
	m.mapProperties(d)
	m.mapAttributes(d)
	m.mapCapabilities(d.Capabilities)
	m.mapRequirements(d.Requirements)
	for _, i := range d.Interfaces {
		m.mapInterface(i)
	}
	return m.result
}

// innerType returns the type of a node template, or nil after an error.
func (m *mapper) innerType(name syntax.Name) *modelv1.Type {
	node := m.inner[name.Text]
	if node == nil {
		m.diagnostics.Errorf(diag.UnknownNode, name.Range, "there is no node template %q", name.Text).
			Suggest(name.Text, maps.Keys(m.inner))
	}
	return m.scope.Type(syntax.NodeKind, node.GetType())
}

// capabilityOf returns nil after an error, of which a nil type is one.
func (m *mapper) capabilityOf(t *modelv1.Type, name syntax.Name) *modelv1.CapabilityDefinition {
	c := t.GetCapabilities()[name.Text]
	if c == nil && t != nil {
		m.diagnostics.Errorf(diag.UnknownCapability, name.Range, "%q has no capability %q", t.Name, name.Text).
			Suggest(name.Text, maps.Keys(t.Capabilities))
	}
	return c
}

// relationshipType returns nil if the type is unknown.
func (m *mapper) relationshipType(r *modelv1.RequirementDefinition) *modelv1.Type {
	if r == nil {
		return nil
	}
	if base := m.relationshipBase(r, syntax.Name{}, nil); base != nil {
		return base.of
	}
	return nil
}

func (m *mapper) mapCapabilities(mappings []*syntax.CapabilityMapping) {
	m.result.Capabilities = make(map[string]*modelv1.CapabilityMapping, len(mappings))
	for _, d := range mappings {
		mapping, outer := &modelv1.CapabilityMapping{Range: d.Name.Range}, m.capabilityOf(m.outer, d.Name)
		m.result.Capabilities[d.Name.Text] = mapping
		if outer.GetType() != "" {
			mapping.Properties = m.scope.Assign(link.Property, outer.Type, outer.Properties, nil, d.Properties)
			mapping.Attributes = m.assignAttributes(outer.Type, outer.Attributes, outer.Properties, nil, d.Attributes)
		}
		if d.Target == nil {
			continue
		}
		mapping.Node, mapping.Capability = d.Target.Node.Text, d.Target.Name.Text
		inner := m.capabilityOf(m.innerType(d.Target.Node), d.Target.Name)
		if !m.scope.Derives(syntax.CapabilityKind, inner.GetType(), outer.GetType()) {
			m.scope.Slipf(diag.InvalidMapping, d.Target.Name.Range, "capability %q is of type %s, so it cannot stand for %q, of type %s",
				mapping.Capability, inner.Type, d.Name.Text, outer.Type).Relatedf(outer.Range, "the substituted capability is defined here")
		}
	}
}

// mapInterface accepts an interface that the type lacks only in 1.x, where a mapping may add one (1.3 section 3.8.12.1).
func (m *mapper) mapInterface(d *syntax.InterfaceMapping) {
	outer := m.outer.Interfaces[d.Name.Text]
	if outer == nil {
		m.scope.Slipf(diag.UnknownInterface, d.Name.Range, "%q has no interface %q", m.outer.Name, d.Name.Text).
			Suggest(d.Name.Text, maps.Keys(m.outer.Interfaces))
	}
	for _, o := range d.Operations {
		if name := o.Name.Text; outer.GetType() != "" && outer.Operations[name] == nil && outer.Notifications[name] == nil {
			m.diagnostics.Errorf(diag.UnknownOperation, o.Name.Range, "interface %q has no operation %q", d.Name.Text, name).
				Suggest(name, maps.Keys(outer.Operations))
		}
		if name := o.Workflow.Text; name != "" && m.template.Workflows[name] == nil && !slices.Contains(providedWorkflows(), name) {
			m.diagnostics.Errorf(diag.UnknownWorkflow, o.Workflow.Range, "there is no workflow %q", name).
				Suggest(name, maps.Keys(m.template.Workflows))
		}
		m.result.Operations = append(m.result.Operations, &modelv1.OperationMapping{
			Range: o.Name.Range, Interface: d.Name.Text, Operation: o.Name.Text, Workflow: o.Workflow.Text,
		})
	}
}
