package engine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// reading evaluates the model's stubs against the attributes as they are now.
type reading struct {
	*Deployment
	diagnostics diag.List
	// Attributes whose initial value has been worked out.
	worked map[topology.Attribute]resolved
	// Values that count as set, though they are not yet.
	proposed attributes
	// Set while a step's inputs are read.
	stager *stager
	// The place in a workflow whose inputs the stubs read, if any.
	site *modelv1.Site
}

// resolved is a stub's value, or else why it has none. Both are empty after an error.
type resolved struct {
	value *modelv1.Value
	// An attribute that it needs, and that nothing has set.
	unset *topology.Attribute
}

func (d *Deployment) read() *reading {
	return &reading{Deployment: d, worked: map[topology.Attribute]resolved{}}
}

func (r *reading) checker() *schema.Checker {
	return &schema.Checker{Types: r.Model().GetTypes(), Mode: schema.Convert, Diagnostics: &r.diagnostics}
}

// resolve evaluates v, and checks it against its definition now that it is known.
func (r *reading) resolve(v *modelv1.Value, definition *modelv1.Definition, subject string) resolved {
	if value.Known(v) {
		return resolved{value: value.OrNull(v)}
	}
	scope := &scope{reading: r}
	evaluator := function.Evaluator{Types: r.Model().GetTypes(), Scope: scope, Diagnostics: &r.diagnostics}
	switch v = evaluator.Evaluate(v); {
	case v == nil:
		return resolved{}
	case !value.Known(v):
		return resolved{unset: scope.unset}
	case definition == nil:
		return resolved{value: v}
	default:
		return resolved{value: r.checker().Conform(v, definition, subject)}
	}
}

// current returns an attribute's value.
func (r *reading) current(key topology.Attribute) resolved {
	if v := cmp.Or(r.proposed[key], r.attribute(key)); v != nil {
		return resolved{value: v}
	}
	if key.Owner == topology.Workflow {
		return r.workflowInput(key.Name)
	}
	if key == (topology.Attribute{Owner: key.Owner, Name: "state"}) {
		if custom := r.customState(key.Owner); custom != "" {
			return resolved{value: value.Text(custom)}
		}
		if r.graph.Node(key.Owner) != nil {
			return resolved{value: value.Text(plan.StateName(r.State(key.Owner)))}
		}
	}
	result, ok := r.worked[key]
	if !ok {
		result = resolved{unset: &key}
		if initial := r.graph.Initial(key.Reference()); !value.IsNull(initial) {
			result = r.resolve(initial, r.graph.Definition(key.Reference()), key.String())
		}
		r.worked[key] = result
	}
	return result
}

// err returns the errors so far as the cause of a step's failure.
func (r *reading) err() error {
	var errs []error
	for _, d := range r.diagnostics.All() {
		if d.GetSeverity() == modelv1.Severity_SEVERITY_ERROR {
			errs = append(errs, errors.New(d.GetMessage()))
		}
	}
	return errors.Join(errs...)
}

// scope answers the references of one stub.
type scope struct {
	*reading
	unset *topology.Attribute
}

// Read leaves the reference a stub if its attribute is not set.
func (s *scope) Read(reference *modelv1.Value) *modelv1.Value {
	key := topology.AttributeOf(reference.GetReference())
	whole := s.current(key)
	if whole.unset != nil {
		s.unset = whole.unset
		return reference
	}
	if whole.value == nil {
		return nil
	}
	part, err := value.Descend(whole.value, reference.GetReference().GetPath())
	if err != nil {
		s.diagnostics.Errorf(diag.UnreadableAttribute, reference.GetRange(), "%s: %v", key, err)
		return nil
	}
	return value.InPlaceOf(part, reference)
}

// Query answers get_artifact. The processor has answered every other query of a model.
func (s *scope) Query(call *modelv1.Value, _ []*modelv1.Value) *modelv1.Value {
	if use, ok := artifact.UseOf(call); ok {
		return s.artifactPath(use)
	}
	s.diagnostics.Errorf(diag.Unsupported, call.GetRange(), "%s cannot be evaluated at run time", call.GetCall().GetFunction())
	return nil
}

// Outputs evaluates the template's outputs. One that reads an attribute which is
// not set, or that cannot be evaluated, is null.
func (d *Deployment) Outputs() (map[string]*modelv1.Value, []*modelv1.Diagnostic) {
	r := d.read()
	outputs := r.outputs(d.Model().GetOutputs())
	return outputs, r.diagnostics.All()
}

func (r *reading) outputs(definitions map[string]*modelv1.Definition) map[string]*modelv1.Value {
	outputs := map[string]*modelv1.Value{}
	for name, definition := range definitions {
		outputs[name] = value.OrNull(r.resolve(definition.GetValue(), definition, fmt.Sprintf("output %q", name)).value)
	}
	return outputs
}

// Reader returns a function that gives the current value of a property or an
// attribute, or nil if it has none. It serves until the next event.
func (d *Deployment) Reader() func(*modelv1.Reference) *modelv1.Value {
	r := d.read()
	return func(reference *modelv1.Reference) *modelv1.Value {
		return r.current(topology.AttributeOf(reference)).value
	}
}
