package conductor

import (
	"context"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/engine"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/vnfd"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

// Preview implements vnfm.Engine.
func (e vnfEngine) Preview(ctx context.Context, work vnfm.Work) (changes []*nfvv1.ResourceChange, warnings []string, err error) {
	name, d, err := e.latest(ctx, work.Instance)
	if err != nil {
		return nil, nil, err
	}
	err = e.drafting(ctx, name, d, work, func(draft *vnfDraft) error {
		if draft != nil {
			changes, warnings = draft.changes(work), warningsAmong(draft.diagnostics)
		}
		return nil
	})
	return changes, warnings, err
}

// changes returns what the draft's run would do to the VNF's resources.
func (draft *vnfDraft) changes(work vnfm.Work) (changes []*nfvv1.ResourceChange) {
	add := func(resource *nfvv1.Resource, effect nfvv1.Effect) {
		changes = append(changes, &nfvv1.ResourceChange{Resource: resource, Effect: effect})
	}
	kinds, stands := map[string]modelv1.ChangeKind{}, map[string]bool{}
	for _, change := range draft.difference.GetNodes() {
		kinds[change.GetId()] = change.GetKind()
	}
	for _, r := range existing(draft.standing) {
		stands[r.GetId()] = true
		switch kind := kinds[r.GetId()]; {
		case work.Shape == nil, kind == modelv1.ChangeKind_CHANGE_KIND_REMOVED:
			add(r, nfvv1.Effect_EFFECT_REMOVED)
		case kind == modelv1.ChangeKind_CHANGE_KIND_REPLACED,
			work.Operation == nfvv1.Operation_OPERATION_OPERATE && r.GetKind() == nfvv1.ResourceKind_RESOURCE_KIND_COMPUTE:
			add(r, nfvv1.Effect_EFFECT_MODIFIED)
		}
	}
	if draft.model == nil {
		return changes
	}
	for _, r := range vnfd.Resources(draft.model, nil) {
		if !stands[r.GetId()] {
			add(r, nfvv1.Effect_EFFECT_ADDED)
		}
	}
	return changes
}

// Resources implements vnfm.Engine.
func (e vnfEngine) Resources(ctx context.Context, instance *nfvv1.Instance) ([]*nfvv1.Resource, error) {
	_, d, err := e.latest(ctx, instance)
	if err != nil || d == nil || engine.Removed(d.Summary()) {
		return nil, err
	}
	standing, err := e.standing(ctx, d)
	return existing(standing), err
}

// existing returns the resources of a standing, which may be nil, that have been made and not removed.
func existing(standing *modelv1.Standing) []*nfvv1.Resource {
	if standing == nil {
		return nil
	}
	graph, attributes := topology.New(standing.GetModel()), map[topology.Attribute]*modelv1.Value{}
	for _, assignment := range standing.GetAttributes() {
		attributes[topology.AttributeOf(assignment.GetTarget())] = assignment.GetValue()
	}
	all := vnfd.Resources(standing.GetModel(), func(reference *modelv1.Reference) *modelv1.Value {
		if v := attributes[topology.AttributeOf(reference)]; v != nil {
			return v
		}
		return graph.Initial(reference)
	})
	return slices.DeleteFunc(all, func(r *nfvv1.Resource) bool {
		state := standing.GetStates()[r.GetId()]
		return state == modelv1.NodeState_NODE_STATE_DELETED || state <= modelv1.NodeState_NODE_STATE_INITIAL ||
			state == modelv1.NodeState_NODE_STATE_CREATING && r.GetResourceId() == ""
	})
}

// warningsAmong words what planning could not honour.
func warningsAmong(diagnostics []*modelv1.Diagnostic) []string {
	return worded(slices.DeleteFunc(slices.Clone(diagnostics), isOfHook), modelv1.Severity_SEVERITY_WARNING)
}

// logWarnings adds them to a run's output, as that of a task which no step has.
func (e vnfEngine) logWarnings(ctx context.Context, run *modelv1.Summary, diagnostics []*modelv1.Diagnostic) error {
	warnings := warningsAmong(diagnostics)
	if len(warnings) == 0 {
		return nil
	}
	return e.store.AppendOutput(ctx, &modelv1.Output{
		Task:   &modelv1.TaskId{Deployment: run.GetName(), Uid: run.GetUid(), Run: run.GetRun(), Ticket: math.MaxUint32, Attempt: 1},
		StepId: "plan", Time: timestamppb.Now(), Data: []byte("warning: " + strings.Join(warnings, "\nwarning: ") + "\n"),
	})
}
