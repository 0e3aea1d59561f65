package complete

import (
	"errors"
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// derivation is what a node filter reads of a candidate beyond its properties: a
// value at the end of its relationships, or what is left of an amount. The
// resolver gets the result as one more property of the candidate.
type derivation struct {
	call *modelv1.Value
	// path starts at the candidate, or at its capability if ofCapability is set.
	path         []*modelv1.Value
	ofCapability bool
}

// derive returns the name of the property that stands for a path from a candidate.
func (c *completer) derive(call *modelv1.Value, reference *modelv1.Reference, path []*modelv1.Value) string {
	steps := make([]string, len(path))
	for i, step := range path {
		steps[i] = value.String(value.Redact(step))
	}
	name, function := strings.Join(steps, "."), call.GetCall().GetFunction()
	d := &derivation{call: call, path: path, ofCapability: reference.GetOwner() == query.Capability || reference.GetCapability() != ""}
	switch {
	case function == availableAllocation:
		name, d.ofCapability = function+"("+name+")", d.ofCapability || steps[0] != query.Relationship
	case d.ofCapability:
		name = query.Capability + "." + name
	}
	// Paths that read alike may still differ, as in a secret.
	for c.derived[name] != nil && (c.derived[name].ofCapability != d.ofCapability || !slices.EqualFunc(c.derived[name].path, path, value.Equal)) {
		name += "'"
	}
	if c.derived[name] == nil {
		put(&c.derived, name, d)
	}
	return name
}

// derivedTask returns the task that follows a derivation from a candidate. Its
// value is null where the path leads nowhere, as for a property that is absent.
func (c *completer) derivedTask(e *entity, f field, d *derivation) *task {
	if e.values[f] == nil {
		put(&e.values, f, c.compute(f.of(e), d.call.GetRange(), func() *modelv1.Value { return c.follow(e, f.capability, d) }))
	}
	return e.values[f]
}

func (c *completer) follow(e *entity, capability string, d *derivation) *modelv1.Value {
	if d.ofCapability != (capability != "") {
		return value.Null()
	}
	path := []*modelv1.Value{value.Text(query.Self)}
	if d.ofCapability {
		path = append(path, value.Text(query.Capability), value.Text(capability))
	}
	result, err := query.Walk(graph{c, properties}, e, append(path, d.path...))
	if _, mistaken := errors.AsType[*query.Error](err); mistaken {
		return value.Null()
	} else if err != nil {
		return stubFor(err, d.call.GetRange())
	}
	s := &scope{completer: c, self: e, filtering: true}
	return s.collect(d.call, result, s.reader(d.call))
}

// reader returns how get_property or available_allocation reads the name that its path leads to.
func (s *scope) reader(call *modelv1.Value) func(*modelv1.Value, match) *modelv1.Value {
	if call.GetCall().GetFunction() == availableAllocation {
		return s.available
	}
	return s.property
}
