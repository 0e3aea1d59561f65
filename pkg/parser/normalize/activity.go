package normalize

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// site is where activities are written.
type site struct {
	scope link.Scope
	// subjects is empty if what they act on is not known.
	subjects []subject
	// inputs are those of the workflow.
	inputs map[string]*modelv1.Definition
	// trigger is set in a trigger's action.
	trigger bool
}

func (m *manager) activities(at site, declared []*syntax.Activity) []*modelv1.Activity {
	var all []*modelv1.Activity
	for _, d := range declared {
		if d.Name.Text != "" {
			all = append(all, m.activity(at, d))
		}
	}
	return all
}

func (m *manager) activity(at site, d *syntax.Activity) *modelv1.Activity {
	a, name := &modelv1.Activity{Range: d.Name.Range}, d.Name.Text
	if len(d.Inputs) > 0 {
		a.Inputs = make(map[string]*modelv1.Value, len(d.Inputs))
	}
	for _, input := range d.Inputs {
		a.Inputs[input.Name.Text] = at.scope.Unchecked(input)
	}
	switch d.Kind {
	case syntax.SetState:
		a.Kind = &modelv1.Activity_SetState{SetState: name}
		m.checkState(d.Name)
	case syntax.Delegate:
		a.Kind = &modelv1.Activity_Delegate{Delegate: name}
		m.checkDelegate(at, d, a)
	case syntax.Inline:
		a.Kind = &modelv1.Activity_Inline{Inline: name}
		if w := m.workflows[name]; w != nil {
			m.passInputs(at, d, a, "workflow "+strconv.Quote(name), w.Inputs)
		} else if !slices.Contains(providedWorkflows(), name) {
			m.diagnostics.Errorf(diag.UnknownWorkflow, a.Range, "there is no workflow %q", name).Suggest(name, maps.Keys(m.workflows))
		}
	case syntax.CallOperation:
		a.Kind = &modelv1.Activity_CallOperation{CallOperation: m.operationCall(at, d, a)}
	default:
		a.Kind = &modelv1.Activity_Operation{Operation: at.scope.Operation(d.Operation)}
	}
	return a
}

// providedWorkflows lists those that every template has.
func providedWorkflows() []string { return []string{"deploy", "undeploy"} }

// checkState only warns, since 2.0 leaves states to profiles, and 1.x's own examples invent some.
func (m *manager) checkState(name syntax.Name) {
	states := []string{
		"initial", "creating", "created", "configuring", "configured", "starting", "started",
		"stopping", "stopped", "deleting", "deleted", "error",
	}
	if !slices.Contains(states, name.Text) {
		m.diagnostics.Warnf(diag.UnknownState, name.Range, "%q is not a state of a node's lifecycle", name.Text).
			Hintf("they are: %s", strings.Join(states, ", ")).Suggest(name.Text, slices.Values(states))
	}
}

// operationCall finds the operation on each subject. It is an error only if none
// has it, since a group or a policy may take in nodes of many types.
func (m *manager) operationCall(at site, d *syntax.Activity, a *modelv1.Activity) *modelv1.OperationCall {
	dot := strings.LastIndex(d.Name.Text, ".")
	if dot <= 0 || dot == len(d.Name.Text)-1 {
		m.diagnostics.Errorf(diag.InvalidSyntax, a.Range, "%q does not name an interface and an operation", d.Name.Text).
			Hintf("write interface.operation, such as Standard.start")
		return nil
	}
	written := syntax.Name{Text: d.Name.Text[:dot], Range: a.Range}
	call := &modelv1.OperationCall{Interface: written.Text, Operation: d.Name.Text[dot+1:]}
	var interfaceType string
	if at.scope.Knows(syntax.InterfaceKind, written.Text) {
		interfaceType = at.scope.Resolve(syntax.InterfaceKind, written)
	}
	var lacking []subject
	names, checked := map[string]bool{}, map[*modelv1.Interface]bool{}
	for _, s := range at.subjects {
		name := m.interfaceOf(s, written.Text, interfaceType)
		i := s.interfaces[name]
		o := i.GetOperations()[call.Operation]
		if o == nil {
			lacking = append(lacking, s)
		} else if names[name] = true; !checked[i] {
			checked[i], call.Interface = true, name
			m.passInputs(at, d, a, "operation "+strconv.Quote(d.Name.Text), operationInputs(i, o))
		}
	}
	if len(names) > 1 {
		call.Interface = interfaceType
	}
	if len(names) > 0 && len(lacking) > 0 {
		m.diagnostics.Warnf(diag.UnknownOperation, a.Range, "%s has no operation %q, and is passed over", lacking[0].name, d.Name.Text)
	} else if len(lacking) > 0 {
		m.reportNoOperation(lacking[0], m.interfaceOf(lacking[0], written.Text, interfaceType), call.Operation, a.Range)
	}
	return call
}

