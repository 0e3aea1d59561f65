package grammar

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

func (d *decoder) topology(e entry) *syntax.Topology {
	t := &syntax.Topology{Range: e.Key.Range()}
	if !d.section(e, yamlfile.Map) {
		return t
	}
	nodes := into("node_templates", &t.Nodes, mapOf(d, d.nodeTemplate))
	nodes.required = !d.version1
	d.fields(d.withNodesKey(e), "a topology",
		into("description", &t.Description, d.description),
		d.only2(into("metadata", &t.Metadata, d.metadata)),
		into("inputs", &t.Inputs, mapOf(d, d.input)),
		into("outputs", &t.Outputs, mapOf(d, d.output)),
		d.only2(into("functions", &d.file.Functions, mapOf(d, d.function))),
		nodes,
		into("relationship_templates", &t.Relationships, mapOf(d, d.relationshipTemplate)),
		into("substitution_mappings", &t.Substitution, d.substitution),
		into("groups", &t.Groups, mapOf(d, d.group)),
		into("policies", &t.Policies, d.policies),
		into("workflows", &t.Workflows, mapOf(d, d.workflow)),
	)
	return t
}

func (d *decoder) input(e entry) *syntax.Definition { return d.definition(e, "an input definition") }

func (d *decoder) output(e entry) *syntax.Definition {
	if d.isBareValue(e.Value) {
		return d.fixed(e)
	}
	before := d.diagnostics.Errors()
	output := d.definition(e, "an output definition")
	if output.Value == nil && output.Default == nil && d.diagnostics.Errors() == before {
		d.diagnostics.Errorf(diag.MissingKey, e.Key.Range(), `output %q needs "value"`, e.Key.Text)
	}
	return output
}

func (d *decoder) nodeTemplate(e entry) *syntax.Node {
	n := &syntax.Node{Name: nameOf(e.Key)}
	d.fields(e, "a node template",
		typeUnlessCopied(e, into("type", &n.Type, d.name)),
		into("description", &n.Description, d.description),
		into("metadata", &n.Metadata, d.metadata),
		into("directives", &n.Directives, d.nodeDirectives),
		into("properties", &n.Properties, d.propertyAssignments),
		into("attributes", &n.Attributes, d.attributeAssignments),
		into("capabilities", &n.Capabilities, mapOf(d, d.capabilityAssignment)),
		into("requirements", &n.Requirements, sequenceOf(d, d.requirementAssignment)),
		into("interfaces", &n.Interfaces, d.interfaceAssignments),
		into("artifacts", &n.Artifacts, mapOf(d, d.artifact)),
		into("node_filter", &n.NodeFilter, d.ownFilter),
		into("copy", &n.Copy, d.name),
		d.only1(into("occurrences", &n.Occurrences, d.bounds)),
		d.only1(into("instance_count", &n.Count, d.natural)),
		d.only2(into("count", &n.Count, d.natural)),
	)
	if n.Occurrences != nil && n.Count == nil {
		n.Count = nearestToOne(n.Occurrences, e.Key)
	}
	// Before 1.3, a filter is all that marks a node for selection.
	if d.version1 && n.NodeFilter != nil && len(n.Directives) == 0 {
		n.Directives = []string{syntax.Select}
	}
	return n
}

func typeUnlessCopied(template entry, f field) field {
	f.required = template.Value.Lookup("copy") == nil
	return f
}

func (d *decoder) nodeDirectives(e entry) []string { return distinct(listOf(d, d.nodeDirective)(e)) }

// nodeDirective gives "" for a directive that has no effect.
func (d *decoder) nodeDirective(e entry) string {
	switch name := d.name(e); name.Text {
	case "", syntax.Create:
		return name.Text
	case syntax.Select, "selectable":
		return syntax.Select
	case syntax.Substitute, "substitutable":
		return syntax.Substitute
	case syntax.Observe:
		d.diagnostics.Notef(diag.Extension, name.Range, "the directive %q is an extension of Tutti's", name.Text)
		return name.Text
	default:
		// An orchestrator may have directives of its own.
		d.diagnostics.Warnf(diag.UnknownDirective, name.Range, "the directive %q is unknown, and has no effect", name.Text).
			Suggest(name.Text, slices.Values([]string{syntax.Create, syntax.Select, syntax.Substitute, syntax.Observe}))
		return ""
	}
}

func (d *decoder) relationshipTemplate(e entry) *syntax.Relationship {
	r := &syntax.Relationship{Name: nameOf(e.Key)}
	fields := append(d.relationshipFields(r), into("copy", &r.Copy, d.name), checked("metadata", d.metadata))
	fields[0] = typeUnlessCopied(e, fields[0])
	d.fields(e, "a relationship template", fields...)
	return r
}

// relationshipFields are the keys of a relationship, with "type" first.
func (d *decoder) relationshipFields(r *syntax.Relationship) []field {
	return []field{
		into("type", &r.Type, d.name),
		checked("description", d.text),
		into("properties", &r.Properties, d.propertyAssignments),
		into("attributes", &r.Attributes, d.attributeAssignments),
		into("interfaces", &r.Interfaces, d.interfaceAssignments),
		d.extension(into("state_wait", &r.StateWaits, d.stateWaits)),
	}
}

func (d *decoder) propertyAssignments(e entry) []syntax.Assignment { return mapOf(d, d.assignment)(e) }

func (d *decoder) assignment(e entry) syntax.Assignment {
	return syntax.Assignment{Name: nameOf(e.Key), Value: d.value(e)}
}

// attributeAssignments also reads the long notation, a description with a value (1.3 section 3.6.13.2.2).
func (d *decoder) attributeAssignments(e entry) []syntax.Assignment {
	return mapOf(d, func(e entry) syntax.Assignment {
		if v := e.Value.Lookup("value"); d.version1 && v != nil && len(e.Value.Entries) == 2 && e.Value.Lookup("description") != nil {
			e.Value = v
		}
		return d.assignment(e)
	})(e)
}
