package grammar

import (
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

func (d *decoder) requirementDefinition(e entry) *syntax.RequirementDefinition {
	r := &syntax.RequirementDefinition{Name: nameOf(e.Key)}
	if e.Value.Kind != yamlfile.Map {
		r.Capability = d.name(e)
		return r
	}
	d.fields(e, "a requirement definition",
		into("description", &r.Description, d.description),
		into("capability", &r.Capability, d.name),
		into("node", &r.Node, d.name),
		field{key: "relationship", read: func(e entry) { d.relationshipDefinition(e, r) }},
		into("node_filter", &r.NodeFilter, d.filter),
		into(d.keys.requirementCount, &r.Count, d.bounds),
	)
	return r
}

func (d *decoder) relationshipDefinition(e entry, r *syntax.RequirementDefinition) {
	if e.Value.Kind != yamlfile.Map {
		r.Relationship = d.name(e)
		return
	}
	d.fields(e, "a requirement's relationship",
		into("type", &r.Relationship, d.name),
		checked("description", d.text),
		into("properties", &r.RelationshipProperties, d.properties),
		into("interfaces", &r.RelationshipInterfaces, d.interfaceDefinitions),
	)
}

func (d *decoder) requirementAssignment(e entry) *syntax.Requirement {
	r := &syntax.Requirement{Name: nameOf(e.Key)}
	if e.Value.Kind != yamlfile.Map {
		r.Node = d.name(e)
		return r
	}
	d.fields(e, "a requirement assignment",
		into("node", &r.Node, d.name),
		into("capability", &r.Capability, d.name),
		into("relationship", &r.Relationship, d.relationshipAssignment),
		into("node_filter", &r.NodeFilter, d.filter),
		field{key: d.keys.requirementCount, read: func(e entry) { d.assignedOccurrences(e, r) }},
		d.refused("directives"),
		d.refused("runtime"),
	)
	return r
}

// assignedOccurrences asks for the fewest relationships that the bounds allow,
// and for an optional one where that is none.
func (d *decoder) assignedOccurrences(e entry, r *syntax.Requirement) {
	bounds := d.bounds(e)
	if bounds == nil {
		return
	}
	r.Optional = bounds.Min == 0
	if bounds.Min > 1 || bounds.Max != nil && *bounds.Max == 0 {
		r.Count = value.At(value.Int(int64(bounds.Min)), e.Value.Range())
	}
}

func (d *decoder) relationshipAssignment(e entry) *syntax.Relationship {
	r := &syntax.Relationship{}
	if e.Value.Kind != yamlfile.Map {
		r.Type = d.name(e)
		return r
	}
	d.fields(e, "a requirement's relationship", d.relationshipFields(r)...)
	return r
}