// interfaceOf returns the name of the subject's interface that a call means, by name or
// else by type (1.3 section 3.6.23.5). It returns what is written if there is none.
func (m *manager) interfaceOf(s subject, written, interfaceType string) string {
	if s.interfaces[written] == nil && interfaceType != "" {
		for _, name := range sortedKeys(s.interfaces) {
			if m.scope.Derives(syntax.InterfaceKind, s.interfaces[name].Type, interfaceType) {
				return name
			}
		}
	}
	return written
}

func (m *manager) reportNoOperation(s subject, interfaceName, operation string, at *modelv1.Range) {
	if i := s.interfaces[interfaceName]; i != nil {
		m.diagnostics.Errorf(diag.UnknownOperation, at, "interface %q of %s has no operation %q", interfaceName, s.name, operation).
			Suggest(operation, maps.Keys(i.Operations))
		return
	}
	m.diagnostics.Errorf(diag.UnknownInterface, at, "%s has no interface %q", s.name, interfaceName).Suggest(interfaceName, maps.Keys(s.interfaces))
}

// operationInputs returns an operation's inputs together with its interface's.
func operationInputs(i *modelv1.Interface, o *modelv1.Operation) map[string]*modelv1.Definition {
	all := map[string]*modelv1.Definition{}
	maps.Copy(all, i.Inputs)
	for name, own := range o.Inputs {
		common := all[name]
		all[name] = &modelv1.Definition{
			Range: own.Range, Schema: own.Schema, Required: own.Required, Sensitive: own.Sensitive,
			Default: cmp.Or(own.Value, common.GetValue(), own.Default, common.GetDefault()),
		}
	}
	return all
}

// passInputs checks an activity's inputs against those that callee, an operation or a workflow, defines.
func (m *manager) passInputs(at site, d *syntax.Activity, a *modelv1.Activity, callee string, defined map[string]*modelv1.Definition) {
	given := map[string]bool{}
	for _, input := range d.Inputs {
		name := input.Name.Text
		def := defined[name]
		if def == nil {
			at.scope.Slipf(diag.UnknownInput, input.Name.Range, "%s has no input %q", callee, name).Suggest(name, maps.Keys(defined))
			continue
		}
		// An activity may override the value that the definition has.
		open := map[string]*modelv1.Definition{name: {Range: def.Range, Schema: def.Schema, Sensitive: def.Sensitive}}
		if v := at.scope.Assign(link.Input, callee, open, nil, []syntax.Assignment{input})[name]; v != nil {
			a.Inputs[name], given[name] = v, true
			m.checkForwarded(at, input, def)
		}
	}
	for _, name := range sortedKeys(defined) {
		if def := defined[name]; mustBeGiven(def) && !given[name] {
			m.diagnostics.Errorf(diag.MissingOperationInput, a.Range, "%s needs a value for input %q", callee, name).
				Relatedf(def.Range, "it is required here")
		}
	}
}

func mustBeGiven(def *modelv1.Definition) bool {
	return def.Required && def.Value == nil && def.Default == nil
}

// checkForwarded reports an optional input of the workflow that is passed on as the required one that def defines.
func (m *manager) checkForwarded(at site, input syntax.Assignment, def *modelv1.Definition) {
	call := input.Value.GetCall()
	if call.GetFunction() != "get_input" || len(call.Arguments) != 1 || !mustBeGiven(def) {
		return
	}
	name := call.Arguments[0].GetText()
	if source := cmp.Or(at.inputs[name], m.template.Inputs[name]); source != nil && !source.Required && cmp.Or(source.Value, source.Default) == nil {
		at.scope.Slipf(diag.MissingOperationInput, input.Value.Range, "input %q is required, and is given input %q, which is optional", input.Name.Text, name).
			Relatedf(source.Range, "%q is defined here", name)
	}
}
