package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Run plans one of the workflows of what stands or, for a name of the form "TARGET:Interface.operation",
// that operation. Each operation runs with the files of its own revision. It returns the inputs, read
// by their types, apart from the plan. The plan is nil if any diagnostic is an error.
func Run(standing *modelv1.Standing, name string, given *modelv1.Inputs) (*modelv1.Plan, map[string]*modelv1.Value, []*modelv1.Diagnostic) {
	stands := NewRecord(standing)
	p := stands.planner()
	kind, definitions := p.request(name)
	if p.requested == nil {
		return nil, nil, p.diagnostics.All()
	}
	inputs := p.readInputs(name, definitions, given)
	if p.diagnostics.Errors() > 0 || !p.arrange() {
		return nil, nil, p.diagnostics.All()
	}
	stands.assignRevisions(p)
	p.checkRequested(standing.GetRevision())
	if p.diagnostics.Errors() > 0 {
		return nil, nil, p.diagnostics.All()
	}
	l, planned := p.layout(nil), p.stepsWithProcessors(p.deploy, nil)
	if p.diagnostics.Errors() > 0 {
		return nil, nil, p.diagnostics.All()
	}
	return &modelv1.Plan{Workflow: kind, Name: name, Imperative: true, Steps: planned, Workspaces: stands.allWorkspaces(l, planned)}, inputs, nil
}

// request sets p.requested, unless the name is unknown. It returns the inputs that the run takes.
func (p *planner) request(name string) (modelv1.Workflow, map[string]*modelv1.Definition) {
	w := p.model.GetWorkflows()[name]
	switch {
	case isProvided(name):
		p.diagnostics.Errorf(diag.UnknownWorkflow, nil, "workflow %q is not run by name", name).Hintf("use tutti %s", name)
	case w != nil:
		p.requested = func(x *expansion, start *vertex) {
			x.call(caller{}, w.GetInside(), strings.TrimPrefix(name, w.GetInside()+"/"), start)
		}
	case strings.Contains(name, ":"):
		return modelv1.Workflow_WORKFLOW_OPERATION, p.requestOperation(name)
	default:
		p.diagnostics.Errorf(diag.UnknownWorkflow, nil, "there is no workflow %q", name).
			Hintf("name one of the template's workflows, or an operation as NODE:Interface.operation").Suggest(name, maps.Keys(p.model.GetWorkflows()))
	}
	return modelv1.Workflow_WORKFLOW_NAMED, w.GetInputs()
}

// checkRequested checks the operations of a run on request, which no deploy or change may have had to.
func (p *planner) checkRequested(latest uint32) {
	c := p.newArtifactChecker()
	for _, v := range p.deploy {
		if !v.action.exists() {
			continue
		}
		p.place(v, &p.diagnostics)
		p.checkDependencies(v)
		// One of an earlier revision is an undoing, which was checked against the files of that.
		if v.revision == latest {
			c.checkOperation(v)
		}
	}
	p.checkPools(p.deploy)
}

// requestOperation asks for an operation on each instance of a target that has it,
// and returns the inputs that it takes.
func (p *planner) requestOperation(name string) map[string]*modelv1.Definition {
	target, qualified, _ := strings.Cut(name, ":")
	dot := strings.LastIndexByte(qualified, '.')
	called := action{iface: qualified[:max(dot, 0)], name: qualified[dot+1:]}
	subjects := p.subjectsOf(target)
	if len(subjects) == 0 {
		p.diagnostics.Errorf(diag.UnknownTarget, nil, "there is no node, group or relationship %q", target)
		return nil
	}
	definitions := map[string]*modelv1.Definition{}
	subjects = slices.DeleteFunc(subjects, func(id string) bool { return !p.gatherInputs(id, called, definitions) })
	if len(subjects) == 0 {
		p.diagnostics.Errorf(diag.UnknownOperation, nil, "%q does not implement the operation %q", target, qualified)
		return nil
	}
	p.requested = func(x *expansion, start *vertex) {
		for _, id := range subjects {
			x.operation(caller{}, id, called, "", nil, start)
		}
	}
	return definitions
}

