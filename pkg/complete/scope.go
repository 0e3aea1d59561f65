package complete

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

type match = query.Match[*entity]

// scope answers the functions that read the template or the graph.
type scope struct {
	*completer
	// self is nil outside nodes and relationships.
	self *entity
	// collective is what SELF means in a group or a policy.
	collective *collective
	// workflow is set within one, whose inputs hide the template's.
	workflow *modelv1.ImperativeWorkflow
	// filtering is set within a node filter, where self's target is a candidate.
	filtering bool
	// requiring is set within an index or an allocation, where SELF may be self's source.
	requiring bool
	// validating is set within a validation or a trigger, whose value() is answered later.
	validating bool
}

// Read implements function.Scope. A reference stays one until run time.
func (s *scope) Read(reference *modelv1.Value) *modelv1.Value { return reference }

// Query implements function.Scope. What has to be waited for stays a stub, so
// that one attempt finds all that a value needs.
func (s *scope) Query(call *modelv1.Value, arguments []*modelv1.Value) *modelv1.Value {
	var answer *modelv1.Value
	name := call.GetCall().GetFunction()
	if _, builtIn := function.Lookup(name); !builtIn {
		return s.callDefined(call, arguments)
	}
	if !slices.ContainsFunc(arguments, isStub) {
		answer = s.answer(call, arguments)
	} else if !s.waiting() {
		s.diagnostics.Errorf(diag.Unsupported, call.GetRange(),
			"the arguments of %s must be known before the deployment starts", name)
	}
	if answer == nil && s.waiting() {
		return call
	}
	return answer
}

func isStub(v *modelv1.Value) bool { return !value.Known(v) }

func (s *scope) answer(call *modelv1.Value, arguments []*modelv1.Value) *modelv1.Value {
	switch name := call.GetCall().GetFunction(); {
	case name == "value" && s.validating:
		return call
	case name == "get_input" && len(arguments) > 0 && s.workflow.GetInputs()[arguments[0].GetText()] != nil:
		return s.workflowInput(call, arguments)
	case name == "get_input" && len(arguments) > 0:
		return s.input(call, arguments)
	case name == "get_nodes_of_type" && len(arguments) == 1:
		return s.ofType(arguments[0].GetText())
	case name == "get_attribute" && s.filtering:
		s.self.runTimeClause = call
		return s.filterRead(call, arguments)
	case name == "get_operation_output" && s.filtering:
		return s.filterOutput(call, arguments)
	case name == "get_property" && s.collective != nil && len(arguments) > 1 && arguments[0].GetText() == query.Self:
		return s.collectiveProperty(call, arguments[1], arguments[2:])
	case (name == "get_property" || name == availableAllocation) && s.filtering:
		return s.filterRead(call, arguments)
	case (name == "get_property" || name == availableAllocation) && s.requiring:
		return s.ofRequirement(arguments).walk(call, arguments, properties, s.reader(call))
	case name == "get_property" || name == availableAllocation:
		return s.walk(call, arguments, properties, s.reader(call))
	case name == "get_attribute":
		return s.walk(call, arguments, attributes, s.attribute)
	case name == "get_operation_output":
		return s.walk(call, arguments, interfaces, s.operationOutput)
	case name == "get_artifact":
		return s.walk(call, arguments, artifacts, s.artifact)
	case name == "node_index" && s.self != nil && s.self.link != nil:
		return value.Int(int64(s.self.source.index))
	case name == "node_index" && s.self != nil, name == "relationship_index" && s.self != nil && s.self.link != nil:
		return value.Int(int64(s.self.index))
	case name == "node_index", name == "relationship_index", name == "value":
		s.diagnostics.Errorf(diag.InvalidPath, call.GetRange(), "%s means nothing here", name)
	default:
		s.diagnostics.Errorf(diag.Unsupported, call.GetRange(), "the function %s is not supported", name)
	}
	return nil
}

func (s *scope) input(call *modelv1.Value, arguments []*modelv1.Value) *modelv1.Value {
	name := arguments[0].GetText()
	t, ok := s.inputs[name]
	if !ok {
		s.diagnostics.Errorf(diag.UndeclaredInput, call.GetRange(), "the template has no input %s", value.Describe(arguments[0])).
			Suggest(name, maps.Keys(s.inputs))
		return nil
	}
	return s.descend(call, s.result(t), s.template.GetInputs()[name].GetSchema(), arguments[1:], subject{kind: "input", name: name})
}

// ofType returns the ids of the nodes of a type.
func (s *scope) ofType(nodeType string) *modelv1.Value {
	if s.tooEarly("the nodes of a type") {
		return nil
	}
	if s.nodesOfType[nodeType] == nil {
		var ids []*modelv1.Value
		for _, e := range s.nodes {
			if schema.Derives(s.types.GetNode(), e.template.GetType(), nodeType) {
				ids = append(ids, value.Text(e.id))
			}
		}
		s.nodesOfType[nodeType] = value.List(ids...)
	}
	return s.nodesOfType[nodeType]
}

// walk follows a path, and reads each name that it leads to.
func (s *scope) walk(call *modelv1.Value, path []*modelv1.Value, kind sought, read func(*modelv1.Value, match) *modelv1.Value) *modelv1.Value {
	result, err := query.Walk(graph{s.completer, kind}, s.self, s.nearest(path))
	if mistake, ok := errors.AsType[*query.Error](err); ok {
		s.reportPath(call, path, kind, mistake)
	}
	if err != nil {
		return stubFor(err, call.GetRange())
	}
	return s.collect(call, result, read)
}

