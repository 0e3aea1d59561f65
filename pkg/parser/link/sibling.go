package link

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// CheckSiblings checks the validations by which the properties of a node, a group or a policy
// depend on one another, where the template writes them out. The rest wait for the processor.
func (s Scope) CheckSiblings(t *modelv1.Type, properties map[string]*modelv1.Value) {
	for name, v := range properties {
		def := t.Properties[name]
		if clauses := s.checker.Dependent(def.GetSchema()); len(clauses) > 0 {
			s.fileChecker().Recheck(&modelv1.Check{Subject: Property.of(name), Value: v, Definition: def, Clauses: clauses}, siblings(properties))
		}
	}
}

// siblings is a function.Scope that knows only SELF's literal properties.
type siblings map[string]*modelv1.Value

func (siblings) Read(reference *modelv1.Value) *modelv1.Value { return reference }

func (s siblings) Query(call *modelv1.Value, path []*modelv1.Value) *modelv1.Value {
	if call.GetCall().GetFunction() == "get_property" && len(path) == 2 && path[0].GetText() == "SELF" {
		if v := s[path[1].GetText()]; v != nil && value.Known(v) {
			return v
		}
	}
	return call
}
