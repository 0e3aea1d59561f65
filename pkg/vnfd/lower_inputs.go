package vnfd

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const configurable = "configurable_properties"

// lowerVNF makes one node of the top file's VNF and the flavour's, and gives the inputs of both files their values.
func (l *lowering) lowerVNF(top *modelv1.Template, alone bool) {
	outer := proto.CloneOf(l.nodesOf(top, vnfType)[0])
	setProperty(outer, "flavour_id", value.Text(l.shape.GetFlavour()))
	l.configure(outer)
	if !alone {
		l.takeTopFile(top, outer)
	}
	if len(l.nodesOf(l.template, vnfType)) == 0 {
		l.add(outer)
	}
	for _, vnf := range l.nodesOf(l.template, vnfType) {
		l.inherit(vnf, outer)
	}
	l.fillInputs(outer)
}

func (l *lowering) takeTopFile(top *modelv1.Template, outer *modelv1.NodeTemplate) {
	for _, node := range top.GetNodes() {
		if node.GetName() != outer.GetName() {
			l.diagnostics.Errorf(diag.Unsupported, node.GetRange(), "node %q is beside the VNF in the top file, and only a flavour's nodes are made", node.GetName()).
				Hintf("move it into each flavour that needs it")
		}
	}
	for name, input := range top.GetInputs() {
		if l.template.GetInputs()[name] == nil {
			l.template.Inputs = with(l.template.GetInputs(), name, proto.CloneOf(input))
		}
	}
}

// inherit gives the flavour's VNF node what only the top file's says.
func (l *lowering) inherit(vnf, outer *modelv1.NodeTemplate) {
	vnf.Directives = nil
	declared := l.types.GetNode()[vnf.GetType()].GetProperties()
	for name, v := range outer.GetProperties() {
		own, d := vnf.GetProperties()[name], declared[name]
		if d != nil && (own == nil || name == "flavour_id" || proto.Equal(own, d.GetDefault())) {
			setProperty(vnf, name, v)
		}
	}
	l.configure(vnf)
	for name, i := range outer.GetInterfaces() {
		own := cmp.Or(vnf.GetInterfaces()[name], i)
		own.Operations = overlay(implemented(i), implemented(own))
		vnf.Interfaces = with(vnf.GetInterfaces(), name, own)
	}
}

func implemented(i *modelv1.Interface) map[string]*modelv1.Operation {
	operations := maps.Clone(i.GetOperations())
	maps.DeleteFunc(operations, func(_ string, o *modelv1.Operation) bool { return o.GetImplementation() == nil })
	return operations
}

// configurables returns the definitions of a VNF's configurable properties.
func (l *lowering) configurables(vnf *modelv1.NodeTemplate) map[string]*modelv1.Definition {
	return l.types.GetData()[l.types.GetNode()[vnf.GetType()].GetProperties()[configurable].GetSchema().GetType()].GetProperties()
}

// configure sets those of the shape's configurable properties that the VNF's type declares.
func (l *lowering) configure(vnf *modelv1.NodeTemplate) {
	given := l.shape.GetConfigurableProperties().GetFields()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if d := l.configurables(vnf)[name]; d != nil {
			entries := slices.DeleteFunc(slices.Clone(vnf.GetProperties()[configurable].GetMap().GetEntries()), func(e *modelv1.Entry) bool {
				return e.GetKey().GetText() == name
			})
			v := value.OrNull(l.conform(given[name], d, "configurable property "+value.Describe(value.Text(name))))
			setProperty(vnf, configurable, value.Map(append(entries, value.Entry(name, v))...))
		}
	}
}

