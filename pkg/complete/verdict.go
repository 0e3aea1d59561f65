package complete

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// verdict is how one node fares with a filter, where there is no choice for the resolver to make.
type verdict struct {
	// failed counts the clauses that do not hold. The rest is about the first of them.
	failed    int
	at        *modelv1.Range
	why       string
	sensitive bool
}

// selfScope is the scope of a filter in which SELF is the node that is tested.
type selfScope struct{ *scope }

// Query leaves a reference for each of that node's properties, as in a requirement's filter.
func (s selfScope) Query(call *modelv1.Value, arguments []*modelv1.Value) *modelv1.Value {
	if s.types.GetFunction()[call.GetCall().GetFunction()] != nil {
		if _, builtIn := function.Lookup(call.GetCall().GetFunction()); !builtIn {
			return s.refuseCall(call, "this filter")
		}
	}
	leaves := func(v *modelv1.Value) bool { return v.GetText() == query.Relationship || isStub(v) }
	if call.GetCall().GetFunction() != "get_property" || len(arguments) < 2 || arguments[0].GetText() != query.Self || slices.ContainsFunc(arguments, leaves) {
		return s.scope.Query(call, arguments)
	}
	path := arguments[1:]
	if name := path[0].GetText(); len(path) > 1 && s.self.definition(field{name: name}) == nil && s.self.typ.GetCapabilities()[name] != nil {
		path = slices.Insert(slices.Clone(path), 0, value.Text(query.Capability))
	}
	return s.filterRead(call, slices.Concat([]*modelv1.Value{value.Text(query.Target)}, path))
}

// judgeNode tests a node with a filter in which SELF is that node. The filter's
// other names are those of the topology in. It is false after an error.
func (c *completer) judgeNode(e *entity, filter *modelv1.Value, in *completer) (v verdict, ok bool) {
	if filter == nil {
		return v, true
	}
	t := c.compute(subject{kind: "the filter", owner: e}, filter.GetRange(), func() *modelv1.Value {
		v, ok = c.judge(place{Entity: e}, filter, func(clause *modelv1.Value) *modelv1.Value {
			c.evaluator.Scope = selfScope{&scope{completer: in, self: e}}
			return c.evaluator.Evaluate(clause)
		})
		return value.Null()
	})
	settled := c.settle(t) != nil
	return v, ok && settled
}

// judge is an attempt to test a node, at the capability to be bound. evaluate gives each
// clause the form that the resolver takes. It is false after an error, or if it has to wait.
func (c *completer) judge(at place, filter *modelv1.Value, evaluate func(*modelv1.Value) *modelv1.Value) (v verdict, ok bool) {
	for _, written := range appendClauses(nil, filter) {
		clause := evaluate(written)
		if clause == nil || c.waiting() {
			return v, false
		}
		candidate := c.witness(at, clause)
		if candidate == nil {
			return v, false
		}
		why, sensitive := resolve.Judge(c.types, candidate, at.Capability, clause)
		if why == "" {
			continue
		}
		if v.failed++; v.failed == 1 {
			v.at, v.why, v.sensitive = written.GetRange(), why, sensitive
		}
	}
	return v, true
}

// witness describes a node by the values that a clause reads. It is nil after an error, or if it has to wait.
func (c *completer) witness(at place, clause *modelv1.Value) *resolutionv1.Candidate {
	e := at.Entity
	candidate := &resolutionv1.Candidate{Type: e.typ.GetName()}
	for reference := range value.References(clause) {
		if d := c.callsByID[reference.GetOwner()]; d != nil {
			c.diagnostics.Errorf(diag.Unsupported, clause.GetRange(), "this filter cannot read the result of function %q, which is known only at run time", d.GetFunction())
			return nil
		}
		if !readsCandidate(reference) {
			c.diagnostics.Errorf(diag.Unsupported, clause.GetRange(), "this filter cannot read %q of %s, which is known only at run time", reference.GetName(), reference.GetOwner())
			return nil
		}
		for _, capability := range resolve.Places(c.types, e.typ.GetName(), at.Capability, reference) {
			f := field{capability: capability, name: reference.GetName()}
			switch v := c.read(e, f); {
			case v == nil:
				return nil
			case !value.Known(v):
				c.diagnostics.Errorf(diag.Unsupported, clause.GetRange(), "this filter cannot read %s, which is known only at run time", f.of(e))
				return nil
			default:
				show(candidate, f, v)
			}
		}
	}
	return candidate
}
