package grammar

import (
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// extension is a field that Tutti adds to every version of TOSCA.
func (d *decoder) extension(f field) field {
	read := f.read
	f.read = func(e entry) {
		d.diagnostics.Notef(diag.Extension, e.Key.Range(), "%q is an extension of Tutti's", e.Key.Text)
		read(e)
	}
	return f
}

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

func (d *decoder) retries(e entry) *uint32 { return new(d.countFrom(0)(e)) }

// countFrom decodes a whole number that is no less than least.
func (d *decoder) countFrom(least int64) func(entry) uint32 {
	const most = 1<<31 - 1
	return func(e entry) uint32 {
		if e.Value.Kind != yamlfile.Integer || e.Value.Int() < least || e.Value.Int() > most {
			d.invalid(e.Value, "%q must be a whole number, from %d to %d", e.Key.Text, least, most)
			return 0
		}
		return uint32(e.Value.Int())
	}
}
