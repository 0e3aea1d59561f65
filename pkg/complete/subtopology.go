package complete

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// subtopology is a topology that processors name. A model has it once, however many do.
type subtopology struct {
	*completer
	// uses holds those processors. The first gives the topology its inputs.
	uses []processorUse
}

// processorUse is a processor, and the node or relationship that SELF means in its inputs.
type processorUse struct {
	*modelv1.Processor
	by *entity
}

// addSubtopologies completes the topologies that processors name, and those that theirs do.
func (c *completer) addSubtopologies(ctx context.Context, resolver Resolver) error {
	templates := c.template.GetSubtopologies()
	if len(templates) == 0 {
		return nil
	}
	known := map[string]*subtopology{}
	for users := c.everyNode(nil); len(users) > 0 && !c.exhausted && !c.overflowed; users = users[1:] {
		for _, use := range subtopologyUses(users[0]) {
			if sub := known[use.GetTemplate()]; sub != nil {
				sub.uses = append(sub.uses, use)
				continue
			}
			i := slices.IndexFunc(templates, func(t *modelv1.Template) bool { return t.GetRange().GetFile() == use.GetTemplate() })
			sub := &subtopology{c.newCompleter(templates[i]), []processorUse{use}}
			known[use.GetTemplate()], c.subtopologies = sub, append(c.subtopologies, sub)
			if err := sub.complete(ctx, resolver); err != nil {
				return err
			}
			users = sub.everyNode(users)
		}
	}
	return nil
}

// subtopologyUses returns the processors with a template that a node and its relationships have.
func subtopologyUses(e *entity) []processorUse {
	if e.origin != nil || e.inner != nil {
		return nil
	}
	var uses []processorUse
	add := func(by *entity, p *modelv1.Processor) {
		if p.GetTemplate() != "" {
			uses = append(uses, processorUse{p, by})
		}
	}
	for _, by := range append([]*entity{e}, e.outgoing...) {
		if by != e && by.target == nil {
			continue
		}
		for _, iface := range by.assigned.GetInterfaces() {
			for _, operation := range iface.GetOperations() {
				i := operation.GetImplementation()
				add(by, cmp.Or(i.GetProcessor(), i.GetPrimary().GetProcessor()))
			}
		}
	}
	slices.SortStableFunc(uses, func(a, b processorUse) int {
		return cmp.Or(cmp.Compare(a.GetRange().GetFile(), b.GetRange().GetFile()), cmp.Compare(a.GetRange().GetLine(), b.GetRange().GetLine()))
	})
	return uses
}

func (s *subtopology) complete(ctx context.Context, resolver Resolver) error {
	first := s.uses[0]
	s.subtopology = first.GetTemplate()
	for name := range s.template.GetInputs() {
		s.inputs[name] = s.input(first, name)
	}
	s.instantiate()
	if err := s.fulfil(ctx, resolver); err != nil {
		return err
	}
	s.exhausted = s.overflowed
	return s.substitute(ctx, resolver)
}

// input returns the task of an input as one processor gives it. Its functions read the user's topology.
func (s *subtopology) input(use processorUse, name string) *task {
	d, about := s.template.GetInputs()[name], subject{kind: "input", name: s.scoped(name)}
	written := use.GetInputs()[name]
	if written == nil {
		return s.valueTask(nil, value.OrNull(given(d)), d, about)
	}
	if value.Known(written) {
		return s.compute(about, written.GetRange(), func() *modelv1.Value { return s.conformMapped(written, d, about, written.GetRange()) })
	}
	return use.by.home.valueTask(use.by, written, d, about)
}

// describe adds the topology's groups, policies and workflows, and makes sure that its users agree on its inputs.
func (s *subtopology) describe(model *modelv1.Model) {
	inputs := s.settleInputs()
	s.addManagement(model)
	for _, name := range slices.Sorted(maps.Keys(s.template.GetInputs())) {
		ours := value.OrNull(inputs[name])
		for _, use := range s.uses[1:] {
			theirs := s.settle(s.input(use, name))
			if theirs == nil || s.settle(s.inputs[name]) == nil || value.Equal(ours, theirs) {
				continue
			}
			s.diagnostics.Errorf(diag.InvalidProcessor, use.GetRange(), "%s and %s give %q different values for its input %q", s.uses[0].by, use.by, s.subtopology, name).
				Relatedf(s.uses[0].GetRange(), "this is the other").
				Hintf("a deployment has one such topology, so every processor that names it must give it the same inputs").
				Sensitive(s.template.GetInputs()[name].GetSensitive())
			break
		}
	}
}
