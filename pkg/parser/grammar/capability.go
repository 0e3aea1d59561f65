package grammar

import (
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

func (d *decoder) capabilityDefinition(e entry) *syntax.CapabilityDefinition {
	c := &syntax.CapabilityDefinition{Name: nameOf(e.Key)}
	if e.Value.Kind != yamlfile.Map {
		c.Type = d.name(e)
		return c
	}
	d.fields(e, "a capability definition",
		into("type", &c.Type, d.name),
		into("description", &c.Description, d.description),
		into("properties", &c.Properties, d.properties),
		into("attributes", &c.Attributes, d.attributes),
		into(d.keys.validSourceNodeTypes, &c.ValidSourceNodeTypes, d.names),
		d.only2(into("valid_relationship_types", &c.ValidRelationshipTypes, d.names)),
		d.only2(checked("metadata", d.metadata)),
		d.deprecated(into("occurrences", &c.Occurrences, d.bounds)),
	)
	return c
}
