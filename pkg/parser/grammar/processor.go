package grammar

import (
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

func (d *decoder) processor(e entry) *syntax.Processor {
	if !d.expect(e, yamlfile.Map) {
		return nil
	}
	p, before := &syntax.Processor{Range: e.Key.Range()}, d.diagnostics.Errors()
	d.fields(e, "a processor",
		into("pool", &p.Pool, d.name),
		into("node", &p.Node, d.name),
		into("template", &p.Template, d.name),
		into("inputs", &p.Inputs, d.propertyAssignments),
	)
	switch {
	case d.diagnostics.Errors() > before:
	case p.Pool.Given() == p.Node.Given(), p.Pool.Given() && p.Template.Given(), p.Inputs != nil && !p.Template.Given():
		d.invalid(e.Key, "a processor is a pool, a node, or a node of another template").
			Hintf("write { pool: name }, { node: name } or { template: file, node: name, inputs: {} }")
	default:
		return p
	}
	return nil
}
