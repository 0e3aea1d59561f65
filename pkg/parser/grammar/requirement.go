package grammar

import (
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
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
		d.only2(checked("metadata", d.metadata)),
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
		d.only2(into("attributes", &r.RelationshipAttributes, d.attributes)),
		d.only2(checked("metadata", d.metadata)),
		into("interfaces", &r.RelationshipInterfaces, d.interfaceDefinitions),
	)
}
