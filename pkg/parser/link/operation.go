package link

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

type operationMap = map[string]*modelv1.Operation

func (s Scope) operations(what string, owner *modelv1.Interface, inherited operationMap, declared []*syntax.Operation, open bool) operationMap {
	own := map[string]syntax.Name{}
	return overlay(inherited, declared, func(all operationMap, d *syntax.Operation) (string, *modelv1.Operation) {
		name := d.Name.Text
		if first, repeated := own[name]; repeated {
			s.diagnostics.Errorf(diag.DuplicateName, d.Name.Range, "%s %q is given twice", what, name).
				Relatedf(first.Range, "it is first given here")
		}
		own[name] = d.Name
		if all[name] == nil && !open {
			known := slices.Sorted(maps.Keys(inherited))
			finding := s.diagnostics.Errorf(diag.UnknownOperation, d.Name.Range, "%q has no %s %q", owner.Type, what, name)
			if len(known) > 0 {
				finding.Hintf("it has: %s", strings.Join(known, ", "))
			}
			finding.Suggest(name, slices.Values(append(known, "operations", "inputs")))
		}
		return name, s.operation(owner, all[name], d)
	})
}

func (s Scope) operation(owner *modelv1.Interface, parent *modelv1.Operation, d *syntax.Operation) *modelv1.Operation {
	return &modelv1.Operation{
		Range:          d.Name.Range,
		Description:    cmp.Or(d.Description, parent.GetDescription()),
		Implementation: s.implementation(parent.GetImplementation(), d.Implementation),
		Inputs: overlay(parent.GetInputs(), d.Inputs, func(all definitionMap, input *syntax.Definition) (string, *modelv1.Definition) {
			refined := all[input.Name.Text]
			s.checkFinal(Input, refined, input)
			// An operation's input that has no type of its own takes that of the interface's.
			if refined == nil && !input.Schema.Type.Given() {
				refined = owner.Inputs[input.Name.Text]
			}
			return input.Name.Text, s.definition(Input, refined, input)
		}),
		Outputs: s.definitions(Output, parent.GetOutputs(), d.Outputs),
	}
}

// implementation replaces the inherited one if it names a primary artifact, and otherwise adjusts it.
func (s Scope) implementation(parent *modelv1.Implementation, d *syntax.Implementation) *modelv1.Implementation {
	if d == nil {
		return parent
	}
	i := &modelv1.Implementation{Range: d.Range, Timeout: d.Timeout, OperationHost: d.OperationHost, Retries: d.Retries}
	switch {
	case d.Primary != nil:
		i.Primary = s.artifact(d.Primary)
	case parent != nil:
		i.Primary, i.Dependencies = parent.Primary, slices.Clip(parent.Dependencies)
		i.Timeout, i.OperationHost = cmp.Or(i.Timeout, parent.Timeout), cmp.Or(i.OperationHost, parent.OperationHost)
		i.Processor, i.Retries = parent.Processor, cmp.Or(i.Retries, parent.Retries)
	case !s.orphan:
		s.diagnostics.Errorf(diag.MissingKey, d.Range, `an implementation needs "primary", unless it inherits one`)
	}
	i.Processor = s.processor(i.Processor, d.Processor)
	for _, dependency := range d.Dependencies {
		i.Dependencies = append(i.Dependencies, s.artifact(dependency))
	}
	return i
}

// Operation links an operation that belongs to no interface.
func (s Scope) Operation(d *syntax.Operation) *modelv1.Operation {
	defer s.settle()
	return s.operation(&modelv1.Interface{}, nil, d)
}

// Implementation links an implementation that belongs to no operation.
func (s Scope) Implementation(d *syntax.Implementation) *modelv1.Implementation {
	defer s.settle()
	return s.implementation(nil, d)
}
