package complete

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// outputRead is an output of an operation that get_operation_output reads.
type outputRead struct {
	iface, operation, name string
	at                     *modelv1.Range
}

func (s *scope) operationOutput(call *modelv1.Value, m match) *modelv1.Value {
	if len(m.Rest) < 2 {
		s.diagnostics.Errorf(diag.InvalidPath, call.GetRange(), "get_operation_output needs an entity, an interface, an operation and an output")
		return nil
	}
	e, read := m.Entity, outputRead{m.Name, m.Rest[0].GetText(), m.Rest[1].GetText(), call.GetRange()}
	operations := e.assigned.GetInterfaces()[read.iface].GetOperations()
	operation := operations[read.operation]
	if operation.GetImplementation() == nil {
		s.diagnostics.Errorf(diag.InvalidPath, cmp.Or(m.Rest[0].GetRange(), call.GetRange()),
			"get_operation_output: %s does not implement the operation %s of interface %q", e, value.Describe(m.Rest[0]), read.iface).
			Suggest(read.operation, maps.Keys(operations))
		return nil
	}
	e.outputsRead = append(e.outputsRead, read)
	reference := value.At(value.Ref(&modelv1.Reference{
		Owner: e.id, Operation: read.iface + "." + read.operation, Name: read.name, Path: m.Rest[2:],
	}), call.GetRange())
	if d := operation.GetOutputs()[read.name]; d.GetSensitive() || d == nil && schema.SensitiveName(read.name) {
		return value.MarkSensitive(reference)
	}
	return reference
}

// declareOutputsRead makes sure that each operation gives what is read of it.
// It copies what it changes, since entities share interfaces.
func (e *entity) declareOutputsRead(interfaces map[string]*modelv1.Interface) {
	for _, read := range e.outputsRead {
		iface := interfaces[read.iface]
		operation := iface.GetOperations()[read.operation]
		if operation == nil || operation.GetOutputs()[read.name] != nil {
			continue
		}
		outputs := maps.Clone(operation.GetOutputs())
		put(&outputs, read.name, &modelv1.Definition{Range: read.at, Sensitive: schema.SensitiveName(read.name)})
		operations := maps.Clone(iface.GetOperations())
		operations[read.operation] = withParameters(operation, operation.GetImplementation(), operation.GetInputs(), outputs)
		interfaces[read.iface] = withOperations(iface, operations, iface.GetNotifications())
	}
}

// interfaces returns what an entity implements, in the model's form.
func (c *completer) interfaces(e *entity) map[string]*modelv1.Interface {
	var all map[string]*modelv1.Interface
	for name, written := range e.assigned.GetInterfaces() {
		iface := c.constant[written]
		if iface == nil {
			evaluations := c.evaluations
			iface = withOperations(written, c.operations(e, name, written, written.GetOperations()), c.operations(e, name, nil, written.GetNotifications()))
			if c.evaluations == evaluations {
				c.constant[written] = iface
			}
		}
		if len(iface.GetOperations())+len(iface.GetNotifications()) > 0 {
			put(&all, name, iface)
		}
	}
	return c.withTriggered(e, all)
}

func (c *completer) operations(e *entity, ifaceName string, iface *modelv1.Interface, written map[string]*modelv1.Operation) map[string]*modelv1.Operation {
	var operations map[string]*modelv1.Operation
	for name, operation := range written {
		// A notification, for which iface is nil, needs none.
		if operation.GetImplementation() == nil && iface != nil {
			continue
		}
		var outputs map[string]*modelv1.Definition
		for output, d := range operation.GetOutputs() {
			put(&outputs, output, c.operationOutputDefinition(e, d))
			about := subject{kind: "output", name: output, operation: ifaceName + "." + name, owner: e}
			c.noteChecks(e, value.Ref(&modelv1.Reference{Owner: e.id, Operation: about.operation, Name: output}), d, about)
		}
		inputs := c.operationInputs(e, ifaceName+"."+name, iface.GetInputs(), operation)
		put(&operations, name, withParameters(operation, c.implementation(e, operation.GetImplementation()), inputs, outputs))
	}
	return operations
}

// operationInputs folds an interface's inputs into an operation's own, and
// leaves out those with no value.
func (c *completer) operationInputs(e *entity, operationName string, common map[string]*modelv1.Definition, operation *modelv1.Operation) map[string]*modelv1.Definition {
	var inputs map[string]*modelv1.Definition
	add := func(name string, d *modelv1.Definition, written *modelv1.Value) {
		about := subject{kind: "input", name: name, operation: operationName, owner: e}
		if v := c.settle(c.valueTask(e, written, d, about)); !value.IsNull(v) {
			c.noteChecks(e, v, d, about)
			input := withValue(d, v, nil)
			if end := endRead(written); end != modelv1.End_END_UNSPECIFIED {
				input = messages.Shallow(input)
				input.End = end
			}
			if input != d {
				input.Queries = c.queriesIn(written)
			}
			put(&inputs, name, input)
		}
	}
	for name, d := range common {
		if written := given(d); written != nil && operation.GetInputs()[name] == nil {
			add(name, d, written)
		}
	}
	for name, d := range operation.GetInputs() {
		if written := cmp.Or(d.GetValue(), common[name].GetValue(), d.GetDefault(), common[name].GetDefault()); written != nil {
			add(name, d, written)
		} else if d.GetRequired() {
			// What follows depends on the entity and its topology, so the interface is not constant.
			if c.evaluations++; c.passedByCall(operationName, name) {
				put(&inputs, name, d)
				continue
			}
			c.diagnostics.Errorf(diag.MissingOperationInput, cmp.Or(operation.GetImplementation().GetRange(), d.GetRange()),
				"%s is required, but has no value", subject{kind: "input", name: name, operation: operationName, owner: e}).
				Relatedf(d.GetRange(), "it is defined here")
		}
	}
	return inputs
}

