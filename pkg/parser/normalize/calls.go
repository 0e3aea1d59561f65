package normalize

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// checkCalls checks the names in every function that the template ends up with,
// be it its own or a type's. A type's default that is overridden is never read.
func (n *normalizer) checkCalls() { n.visitor().template(n.template) }

func (n *normalizer) visitor() visitor { return visitor{onValue: n.checkValue} }

func (n *normalizer) checkValue(v *modelv1.Value) {
	switch kind := v.GetKind().(type) {
	case *modelv1.Value_List:
		for _, item := range kind.List.Items {
			n.checkValue(item)
		}
	case *modelv1.Value_Map:
		for _, entry := range kind.Map.Entries {
			n.checkValue(entry.Value)
		}
	case *modelv1.Value_Call:
		n.checkCall(kind.Call)
		for _, argument := range kind.Call.Arguments {
			n.checkValue(argument)
		}
	}
}

func (n *normalizer) checkCall(call *modelv1.Call) {
	switch call.Function {
	case "get_input":
		if name, ok := n.firstName(call); ok && n.template.Inputs[name] == nil {
			n.diagnostics.Errorf(diag.UnknownInput, call.Arguments[0].GetRange(), "there is no input %q", name).
				Suggest(name, candidates(n, n.template.Inputs))
		}
	case "get_property", "get_attribute", "get_operation_output", "get_artifact":
		keywords := []string{"SELF", "SOURCE", "TARGET", "HOST"}
		name, ok := n.firstName(call)
		if ok && !slices.Contains(keywords, name) && n.nodes[name] == nil && n.relationships[name] == nil {
			n.diagnostics.Errorf(diag.UnknownNode, call.Arguments[0].GetRange(), "there is no node template %q", name).
				Suggest(name, slices.Values(keywords)).Suggest(name, candidates(n, n.nodes))
		}
	}
}

// firstName returns a query's first argument, unless that is computed or is not a name.
func (n *normalizer) firstName(call *modelv1.Call) (string, bool) {
	first := call.Arguments[0]
	switch {
	case first.GetCall() != nil:
		return "", false
	case first.GetList() != nil, first.GetMap() != nil, value.IsNull(first):
		n.diagnostics.Errorf(diag.InvalidArgument, first.GetRange(), "the first argument of %s must be a name", call.Function)
		return "", false
	default:
		return value.String(first), true
	}
}
