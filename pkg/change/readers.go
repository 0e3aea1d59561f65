package change

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// reader is an operation's input that reads an attribute or, with no subject, another attribute that does.
type reader struct {
	subject *subject
	duty    plan.Duty
	input   string
	secret  bool
	derived topology.Attribute
	// path leads to the part that it reads.
	path []*modelv1.Value
}

// readers indexes the new model by the attributes that are read at run time.
type readers struct {
	of map[topology.Attribute][]reader
	// ofOwner lists those attributes for each node and relationship.
	ofOwner map[string][]topology.Attribute
	// mapped has the attributes that an operation's output maps to.
	mapped map[topology.Attribute]bool
}

func (c *comparison) indexReaders() *readers {
	index := &readers{map[topology.Attribute][]reader{}, map[string][]topology.Attribute{}, map[topology.Attribute]bool{}}
	var unopened []topology.Attribute
	add := func(r reader, v *modelv1.Value) {
		for reference := range value.References(v) {
			attribute := topology.AttributeOf(reference)
			if index.of[attribute] == nil {
				index.ofOwner[attribute.Owner], unopened = append(index.ofOwner[attribute.Owner], attribute), append(unopened, attribute)
			}
			r.path = reference.GetPath()
			index.of[attribute] = append(index.of[attribute], r)
		}
	}
	for _, s := range c.subjects {
		for _, duty := range s.duties {
			for _, name := range namesOf(nil, duty.Operation.GetInputs()) {
				if v := given(duty.Operation.GetInputs()[name]); !value.Known(v) {
					add(reader{subject: s, duty: duty, input: name, secret: value.Sensitive(v)}, v)
				}
			}
			for _, output := range duty.Operation.GetOutputs() {
				index.mapped[topology.AttributeOf(output.GetMapping().GetReference())] = true
			}
		}
	}
	// A function's result is made from its arguments, as an attribute is from its initial value.
	for _, call := range c.after.Model().GetCalls() {
		for _, name := range namesOf(nil, call.GetOperation().GetInputs()) {
			add(reader{derived: topology.AttributeOf(topology.CallResult(call.GetId()))}, given(call.GetOperation().GetInputs()[name]))
		}
	}
	for ; len(unopened) > 0; unopened = unopened[1:] {
		add(reader{derived: unopened[0]}, c.after.Initial(unopened[0].Reference()))
	}
	return index
}
