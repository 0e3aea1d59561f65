package grammar

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// inputDecoder reads an input, which types and templates write differently.
type inputDecoder = func(entry) *syntax.Definition

func (d *decoder) interfaceDefinitions(e entry) []*syntax.Interface {
	return d.interfaces(e, d.parameter)
}

func (d *decoder) interfaceAssignments(e entry) []*syntax.Interface {
	return d.interfaces(e, d.argument)
}

func (d *decoder) interfaces(e entry, input inputDecoder) []*syntax.Interface {
	return mapOf(d, func(e entry) *syntax.Interface {
		i := &syntax.Interface{Name: nameOf(e.Key)}
		operation, fields := d.interfaceFields(i, input)
		d.openFields(e, "an interface", operation,
			append(fields, into("type", &i.Type, d.name), into("description", &i.Description, d.description),
				d.only2(checked("metadata", d.metadata)))...)
		return i
	})(e)
}

// interfaceFields returns the keys of an interface's body, and what to do with
// any other: before 1.3, operations stand directly in the interface.
func (d *decoder) interfaceFields(i *syntax.Interface, input inputDecoder) (other func(entry), fields []field) {
	operation := func(e entry) *syntax.Operation { return d.operation(e, input) }
	if d.version1 {
		warned := !d.operationsKey
		other = func(e entry) {
			if !warned {
				d.slip(e.Key, `from version 1.3 on, operations stand under "operations"`)
				warned = true
			}
			if d.named(e) {
				i.Operations = append(i.Operations, operation(e))
			}
		}
	}
	return other, []field{
		into("inputs", &i.Inputs, mapOf(d, input)),
		{key: "operations", read: func(e entry) {
			if !d.operationsKey {
				d.slip(e.Key, `before version 1.3, operations stand directly in the interface, with no "operations"`)
			}
			i.Operations = append(i.Operations, mapOf(d, operation)(e)...)
		}},
		into("notifications", &i.Notifications, mapOf(d, operation)),
	}
}

func (d *decoder) operation(e entry, input inputDecoder) *syntax.Operation {
	o := &syntax.Operation{Name: nameOf(e.Key)}
	switch {
	case e.Value.Kind == yamlfile.Text:
		o.Implementation = d.implementation(e)
	case e.Value.Kind == yamlfile.List && len(e.Value.Items) == 0:
		d.slip(e.Value, "an operation with nothing to say is {}, not []")
	default:
		d.fields(e, "an operation",
			into("description", &o.Description, d.description),
			into("implementation", &o.Implementation, d.implementation),
			into("inputs", &o.Inputs, mapOf(d, input)),
			into("outputs", &o.Outputs, mapOf(d, d.operationOutput)),
			d.only2(checked("metadata", d.metadata)),
		)
	}
	return o
}

// checkAbstract reports what an interface type's operation cannot have, for want of a node (2.0 section 11.4).
func (d *decoder) checkAbstract(o *syntax.Operation) {
	const hint = "give it where a node type or a relationship type uses the interface"
	if o.Implementation != nil {
		d.diagnostics.Errorf(diag.InvalidSyntax, o.Implementation.Range, "an interface type cannot implement %q", o.Name.Text).Hintf(hint)
	}
	for _, output := range o.Outputs {
		if output.Mapping != nil && !d.version1 {
			d.diagnostics.Errorf(diag.InvalidSyntax, output.Mapping.Range, "an interface type cannot map output %q to an attribute", output.Name.Text).Hintf(hint)
		}
	}
}

func (d *decoder) operationOutput(e entry) *syntax.Definition {
	if e.Value.Kind != yamlfile.Map {
		return &syntax.Definition{Name: nameOf(e.Key), Mapping: d.mapping(e)}
	}
	return d.definition(e, "an output definition", func(def *syntax.Definition) field {
		return into("mapping", &def.Mapping, d.mapping)
	})
}

// mapping reads where an output is stored (1.3 section 3.6.15).
func (d *decoder) mapping(e entry) *modelv1.Value {
	if items := e.Value.Items; len(items) < 2 || items[0].Kind != yamlfile.Text || items[1].Kind != yamlfile.Text {
		d.invalid(e.Value, "output %q must name the attribute that it is stored in", e.Key.Text).
			Hintf("write [SELF, attribute]")
		return nil
	}
	return d.value(e)
}

func (d *decoder) implementation(e entry) *syntax.Implementation {
	i := &syntax.Implementation{Range: e.Value.Range()}
	if e.Value.Kind != yamlfile.Map {
		i.Primary = d.inlineArtifact(e)
		return i
	}
	i.Range = e.Key.Range()
	d.fields(e, "an implementation",
		into("primary", &i.Primary, d.inlineArtifact),
		into("dependencies", &i.Dependencies, listOf(d, d.inlineArtifact)),
		d.kept(into("timeout", &i.Timeout, d.timeout)),
		d.kept(into("operation_host", &i.OperationHost, d.oneOf("SELF", "HOST", "SOURCE", "TARGET", "ORCHESTRATOR"))),
		d.extension(into("processor", &i.Processor, d.processor)),
		d.extension(into("retries", &i.Retries, d.retries)),
	)
	return i
}

func (d *decoder) timeout(e entry) *durationpb.Duration {
	const longest = 1<<31 - 1
	if e.Value.Kind != yamlfile.Integer || e.Value.Int() < 1 || e.Value.Int() > longest {
		d.invalid(e.Value, "%q must be a whole number of seconds, from 1 to %d", e.Key.Text, longest)
		return nil
	}
	return durationpb.New(time.Duration(e.Value.Int()) * time.Second)
}

func (d *decoder) retries(e entry) *uint32 { return new(d.countFrom(0)(e)) }
