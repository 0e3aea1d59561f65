package grammar

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

func (d *decoder) workflow(e entry) *syntax.Workflow {
	w := &syntax.Workflow{Name: nameOf(e.Key)}
	d.fields(e, "a workflow",
		into("description", &w.Description, d.description),
		into("metadata", &w.Metadata, d.metadata),
		into("inputs", &w.Inputs, mapOf(d, d.input)),
		into("outputs", &w.Outputs, mapOf(d, d.operationOutput)),
		d.only1(into("preconditions", &w.Preconditions, listOf(d, d.precondition))),
		d.only2(into("precondition", &w.Preconditions, d.servicePrecondition)),
		into("steps", &w.Steps, mapOf(d, d.step)),
		into("implementation", &w.Implementation, d.implementation),
	)
	if w.Implementation != nil && w.Steps != nil {
		d.invalid(e.Key, `workflow %q cannot have both "steps" and "implementation"`, e.Key.Text)
	}
	return w
}

func (d *decoder) servicePrecondition(e entry) []*syntax.Precondition {
	return []*syntax.Precondition{{Range: e.Key.Range(), Condition: d.conditionClause(e)}}
}

func (d *decoder) precondition(e entry) *syntax.Precondition {
	p := &syntax.Precondition{Range: e.Value.Range()}
	d.fields(e, "a precondition",
		required(into("target", &p.Target.Name, d.name)),
		into("target_relationship", &p.Target.Requirement, d.name),
		into("condition", &p.Condition, d.conditionClause),
	)
	return p
}

func (d *decoder) step(e entry) *syntax.Step {
	s := &syntax.Step{Name: nameOf(e.Key)}
	target := into("target", &s.Target.Name, d.name)
	target.required = !onlyInlines(e.Value.Lookup("activities")) || !d.version1
	d.fields(e, "a step",
		target,
		into("target_relationship", &s.Target.Requirement, d.name),
		d.only1(into("operation_host", &s.OperationHost, d.name)),
		into("filter", &s.Filter, d.conditionClause),
		required(into("activities", &s.Activities, d.activities)),
		into("on_success", &s.OnSuccess, d.successors),
		into("on_failure", &s.OnFailure, d.successors),
	)
	if !target.required && !s.Target.Name.Given() {
		d.slip(e.Key, `a step should have "target", even if it only inlines workflows`)
	}
	return s
}

func onlyInlines(activities *yamlfile.Node) bool {
	return activities != nil && len(activities.Items) > 0 &&
		!slices.ContainsFunc(activities.Items, func(item *yamlfile.Node) bool { return item.Lookup(string(syntax.Inline)) == nil })
}

// successors reads a list of steps, or one step as the grammar of 2.0 section 13.2.2 shows it.
func (d *decoder) successors(e entry) []syntax.Name {
	if e.Value.Kind == yamlfile.Text {
		return []syntax.Name{d.name(e)}
	}
	return d.names(e)
}

func (d *decoder) activities(e entry) []*syntax.Activity { return sequenceOf(d, d.activity)(e) }

// activity leaves the name empty in one that it has reported.
func (d *decoder) activity(e entry) *syntax.Activity {
	a := &syntax.Activity{Kind: syntax.ActivityKind(e.Key.Text)}
	subject := "workflow"
	switch a.Kind {
	case syntax.SetState:
		a.Name = d.name(e)
		return a
	case syntax.CallOperation:
		subject = "operation"
	case syntax.Delegate, syntax.Inline:
	default:
		d.diagnostics.Errorf(diag.UnknownKey, e.Key.Range(), "there is no activity %q", e.Key.Text).
			Hintf("it can be: %s", strings.Join(activityKinds(), ", ")).Suggest(e.Key.Text, slices.Values(activityKinds()))
		return a
	}
	if e.Value.Kind != yamlfile.Map {
		a.Name = d.name(e)
		return a
	}
	d.fields(e, "an activity",
		required(into(subject, &a.Name, d.name)),
		into("inputs", &a.Inputs, d.propertyAssignments),
	)
	return a
}

func activityKinds() []string {
	return []string{string(syntax.Delegate), string(syntax.SetState), string(syntax.CallOperation), string(syntax.Inline)}
}
