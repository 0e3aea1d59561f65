package link

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// processor returns the one that d declares, or else the inherited one.
func (s Scope) processor(inherited *modelv1.Processor, d *syntax.Processor) *modelv1.Processor {
	if d == nil {
		return inherited
	}
	s.hasProcessors = true
	p := &modelv1.Processor{Range: d.Range, Pool: d.Pool.Text, Node: d.Node.Text}
	if d.Template.Given() {
		var inside bool
		if p.Template, inside = s.names.Locate(d.Template); !inside {
			return nil
		}
	}
	p.Inputs = overlay(nil, d.Inputs, func(_ map[string]*modelv1.Value, a syntax.Assignment) (string, *modelv1.Value) {
		return a.Name.Text, s.Unchecked(a)
	})
	return p
}

// HasProcessors reports whether anything linked so far names a processor.
func (l *Linker) HasProcessors() bool { return l.hasProcessors }