// fillInputs gives each input, as its default, the first there is of: a configurable
// property, a parameter, the VNF's property, its own default and that of the VNF's type.
func (l *lowering) fillInputs(vnf *modelv1.NodeTemplate) {
	parameters, properties := l.shape.GetParameters().GetFields(), l.shape.GetConfigurableProperties().GetFields()
	for name, input := range l.template.GetInputs() {
		property := l.propertyFor(name, vnf)
		input.Default = cmp.Or(input.GetDefault(), l.types.GetNode()[vnf.GetType()].GetProperties()[property].GetDefault())
		if v := vnf.GetProperties()[property]; v != nil && !inputsRead(v)[name] {
			input.Default = v
		}
		if given := cmp.Or(properties[name], parameters[name]); given != nil {
			l.give(name, input, given)
		}
	}
	read := inputsRead(l.template)
	for name, input := range l.template.GetInputs() {
		// Packages declare inputs that nothing reads, and that no caller knows of.
		input.Required = input.GetRequired() && read[name]
	}
	for _, name := range slices.Sorted(maps.Keys(overlay(parameters, properties))) {
		if l.template.GetInputs()[name] == nil && (properties[name] == nil || l.configurables(vnf)[name] == nil) {
			l.diagnostics.Warnf(diag.UndeclaredInput, l.template.GetRange(), "%q has no effect: flavour %q has no input of that name", name, l.shape.GetFlavour()).
				Suggest(name, maps.Keys(l.template.GetInputs()))
		}
	}
}

// propertyFor names the VNF's property that stands for an input: the one that is mapped to it, or reads it, or has its name.
func (l *lowering) propertyFor(input string, vnf *modelv1.NodeTemplate) string {
	for _, mapping := range l.template.GetSubstitution().GetProperties() {
		if mapping.GetParameter() == input {
			return mapping.GetOuter().GetName()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(vnf.GetProperties())) {
		if call := vnf.GetProperties()[name].GetCall(); inputOf(call) == input && len(call.GetArguments()) == 1 {
			return name
		}
	}
	return input
}

func (l *lowering) give(name string, input *modelv1.Definition, given *structpb.Value) {
	about := "input " + value.Describe(value.Text(name))
	switch _, null := given.GetKind().(*structpb.Value_NullValue); {
	case null:
	case input.GetValue() != nil:
		l.diagnostics.Errorf(diag.FixedValue, input.GetRange(), "%s has a fixed value, and cannot be given another", about).Sensitive(input.GetSensitive())
	default:
		input.Default = l.conform(given, input, about)
	}
}

// conform reads a caller's value by its definition. Callers send numbers and booleans as strings too.
func (l *lowering) conform(given *structpb.Value, d *modelv1.Definition, about string) (v *modelv1.Value) {
	var findings diag.List
	checker := schema.Checker{Types: l.types, Mode: schema.Lenient, Diagnostics: &findings}
	if v = FromJSON(given); value.IsText(v) && d.GetSchema().GetType() != "" {
		checker.Mode = schema.Convert
		v = checker.ReadText(v.GetText(), d, about)
	} else {
		v = checker.Conform(v, d, about)
	}
	for _, finding := range findings.All() {
		finding.Range = d.GetRange()
		l.diagnostics.Add(finding)
	}
	return v
}

// FromJSON returns the value that a caller has sent, before any type is applied to it.
func FromJSON(v *structpb.Value) *modelv1.Value {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_BoolValue:
		return value.Bool(kind.BoolValue)
	case *structpb.Value_StringValue:
		return value.Text(kind.StringValue)
	case *structpb.Value_NumberValue:
		if whole, ok := value.Whole(kind.NumberValue); ok {
			return value.Int(whole)
		}
		return value.Float(kind.NumberValue)
	case *structpb.Value_ListValue:
		var items []*modelv1.Value
		for _, item := range kind.ListValue.GetValues() {
			items = append(items, FromJSON(item))
		}
		return value.List(items...)
	case *structpb.Value_StructValue:
		var entries []*modelv1.Entry
		fields := kind.StructValue.GetFields()
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			entries = append(entries, value.Entry(key, FromJSON(fields[key])))
		}
		return value.Map(entries...)
	}
	return value.Null()
}

// inputsRead returns the names that get_input is called with, anywhere in a message.
func inputsRead(m proto.Message) map[string]bool {
	read := map[string]bool{}
	messages.Walk(m, func(part proto.Message) {
		if call, ok := part.(*modelv1.Call); ok {
			read[inputOf(call)] = true
		}
	})
	return read
}

// inputOf returns the input that a call of get_input reads, or "" for any other call.
func inputOf(call *modelv1.Call) string {
	if call.GetFunction() != "get_input" || len(call.GetArguments()) == 0 {
		return ""
	}
	return call.GetArguments()[0].GetText()
}
