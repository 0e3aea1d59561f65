package grammar

import (
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// groupType also reads what groups could have before 1.3 (1.3 section 3.7.11.3).
func (d *decoder) groupType(e entry) *syntax.Type {
	t := &syntax.Type{Kind: syntax.GroupKind}
	return d.typeFields(e, "a group type", t, nil,
		into("properties", &t.Properties, d.properties),
		into("attributes", &t.Attributes, d.attributes),
		into("members", &t.Members, d.names),
		d.only1(d.draftMembers(&t.Members)),
		d.only1(into("capabilities", &t.Capabilities, mapOf(d, d.capabilityDefinition))),
		d.only1(into("requirements", &t.Requirements, sequenceOf(d, d.requirementDefinition))),
		d.only1(into("interfaces", &t.Interfaces, d.interfaceDefinitions)),
	)
}

func (d *decoder) group(e entry) *syntax.Group {
	g := &syntax.Group{Name: nameOf(e.Key)}
	d.fields(e, "a group",
		required(into("type", &g.Type, d.name)),
		into("description", &g.Description, d.description),
		into("metadata", &g.Metadata, d.metadata),
		into("properties", &g.Properties, d.propertyAssignments),
		into("attributes", &g.Attributes, d.attributeAssignments),
		into("members", &g.Members, d.names),
		d.only1(d.draftMembers(&g.Members)),
		d.only1(into("interfaces", &g.Interfaces, d.interfaceAssignments)),
	)
	return g
}

// draftMembers is the key that drafts of 1.0 had for a group's members.
func (d *decoder) draftMembers(members *[]syntax.Name) field {
	return field{key: "targets", unoffered: true, read: func(e entry) {
		if len(*members) > 0 {
			d.invalid(e.Key, `a group cannot have both "members" and "targets"`)
			return
		}
		d.slip(e.Key, `a group has "members", not "targets"`)
		*members = d.names(e)
	}}
}

func (d *decoder) policyType(e entry) *syntax.Type {
	t := &syntax.Type{Kind: syntax.PolicyKind}
	return d.typeFields(e, "a policy type", t, nil,
		into("properties", &t.Properties, d.properties),
		into("targets", &t.Members, d.names),
		into("triggers", &t.Triggers, mapOf(d, d.trigger)),
	)
}

func (d *decoder) policies(e entry) []*syntax.Policy {
	if d.version1 && e.Value.Kind == yamlfile.Map {
		d.slip(e.Key, "%q should be a list", e.Key.Text).Hintf(`put "- " before the name of each policy`)
		return mapOf(d, d.policy)(e)
	}
	return sequenceOf(d, d.policy)(e)
}

func (d *decoder) policy(e entry) *syntax.Policy {
	p := &syntax.Policy{Name: nameOf(e.Key)}
	d.fields(e, "a policy",
		required(into("type", &p.Type, d.name)),
		into("description", &p.Description, d.description),
		into("metadata", &p.Metadata, d.metadata),
		into("properties", &p.Properties, d.propertyAssignments),
		into("targets", &p.Targets, d.names),
		into("triggers", &p.Triggers, mapOf(d, d.trigger)),
	)
	return p
}