// queriesIn returns the properties and inputs that a value names outright, or nil.
func (c *completion) queriesIn(written *modelv1.Value) *modelv1.Queries {
	queries, known := c.queries[written]
	if known {
		return queries
	}
	value.Contains(written, func(v *modelv1.Value) bool {
		call := v.GetCall()
		if name := call.GetFunction(); (name == "get_property" || name == "get_input") &&
			!slices.ContainsFunc(call.GetArguments(), isStub) && !slices.ContainsFunc(call.GetArguments(), value.Sensitive) {
			text := call.GetFunction() + value.String(value.List(call.GetArguments()...))
			queries = &modelv1.Queries{Texts: append(queries.GetTexts(), text), Bare: v == written}
		}
		return false
	})
	put(&c.queries, written, queries)
	return queries
}

// endRead returns the end of its relationship that a value reads, if it reads just one.
func endRead(written *modelv1.Value) modelv1.End {
	reads := func(keyword string) bool {
		return value.Contains(written, func(v *modelv1.Value) bool {
			path := v.GetCall().GetArguments()
			if len(path) > 0 && path[0].GetText() == query.Self {
				path = path[1:]
			}
			signature, _ := function.Lookup(v.GetCall().GetFunction())
			return signature.IsQuery() && len(path) > 0 && path[0].GetText() == keyword
		})
	}
	switch source, target := reads(query.Source), reads(query.Target); {
	case source && !target:
		return modelv1.End_END_SOURCE
	case target && !source:
		return modelv1.End_END_TARGET
	default:
		return modelv1.End_END_UNSPECIFIED
	}
}

// given returns the value that a parameter has, or nil.
func given(d *modelv1.Definition) *modelv1.Value { return cmp.Or(d.GetValue(), d.GetDefault()) }

// operationOutputDefinition turns an output's mapping into a reference.
func (c *completer) operationOutputDefinition(e *entity, d *modelv1.Definition) *modelv1.Definition {
	mapping := d.GetMapping()
	if mapping == nil {
		return d
	}
	reference := c.settle(c.compute(subject{}, mapping.GetRange(), func() *modelv1.Value {
		s := &scope{completer: c, self: e}
		if path := c.evaluate(s, mapping); path != nil && !c.waiting() {
			return s.walk(mapping, path.GetList().GetItems(), attributes, referenceTo)
		}
		return nil
	}))
	if reference != nil && reference.GetReference() == nil {
		c.diagnostics.Errorf(diag.InvalidPath, mapping.GetRange(), "the output's mapping does not lead to exactly one attribute from %s", e)
	}
	return withValue(d, d.GetValue(), reference)
}

func (c *completer) implementation(e *entity, written *modelv1.Implementation) *modelv1.Implementation {
	evaluations := c.evaluations
	primary := c.artifact(e, written.GetPrimary())
	var dependencies []*modelv1.Artifact
	for _, dependency := range written.GetDependencies() {
		dependencies = append(dependencies, c.artifact(e, dependency))
	}
	if c.evaluations == evaluations {
		return written
	}
	evaluated := messages.Shallow(written)
	evaluated.Primary, evaluated.Dependencies = primary, dependencies
	return evaluated
}

func (c *completer) artifact(e *entity, written *modelv1.Artifact) *modelv1.Artifact {
	definitions := c.types.GetArtifact()[written.GetType()].GetProperties()
	about := func(name string) subject { return subject{kind: "artifact property", name: name, owner: e} }
	evaluated := written
	if hasStubs(written.GetProperties()) {
		evaluated = messages.Shallow(written)
		evaluated.Properties = c.settleAll(written.GetProperties(), func(name string) *task {
			return c.valueTask(e, written.GetProperties()[name], definitions[name], about(name))
		})
	}
	for name, v := range evaluated.GetProperties() {
		c.noteChecks(e, v, definitions[name], about(name))
	}
	return evaluated
}

func withOperations(iface *modelv1.Interface, operations, notifications map[string]*modelv1.Operation) *modelv1.Interface {
	copied := messages.Shallow(iface)
	copied.Inputs, copied.Operations, copied.Notifications = nil, operations, notifications
	return copied
}

func withParameters(operation *modelv1.Operation, implementation *modelv1.Implementation, inputs, outputs map[string]*modelv1.Definition) *modelv1.Operation {
	copied := messages.Shallow(operation)
	copied.Implementation, copied.Inputs, copied.Outputs = implementation, inputs, outputs
	return copied
}

func withValue(d *modelv1.Definition, v, mapping *modelv1.Value) *modelv1.Definition {
	if v == d.GetValue() && mapping == d.GetMapping() {
		return d
	}
	copied := messages.Shallow(d)
	copied.Value, copied.Mapping = v, mapping
	return copied
}
