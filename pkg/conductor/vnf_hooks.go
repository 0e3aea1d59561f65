package conductor

import (
	"maps"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/vnfd"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

// The interface of the hooks, and the input that they all have.
const vnflcm, additionalParameters = "Vnflcm", "additional_parameters"

// hookName returns SOL001's name for an operation.
func hookName(operation nfvv1.Operation) string {
	if operation == nfvv1.Operation_OPERATION_MODIFY_INFO {
		return "modify_information"
	}
	return strings.ToLower(vnfm.OperationName(operation))
}

// addHooks surrounds a draft's plan with the Vnflcm operations that the VNF implements.
// The operation itself runs while the VNF is up: before it is stopped or removed, and otherwise after the work.
func (p vnfPlanner) addHooks(draft *vnfDraft) []*modelv1.Diagnostic {
	name := hookName(p.work.Operation)
	before, after := []string{name + "_start"}, []string{name, name + "_end"}
	if p.work.Shape == nil || p.work.Stopped && p.work.Operation == nfvv1.Operation_OPERATION_OPERATE {
		before, after = append(before, name), after[1:]
	}
	first, last := draft.standing.GetModel(), draft.model
	if first == nil {
		first = last
	} else if last == nil {
		last = first
	}
	var then []*modelv1.Value
	if p.work.Shape != nil {
		then = describe(vnfd.Resources(last, nil), addressStub)
	}
	now := describe(existing(draft.standing), func(r *nfvv1.Resource) *modelv1.Value { return value.Text(r.GetAddress()) })
	draft.given = map[string]*modelv1.Value{}
	find := func(model *modelv1.Model, operations []string, resources []*modelv1.Value) (hooks []plan.Hook) {
		for _, operation := range operations {
			if node, ok := vnfd.Hook(model, operation); ok {
				hook := plan.Hook{Node: node, Interface: vnflcm, Operation: operation}
				arguments := value.Map(append(p.arguments(), value.Entry("vnf_resources", value.List(resources...)))...)
				hooks, draft.given[hook.ID()] = append(hooks, hook), withSecrets(arguments, model, hook)
			}
		}
		return hooks
	}
	return plan.Surround(draft.plan, plan.Frame{
		Standing: draft.standing, Model: draft.model, Edition: draft.edition, Before: find(first, before, now), After: find(last, after, then),
	})
}

// withSecrets marks the arguments that a hook declares sensitive, and the parameters that are sensitive inputs of the flavour.
func withSecrets(arguments *modelv1.Value, model *modelv1.Model, hook plan.Hook) *modelv1.Value {
	declared := plan.InputsOf(model, hook)
	return value.RewriteEntries(arguments, func(argument *modelv1.Entry) (key, item *modelv1.Value) {
		switch name := argument.GetKey().GetText(); {
		case declared[name].GetSensitive():
			return argument.GetKey(), value.MarkSensitive(argument.GetValue())
		case name == additionalParameters && argument.GetValue().GetMap() != nil:
			return argument.GetKey(), value.RewriteEntries(argument.GetValue(), func(parameter *modelv1.Entry) (key, item *modelv1.Value) {
				if value.Sensitive(model.GetInputs()[parameter.GetKey().GetText()]) {
					return parameter.GetKey(), value.MarkSensitive(parameter.GetValue())
				}
				return parameter.GetKey(), parameter.GetValue()
			})
		}
		return argument.GetKey(), argument.GetValue()
	})
}

// arguments returns what the request gives its hooks.
func (p vnfPlanner) arguments() []*modelv1.Entry {
	body := p.work.Request.GetFields()
	entries := []*modelv1.Entry{value.Entry("vnf_instance_id", value.Text(p.work.Instance.GetId()))}
	give := func(input, member string) {
		entries = append(entries, value.Entry(input, vnfd.FromJSON(body[member])))
	}
	give(additionalParameters, "additionalParams")
	switch p.work.Operation {
	case nfvv1.Operation_OPERATION_INSTANTIATE:
		give("localization_language", "localizationLanguage")
	case nfvv1.Operation_OPERATION_SCALE:
		give("aspect", "aspectId")
		entries = append(entries, value.Entry("type", value.Text(strings.ToLower(body["type"].GetStringValue()))),
			value.Entry("number_of_steps", value.Int(max(int64(body["numberOfSteps"].GetNumberValue()), 1))))
	case nfvv1.Operation_OPERATION_SCALE_TO_LEVEL:
		give("instantiation_level", "instantiationLevelId")
		var levels []*modelv1.Entry
		for _, aspect := range slices.Sorted(maps.Keys(p.work.Shape.GetLevels())) {
			levels = append(levels, value.Entry(aspect, value.Map(value.Entry("scale_level", value.Int(int64(p.work.Shape.GetLevels()[aspect]))))))
		}
		entries = append(entries, value.Entry("scale_info", value.Map(levels...)))
	case nfvv1.Operation_OPERATION_HEAL:
		give("cause", "cause")
		give("vnfc_instance_ids", "vnfcInstanceId")
	case nfvv1.Operation_OPERATION_OPERATE:
		give("change_state_to", "changeStateTo")
	default:
	}
	return entries
}

// describe returns resources as a hook is told of them.
func describe(resources []*nfvv1.Resource, address func(*nfvv1.Resource) *modelv1.Value) (described []*modelv1.Value) {
	for _, r := range resources {
		entries := []*modelv1.Entry{
			value.Entry("kind", value.Text(strings.ToLower(strings.TrimPrefix(r.GetKind().String(), "RESOURCE_KIND_")))),
			value.Entry("id", value.Text(r.GetId())), value.Entry("template", value.Text(r.GetTemplate())),
		}
		if r.GetVnfc() != "" {
			entries = append(entries, value.Entry("vnfc", value.Text(r.GetVnfc())))
		}
		if addressStub(r) != nil {
			entries = append(entries, value.Entry("address", address(r)))
		}
		described = append(described, value.Map(entries...))
	}
	return described
}

// addressStub reads a resource's address once the run has made it. It is nil for a kind that has none.
func addressStub(r *nfvv1.Resource) *modelv1.Value {
	switch r.GetKind() {
	case nfvv1.ResourceKind_RESOURCE_KIND_COMPUTE:
		return value.Ref(&modelv1.Reference{Owner: r.GetId(), Name: "private_address"})
	case nfvv1.ResourceKind_RESOURCE_KIND_PORT:
		return value.Ref(&modelv1.Reference{Owner: r.GetId(), Name: "ip_address"})
	default:
		return nil
	}
}

// isOfHook reports whether a warning only says that no workflow calls an operation which is a hook.
func isOfHook(d *modelv1.Diagnostic) bool {
	_, called, _ := strings.Cut(d.GetMessage(), " "+vnflcm+".")
	called = strings.TrimSuffix(strings.TrimSuffix(called, "_start"), "_end")
	for operation := range nfvv1.Operation_name {
		if d.GetCode() == string(diag.UncalledOperation) && called == hookName(nfvv1.Operation(operation)) {
			return true
		}
	}
	return false
}