// subjectsOf returns the ids that a node template, a group, or an id itself stands for.
func (p *planner) subjectsOf(target string) []string {
	var ids []string
	for _, node := range p.topology.Instances(target) {
		ids = append(ids, node.GetId())
	}
	if len(ids) > 0 {
		return ids
	}
	for _, g := range p.model.GetGroups() {
		if g.GetName() == target {
			return slices.Clone(g.GetMembers())
		}
	}
	if p.topology.Node(target) != nil || p.topology.Relationship(target) != nil {
		return []string{target}
	}
	return nil
}

// gatherInputs adds the inputs of a subject's operation, and reports whether it has the operation.
func (p *planner) gatherInputs(id string, called action, definitions map[string]*modelv1.Definition) bool {
	node := p.topology.Node(id)
	if workflow := mappedWorkflow(node, called); workflow != "" {
		maps.Copy(definitions, p.model.GetWorkflows()[scoped(id, workflow)].GetInputs())
		return true
	}
	a := implemented(p.topology.Interfaces(id), called.iface, called.name)
	if !a.exists() {
		return false
	}
	// The model leaves out the optional inputs that have no value.
	types := p.model.GetTypes()
	declared := cmp.Or(types.GetNode()[node.GetType()], types.GetRelationship()[p.topology.Relationship(id).GetType()]).GetInterfaces()[a.iface]
	for _, iface := range []*modelv1.Interface{types.GetInterface()[declared.GetType()].GetInterface(), declared} {
		maps.Copy(definitions, iface.GetInputs())
		maps.Copy(definitions, iface.GetOperations()[a.name].GetInputs())
	}
	maps.Copy(definitions, a.operation.GetInputs())
	for name, d := range definitions {
		definitions[name] = &modelv1.Definition{
			Range: d.GetRange(), Schema: d.GetSchema(), Sensitive: d.GetSensitive() || value.Sensitive(d.GetValue()),
			Required: d.GetRequired() && a.operation.GetInputs()[name] != nil, Default: cmp.Or(d.GetValue(), d.GetDefault()),
		}
	}
	return true
}

func (p *planner) readInputs(callee string, definitions map[string]*modelv1.Definition, given *modelv1.Inputs) map[string]*modelv1.Value {
	inputs := map[string]*modelv1.Value{}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(given.GetValues())), slices.Sorted(maps.Keys(given.GetTexts()))) {
		d, about := definitions[name], "input \""+name+"\""
		checker := schema.Checker{Types: p.model.GetTypes(), Mode: schema.Convert, Diagnostics: &p.diagnostics}
		switch text, isText := given.GetTexts()[name]; {
		case d == nil:
			p.diagnostics.Errorf(diag.UndeclaredInput, nil, "%q has no input %q", callee, name).Suggest(name, maps.Keys(definitions))
		case d.GetValue() != nil:
			p.diagnostics.Errorf(diag.FixedValue, d.GetRange(), "%s has a fixed value, and cannot be given another", about).Sensitive(d.GetSensitive())
		case isText:
			inputs[name] = value.OrNull(checker.ReadText(text, d, about))
		case !value.IsNull(given.GetValues()[name]):
			checker.Mode = schema.Lenient
			inputs[name] = value.OrNull(checker.Conform(given.GetValues()[name], d, about))
		}
	}
	for name, d := range definitions {
		if d.GetRequired() && cmp.Or(inputs[name], d.GetValue(), d.GetDefault()) == nil {
			p.diagnostics.Errorf(diag.MissingInput, d.GetRange(), "input %q is required, but has no value", name).
				Hintf("give it with -i %s=VALUE, or in an inputs file", name)
		}
	}
	return inputs
}
