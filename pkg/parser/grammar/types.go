package grammar

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// types is a section that declares types of one kind.
func (d *decoder) types(key string, decode func(entry) *syntax.Type) field {
	return field{key: key, read: func(e entry) { d.file.Types = append(d.file.Types, mapOf(d, decode)(e)...) }}
}

// typeFields reads the keys that every type has, and those of its kind.
func (d *decoder) typeFields(e entry, what string, t *syntax.Type, other func(entry), own ...field) *syntax.Type {
	t.Name = nameOf(e.Key)
	d.openFields(e, what, other, append(own,
		into("derived_from", &t.Parent, d.name),
		into("version", &t.Version, d.version),
		into("metadata", &t.Metadata, d.metadata),
		into("description", &t.Description, d.description),
	)...)
	return t
}

func (d *decoder) dataType(e entry) *syntax.Type {
	t := &syntax.Type{Kind: syntax.DataKind}
	return d.typeFields(e, "a data type", t, nil, append(d.scalarFields(&t.Scalar),
		into("properties", &t.Properties, d.properties),
		d.validation(&t.Schema),
		into("key_schema", &t.Schema.Key, d.schema),
		into("entry_schema", &t.Schema.Entry, d.schema),
		field{key: "type", unoffered: true, read: func(base entry) {
			if e.Value.Lookup("derived_from") != nil {
				d.invalid(base.Key, `a data type cannot have both "type" and "derived_from"`)
				return
			}
			d.slip(base.Key, `a data type names its parent with "derived_from", not "type"`)
			t.Parent = d.name(base)
		}},
	)...)
}

func (d *decoder) artifactType(e entry) *syntax.Type {
	t := &syntax.Type{Kind: syntax.ArtifactKind}
	return d.typeFields(e, "an artifact type", t, nil,
		into("mime_type", &t.MIMEType, d.text),
		into("file_ext", &t.FileExtensions, listOf(d, d.text)),
		into("properties", &t.Properties, d.properties),
		d.extension(into("processor", &t.Processor, d.processor)),
	)
}

func (d *decoder) capabilityType(e entry) *syntax.Type {
	t := &syntax.Type{Kind: syntax.CapabilityKind}
	return d.typeFields(e, "a capability type", t, nil,
		into("properties", &t.Properties, d.properties),
		into("attributes", &t.Attributes, d.attributes),
		into(d.keys.validSourceNodeTypes, &t.ValidSourceNodeTypes, d.names),
		d.only2(into("valid_relationship_types", &t.ValidRelationshipTypes, d.names)),
	)
}

func (d *decoder) interfaceType(e entry) *syntax.Type {
	t := &syntax.Type{Kind: syntax.InterfaceKind}
	t.Interface.Name = nameOf(e.Key)
	operation, fields := d.interfaceFields(&t.Interface, d.parameter)
	d.typeFields(e, "an interface type", t, operation, fields...)
	for _, o := range slices.Concat(t.Interface.Operations, t.Interface.Notifications) {
		d.checkAbstract(o)
	}
	return t
}

func (d *decoder) relationshipType(e entry) *syntax.Type {
	t := &syntax.Type{Kind: syntax.RelationshipKind}
	return d.typeFields(e, "a relationship type", t, nil,
		into("properties", &t.Properties, d.properties),
		into("attributes", &t.Attributes, d.attributes),
		into("interfaces", &t.Interfaces, d.interfaceDefinitions),
		into(d.keys.validCapabilityTypes, &t.ValidCapabilityTypes, d.names),
		d.only2(into("valid_source_node_types", &t.ValidSourceNodeTypes, d.names)),
		d.only2(into("valid_target_node_types", &t.ValidTargetNodeTypes, d.names)),
		d.extension(into("state_wait", &t.StateWaits, d.stateWaits)),
		d.refused("workflows"),
	)
}

func (d *decoder) nodeType(e entry) *syntax.Type {
	t := &syntax.Type{Kind: syntax.NodeKind}
	return d.typeFields(e, "a node type", t, nil,
		into("properties", &t.Properties, d.properties),
		into("attributes", &t.Attributes, d.attributes),
		into("capabilities", &t.Capabilities, mapOf(d, d.capabilityDefinition)),
		into("requirements", &t.Requirements, sequenceOf(d, d.requirementDefinition)),
		into("interfaces", &t.Interfaces, d.interfaceDefinitions),
		into("artifacts", &t.Artifacts, mapOf(d, d.artifact)),
		d.refused("workflows"),
	)
}
