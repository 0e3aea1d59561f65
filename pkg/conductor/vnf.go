package conductor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/replay"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

const (
	// vnfPrefix and an instance's id name its deployment.
	vnfPrefix = "vnf-"
	// rememberedRuns is how many of a VNF's earlier runs are known by their ids.
	rememberedRuns = 32
)

// vnfEngine carries out a VNF manager's work, as deployments and their runs.
type vnfEngine struct{ *Conductor }

// VNFEngine returns what a VNF manager works through.
func (c *Conductor) VNFEngine() vnfm.Engine { return vnfEngine{c} }

func vnfName(instance *nfvv1.Instance) (address.Deployment, error) {
	return address.ParseDeployment(&modelv1.DeploymentName{Project: instance.GetProject(), Name: vnfPrefix + instance.GetId()})
}

// latest returns an instance's deployment, which may have been removed, or nil.
func (e vnfEngine) latest(ctx context.Context, instance *nfvv1.Instance) (address.Deployment, *engine.Deployment, error) {
	name, err := vnfName(instance)
	if err != nil {
		return name, nil, err
	}
	view, err := replay.Load(ctx, e.store, name)
	if err != nil {
		return name, nil, err
	}
	return name, view.Deployment, nil
}

// Template implements vnfm.Engine.
func (e vnfEngine) Template(ctx context.Context, digest string) (*modelv1.Template, error) {
	pkg := &modelv1.Package{}
	if err := e.store.GetMessage(ctx, digest, pkg); err != nil {
		return nil, err
	}
	processed, _, err := e.process(ctx, pkg, &processorv1.ProcessRequest{TemplateOnly: true})
	if err == nil && processed.GetTemplate() == nil {
		err = unplannable(processed.GetDiagnostics())
	}
	return processed.GetTemplate(), err
}

// Account implements vnfm.Engine.
func (e vnfEngine) Account(ctx context.Context, project string, vimIDs []string) (string, error) {
	kinds, err := e.accounts.Kinds(ctx, project)
	if err != nil {
		return "", err
	}
	all := slices.Sorted(maps.Keys(kinds))
	named := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !slices.Contains(vimIDs, name) })
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return "", fault.Newf(fault.ErrInvalid, "a VNF is on one provider, but its VIM connections name %s", strings.Join(named, " and "))
	case len(all) == 1:
		return all[0], nil
	case len(all) == 0:
		return "", fault.Newf(fault.ErrInvalid, "the project %q has no provider to put a VNF on: add one with `tutti provider add`", project)
	}
	return "", fault.Newf(fault.ErrInvalid, "the vimId of a vimConnectionInfo must name one of the providers %s", strings.Join(all, ", "))
}

// Do implements vnfm.Engine.
func (e vnfEngine) Do(ctx context.Context, work vnfm.Work, retry bool) (string, error) {
	for {
		name, d, err := e.latest(ctx, work.Instance)
		if err != nil {
			return "", err
		}
		past := slices.IndexFunc(runsOf(d), func(run *modelv1.PastRun) bool { return run.GetRequest() == runID(work) })
		over := false
		switch {
		case past >= 0 && runsOf(d)[past].GetSucceeded():
			return "", nil
		case past >= 0 && !d.Answered(runID(work)):
			return "another run has taken the place of this one", nil
		case past < 0:
			over, err = e.begin(ctx, name, d, work)
			retry = false
		case retry && (!d.Busy() || d.Halt() == enginev1.Halt_HALT_INTERRUPT):
			const again = enginev1.Remedy_REMEDY_RETRY
			_, err = e.replica.Submit(ctx, name, resume(&enginev1.Resume{Failed: again, Unknown: again, Forced: work.Forceful && undeploying(d)}))
			retry = false
		case d.Busy():
			retry = retry && d.Halt() != enginev1.Halt_HALT_UNSPECIFIED
			err = e.awaitIdle(ctx, name)
		default:
			return causeOf(d), nil
		}
		switch {
		case errors.Is(err, engine.ErrStale), errors.Is(err, fault.ErrExists): // Another replica may have begun it.
		case errors.Is(err, fault.ErrInvalid), errors.Is(err, fault.ErrRefused):
			return err.Error(), nil
		case err != nil || over:
			return "", err
		}
	}
}

// begin starts the work's run, or waits for the one in its way. over is set where there is nothing to run.
func (e vnfEngine) begin(ctx context.Context, name address.Deployment, d *engine.Deployment, work vnfm.Work) (over bool, err error) {
	switch busy := d != nil && d.Busy(); {
	case busy && work.Forceful:
		_, err := e.endByForce(ctx, name, d.Revision().GetUid())
		return false, err
	case busy:
		return false, e.awaitIdle(ctx, name)
	}
	err = e.drafting(ctx, name, d, work, func(draft *vnfDraft) error {
		if over = draft == nil; over {
			return nil
		}
		summary, err := draft.start()
		if err != nil {
			return err
		}
		return e.logWarnings(ctx, summary, draft.diagnostics)
	})
	return over, err
}

// runID is the request of the work's run.
func runID(work vnfm.Work) string {
	if work.Undo {
		return work.ID + "-undo"
	}
	return work.ID
}

// runsOf returns the latest runs of a deployment, which may be nil, and of those that had its name.
func runsOf(d *engine.Deployment) []*modelv1.PastRun {
	if d == nil {
		return nil
	}
	earlier := d.Plan().GetEarlier()
	return append(slices.Clone(earlier[max(len(earlier)+1-rememberedRuns, 0):]), &modelv1.PastRun{
		Request: d.Plan().GetRequest(), Succeeded: d.Summary().GetState() == modelv1.RunState_RUN_STATE_SUCCEEDED,
	})
}

// causeOf says why a run has stopped short of its end.
func causeOf(d *engine.Deployment) string {
	if d.Halt() != enginev1.Halt_HALT_UNSPECIFIED {
		return "the operation was cancelled"
	}
	var causes []string
	for _, step := range d.Status().GetSteps() {
		if state := step.GetState(); state == modelv1.StepState_STEP_STATE_FAILED || state == modelv1.StepState_STEP_STATE_UNKNOWN {
			causes = append(causes, step.GetId()+": "+step.GetCause())
		}
	}
	return fmt.Sprintf("%s; see `tutti logs %s`", reasonOf("failed:", causes), d.Revision().GetName().GetName())
}

// Cancel implements vnfm.Engine.
func (e vnfEngine) Cancel(ctx context.Context, instance *nfvv1.Instance, forceful bool) error {
	name, err := vnfName(instance)
	if err != nil {
		return err
	}
	reason := enginev1.Halt_HALT_INTERRUPT
	if forceful {
		reason = enginev1.Halt_HALT_CANCEL
	}
	if _, err = e.replica.Submit(ctx, name, halt(reason)); errors.Is(err, fault.ErrRefused) || errors.Is(err, fault.ErrNotFound) {
		return nil // No run is under way.
	}
	return err
}

// checkUnmanaged refuses to act on a VNF's deployment, as its manager's record would then be untrue.
func (c *Conductor) checkUnmanaged(ctx context.Context, d *engine.Deployment) error {
	name := d.Revision().GetName().GetName()
	if !strings.HasPrefix(name, vnfPrefix) {
		return nil
	}
	asked := &processorv1.ProcessRequest{}
	if err := c.store.GetMessage(ctx, d.Revision().GetRequest(), asked); err != nil || asked.GetVnf() == nil {
		return err
	}
	return fault.Newf(fault.ErrRefused, "%q is a VNF instance: change or terminate it through /vnflcm, or as a last resort use `tutti undeploy --force`", name)
}
