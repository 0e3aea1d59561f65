package resolve

import (
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Places returns where a clause's reference is sought on a node of some type, in
// order, when bound is the capability to be bound. Each is a capability's name,
// or empty for the node itself.
func Places(types *modelv1.Types, nodeType, bound string, reference *modelv1.Reference) []string {
	return appendPlaces(nil, types, nodeType, bound, reference)
}

func appendPlaces(places []string, types *modelv1.Types, nodeType, bound string, reference *modelv1.Reference) []string {
	wanted := reference.GetCapability()
	switch {
	case reference.GetOwner() == query.Capability:
		return append(places, bound)
	case wanted == "":
		return append(places, bound, "")
	}
	definitions := types.GetNode()[nodeType].GetCapabilities()
	if _, ok := definitions[wanted]; ok {
		return append(places, wanted)
	}
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		if schema.Derives(types.GetCapability(), definitions[name].GetType(), wanted) {
			places = append(places, name)
		}
	}
	return places
}

// filter tests clauses against one slot at a time.
type filter struct {
	evaluator function.Evaluator
	slot      *slot
	problems  diag.List
}

func newFilter(types *modelv1.Types) *filter {
	f := &filter{}
	f.evaluator = function.Evaluator{Types: types, Scope: f, Diagnostics: &f.problems}
	return f
}

func (f *filter) passes(s *slot, clauses []*modelv1.Value) bool {
	return !slices.ContainsFunc(clauses, func(clause *modelv1.Value) bool { return !f.holds(s, clause) })
}

// holds is false too for a clause that cannot be applied to the slot's values.
func (f *filter) holds(s *slot, clause *modelv1.Value) bool {
	f.slot, f.problems = s, diag.List{}
	return f.evaluator.Evaluate(clause).GetBoolean()
}

// obstacle says why the last clause that was tested could not be applied, if it could not.
func (f *filter) obstacle() string {
	if f.problems.Errors() == 0 {
		return ""
	}
	return f.problems.All()[0].GetMessage()
}

// read returns null for what the candidate does not have.
func (f *filter) read(s *slot, reference *modelv1.Reference) *modelv1.Value {
	for _, place := range appendPlaces(make([]string, 0, 2), f.evaluator.Types, s.candidate.GetType(), s.capability, reference) {
		properties := s.candidate.GetProperties()
		if place != "" {
			properties = s.candidate.GetCapabilities()[place].GetProperties()
		}
		if v := properties[reference.GetName()]; !value.IsNull(v) {
			if nested, err := value.Descend(v, reference.GetPath()); err == nil && nested != nil {
				return nested
			}
			break
		}
	}
	return value.Null()
}

// Read implements function.Scope.
func (f *filter) Read(reference *modelv1.Value) *modelv1.Value {
	return f.read(f.slot, reference.GetReference())
}

// Query implements function.Scope. The processor has answered every query.
func (f *filter) Query(call *modelv1.Value, _ []*modelv1.Value) *modelv1.Value {
	f.problems.Errorf(diag.Unsupported, call.GetRange(), "%s cannot be used in a node filter", call.GetCall().GetFunction())
	return nil
}