// collect reads what a walk has found.
func (s *scope) collect(call *modelv1.Value, result query.Result[*entity], read func(*modelv1.Value, match) *modelv1.Value) *modelv1.Value {
	switch {
	case !result.All && len(result.Matches) == 0:
		return value.Null()
	case !result.All:
		return read(call, result.Matches[0])
	}
	items := make([]*modelv1.Value, len(result.Matches))
	for i, m := range result.Matches {
		items[i] = read(call, m)
	}
	if slices.Contains(items, nil) {
		return nil
	}
	return value.List(items...)
}

func (s *scope) reportPath(call *modelv1.Value, path []*modelv1.Value, kind sought, mistake *query.Error) {
	what := cmp.Or(call.GetCall().GetFunction(), "the output's mapping")
	finding := s.diagnostics.Errorf(diag.InvalidPath, cmp.Or(mistake.Argument.GetRange(), call.GetRange()), "%s: %s", what, mistake.Message)
	if mistake.Choices == nil || value.Sensitive(mistake.Argument) {
		return
	}
	finding.Suggest(mistake.Argument.GetText(), mistake.Choices)
	if kind == properties {
		if result, err := query.Walk(graph{s.completer, attributes}, s.self, path); err == nil && len(result.Matches) > 0 {
			finding.Hintf("it is an attribute: read it with get_attribute")
		}
	}
}

func (s *scope) property(call *modelv1.Value, m match) *modelv1.Value {
	if e := m.Entity; e.node != nil && (e.selecting || e.isOpen()) {
		return s.unselected(call, m)
	}
	f := field{capability: m.Capability, name: m.Name}
	return s.descend(call, s.read(m.Entity, f), m.Entity.definition(f).GetSchema(), m.Rest, f.of(m.Entity))
}

// descend follows keys into v, whose schema is given. A nil or null stays so.
func (s *scope) descend(call, v *modelv1.Value, of *modelv1.Schema, keys []*modelv1.Value, about subject) *modelv1.Value {
	for i, key := range keys {
		switch r := v.GetReference(); {
		case value.IsNull(v):
			return v
		case r != nil:
			deeper := messages.Shallow(r)
			deeper.Path = slices.Concat(r.GetPath(), keys[i:])
			return value.InPlaceOf(value.Ref(deeper), v)
		case v.GetCall() != nil:
			s.diagnostics.Errorf(diag.Unsupported, call.GetRange(), "%s cannot read a part of %s, which %s computes at run time",
				call.GetCall().GetFunction(), about, v.GetCall().GetFunction())
			return nil
		}
		declared := s.types.GetData()[of.GetType()].GetProperties()[key.GetText()]
		of = s.partSchema(of, key)
		var err error
		if v, err = value.Descend(v, keys[i:i+1]); err != nil && declared != nil {
			return value.Null() // an optional field that is left out
		} else if err != nil {
			s.diagnostics.Errorf(diag.InvalidPath, call.GetRange(), "%s: in %s, %v", call.GetCall().GetFunction(), about, err)
			return nil
		}
	}
	return v
}

// partSchema returns the schema of what a key or an index leads to, or nil.
func (c *completion) partSchema(of *modelv1.Schema, key *modelv1.Value) *modelv1.Schema {
	data := c.types.GetData()[of.GetType()]
	return cmp.Or(data.GetProperties()[key.GetText()].GetSchema(), of.GetEntry(), data.GetSchema().GetEntry())
}

// attribute returns a reference. It waits for the value that the attribute starts
// with, for that may be a secret, or lead back here.
func (s *scope) attribute(call *modelv1.Value, m match) *modelv1.Value {
	f := field{capability: m.Capability, name: m.Name, attribute: true}
	d := m.Entity.definition(f)
	if m.Entity.written(f) == nil {
		f.attribute = false
		d = cmp.Or(d, m.Entity.definition(f))
	}
	initial := s.read(m.Entity, f)
	if m.Name == ipAddress && s.takesHostAddress(m.Entity, m.Capability) {
		initial = s.result(s.address(m.Entity))
	}
	if initial == nil {
		return nil
	}
	reference := referenceTo(call, m)
	if len(s.types.GetFunction()) > 0 {
		put(&s.referenced, topology.AttributeOf(reference.GetReference()), d.GetSchema())
	}
	if nested, err := value.Descend(initial, m.Rest); err == nil {
		initial = nested
	}
	if d.GetSensitive() || initial.GetSensitive() {
		return value.MarkSensitive(reference)
	}
	return reference
}

func referenceTo(call *modelv1.Value, m match) *modelv1.Value {
	return value.At(value.Ref(&modelv1.Reference{Owner: m.Entity.id, Capability: m.Capability, Name: m.Name, Path: m.Rest}), call.GetRange())
}

// artifact leaves a stub, since only the host of an operation knows the path.
func (s *scope) artifact(call *modelv1.Value, m match) *modelv1.Value {
	use := artifact.Use{Node: m.Entity.id, Name: m.Name, Remove: len(m.Rest) > 1 && m.Rest[1].GetBoolean()}
	if len(m.Rest) > 0 && m.Rest[0].GetText() != "LOCAL_FILE" {
		use.Location = m.Rest[0].GetText()
		if !filepath.IsAbs(use.Location) && !filepath.IsLocal(use.Location) {
			s.diagnostics.Errorf(diag.InvalidDeployPath, call.GetRange(), "get_artifact cannot put artifact %q at %s", m.Name, value.Describe(m.Rest[0])).
				Hintf("give LOCAL_FILE, an absolute path, or a path within the working directory")
			return nil
		}
	} else if use.Remove {
		// The artifact's usual place is shared with other operations, so this one gets a copy.
		use.Location = artifact.Temporary
	}
	return value.At(use.Stub(), call.GetRange())
}
