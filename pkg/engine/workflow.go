package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Runnable says why no workflow or operation can be requested now, if that is so.
func (d *Deployment) Runnable() error {
	name, workflow := d.revision.GetName(), d.plan.GetWorkflow()
	switch {
	case d.Busy():
		return StillRunning(name)
	case workflow == modelv1.Workflow_WORKFLOW_UNDEPLOY:
		return fault.Newf(fault.ErrRefused, "%q is being undeployed", name.GetName())
	case workflow == modelv1.Workflow_WORKFLOW_DEPLOY && d.runState() != modelv1.RunState_RUN_STATE_SUCCEEDED:
		return fault.Newf(fault.ErrRefused, "the deploy of %q has not succeeded: resume it first", name.GetName())
	case workflow == modelv1.Workflow_WORKFLOW_CHANGE && d.runState() != modelv1.RunState_RUN_STATE_SUCCEEDED:
		return fault.Newf(fault.ErrRefused, "the last change of %q has not succeeded: resume it or roll it back first", name.GetName())
	}
	return nil
}

// open decides the conditions that a new run begins with. A run on request does
// not begin unless its preconditions hold.
func (d *Deployment) open(now time.Time) error {
	t := &turn{Deployment: d, now: now}
	t.decideConditions()
	d.schedule.takeChanged()
	for _, event := range t.decision.Events {
		finished := event.GetFinished()
		step := d.plan.GetSteps()[finished.GetStep()]
		// A trigger inlines its workflow. A run that failed at once would hold up the agenda.
		outermost := step.GetSite().GetCaller() == nil || d.agenda.streak > 0 && !step.GetHandled()
		own := step.GetOperation() == plan.PreconditionOperation && outermost
		if own && finished.GetState() == failed && plan.OnRequest(d.plan.GetWorkflow()) {
			return fault.Newf(fault.ErrRefused, "%s", finished.GetCause())
		}
	}
	return nil
}

// decideConditions evaluates each filter, precondition and conditional step that the run has reached.
// The verdict is an event, since the attributes that it reads may change later.
func (t *turn) decideConditions() {
	for s := t.schedule; len(s.conditions) > 0 && t.halt == enginev1.Halt_HALT_UNSPECIFIED; {
		index := s.conditions[0]
		if s.conditions = s.conditions[1:]; s.steps[index].state != ready {
			continue
		}
		finished := &enginev1.Finished{Step: index, State: succeeded}
		step := t.plan.GetSteps()[index]
		if !plan.IsCondition(step) {
			if t.needless(index) {
				t.emitFinished(&enginev1.Finished{Step: index, State: bypassed})
			}
			continue
		}
		switch holds, err := t.holds(step); {
		case err != nil:
			finished.State, finished.Cause = failed, err.Error()
		case holds:
		case step.GetOperation() == plan.FilterOperation:
			finished.State = bypassed
		default:
			finished.State, finished.Cause = failed, fmt.Sprintf("the precondition of workflow %q at line %d does not hold for %s",
				step.GetSite().GetWorkflow(), step.GetRange().GetLine(), cmp.Or(step.GetRelationship(), step.GetNode(), "the service"))
		}
		t.emitFinished(finished)
	}
}

// holds evaluates a condition. One that needs an attribute which is not set does not hold.
func (d *Deployment) holds(step *modelv1.Step) (bool, error) {
	site := step.GetSite()
	var subjects []*modelv1.Subject
	if w := d.Model().GetWorkflows()[site.GetWorkflow()]; step.GetOperation() == plan.FilterOperation {
		subjects = w.GetSteps()[site.GetStep()].GetSubjects()
	} else {
		subjects = w.GetPreconditions()[site.GetStep()].GetSubjects()
	}
	r := d.read()
	r.site = site
	verdict := r.resolve(subjects[site.GetSubject()].GetCondition(), nil, "").value
	if !value.IsNull(verdict) && !value.IsBool(verdict) {
		return false, errors.New("the condition is neither true nor false")
	}
	return verdict.GetBoolean(), r.err()
}

// arguments returns what the activity at a site passes. Without a site, the user does.
func (d *Deployment) arguments(site *modelv1.Site) map[string]*modelv1.Value {
	if site == nil {
		return d.given
	}
	w := d.Model().GetWorkflows()[site.GetWorkflow()]
	return w.GetSteps()[site.GetStep()].GetSubjects()[site.GetSubject()].GetArguments()[site.GetActivity()].GetInputs()
}

// argumentsOf returns what a step's operation is called with.
func (d *Deployment) argumentsOf(step *modelv1.Step) map[string]*modelv1.Value {
	switch {
	case step.GetHook():
		arguments := map[string]*modelv1.Value{}
		for _, entry := range d.given[step.GetId()].GetMap().GetEntries() {
			arguments[entry.GetKey().GetText()] = entry.GetValue()
		}
		return arguments
	case step.GetNode() == "", step.GetSite() == nil && d.plan.GetWorkflow() != modelv1.Workflow_WORKFLOW_OPERATION:
		// A lifecycle passes nothing, and a workflow's implementation reads the workflow's inputs itself.
		return nil
	}
	return d.arguments(step.GetSite())
}

// workflowInput returns an input of the workflow that the reading is in.
func (r *reading) workflowInput(name string) resolved {
	site, subject := r.site, fmt.Sprintf("input %q", name)
	definition := r.Model().GetWorkflows()[site.GetWorkflow()].GetInputs()[name]
	r.site = site.GetCaller()
	defer func() { r.site = site }()
	result := r.resolve(r.arguments(r.site)[name], definition, subject)
	if result.value != nil && value.IsNull(result.value) {
		result = r.resolve(cmp.Or(definition.GetValue(), definition.GetDefault()), definition, subject)
	}
	return result
}

// inputsOf returns the inputs of a step's operation, under those that it is called with.
func (r *reading) inputsOf(step *modelv1.Step) map[string]*modelv1.Definition {
	definitions := plan.Operation(r.graph, step).GetInputs()
	r.site = step.GetSite()
	arguments := r.argumentsOf(step)
	if len(arguments) == 0 {
		return definitions
	}
	all := map[string]*modelv1.Definition{}
	maps.Copy(all, definitions)
	for name, v := range arguments {
		d := definitions[name]
		if passed := r.resolve(v, nil, "").value; d == nil || passed == nil || !value.IsNull(passed) {
			all[name] = &modelv1.Definition{Schema: d.GetSchema(), Required: d.GetRequired(), Sensitive: d.GetSensitive(), Value: v}
		}
	}
	return all
}

// RunOutputs evaluates the outputs of a workflow or an operation that was run on
// request. For any other run, they are the template's.
func (d *Deployment) RunOutputs() (map[string]*modelv1.Value, []*modelv1.Diagnostic) {
	if !plan.OnRequest(d.plan.GetWorkflow()) {
		return d.Outputs()
	}
	r := d.read()
	r.site = &modelv1.Site{Workflow: d.plan.GetName()}
	outputs := r.outputs(d.Model().GetWorkflows()[d.plan.GetName()].GetOutputs())
	if d.plan.GetWorkflow() == modelv1.Workflow_WORKFLOW_OPERATION {
		for _, step := range d.plan.GetSteps() {
			owner := ownerOf(step)
			for name := range plan.Operation(d.graph, step).GetOutputs() {
				outputs[owner+"."+name] = value.OrNull(d.attributes[topology.Attribute{Owner: owner, Operation: plan.OperationName(step), Name: name}])
			}
		}
	}
	return outputs, r.diagnostics.All()
}
