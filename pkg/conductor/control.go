package conductor

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// Resume goes on with a run that has stopped.
func (c *Conductor) Resume(ctx context.Context, request *orchestratorv1.ResumeRequest) (*orchestratorv1.ResumeResponse, error) {
	const retry, skip = enginev1.Remedy_REMEDY_RETRY, enginev1.Remedy_REMEDY_SKIP
	remedies := &enginev1.Resume{Id: cmp.Or(request.GetId(), rand.Text())}
	switch request.GetMode() {
	case orchestratorv1.ResumeMode_RESUME_MODE_UNSPECIFIED:
		remedies.Failed = retry
	case orchestratorv1.ResumeMode_RESUME_MODE_RETRY:
		remedies.Failed, remedies.Unknown = retry, retry
	case orchestratorv1.ResumeMode_RESUME_MODE_SKIP:
		remedies.Failed, remedies.Unknown = skip, skip
	case orchestratorv1.ResumeMode_RESUME_MODE_CONTINUE:
	default:
		return nil, fault.Newf(fault.ErrInvalid, "there is no resume mode %d", request.GetMode())
	}
	summary, err := c.submit(ctx, request.GetName(), resume(remedies))
	return &orchestratorv1.ResumeResponse{Summary: summary}, err
}

// Interrupt lets started steps finish, and starts no more.
func (c *Conductor) Interrupt(ctx context.Context, request *orchestratorv1.InterruptRequest) (*orchestratorv1.InterruptResponse, error) {
	summary, err := c.submit(ctx, request.GetName(), halt(enginev1.Halt_HALT_INTERRUPT))
	return &orchestratorv1.InterruptResponse{Summary: summary}, err
}

// Cancel ends started steps, and starts no more.
func (c *Conductor) Cancel(ctx context.Context, request *orchestratorv1.CancelRequest) (*orchestratorv1.CancelResponse, error) {
	summary, err := c.submit(ctx, request.GetName(), halt(enginev1.Halt_HALT_CANCEL))
	return &orchestratorv1.CancelResponse{Summary: summary}, err
}

func (c *Conductor) submit(ctx context.Context, requested *modelv1.DeploymentName, input *enginev1.Input) (*modelv1.Summary, error) {
	name, err := address.ParseDeployment(requested)
	if err != nil {
		return nil, err
	}
	reply, err := c.replica.Submit(ctx, name, input)
	return reply.GetSummary(), err
}

func halt(reason enginev1.Halt) *enginev1.Input {
	return &enginev1.Input{Kind: &enginev1.Input_Halt{Halt: reason}}
}

func resume(remedies *enginev1.Resume) *enginev1.Input {
	return &enginev1.Input{Kind: &enginev1.Input_Resume{Resume: remedies}}
}

// InterruptOrphans interrupts the runs that have no owner, and holds every agenda until work is asked for.
func (c *Conductor) InterruptOrphans(ctx context.Context) error {
	c.replica.HoldErrands()
	orphans, err := c.store.Orphans(ctx)
	// News that an orphan has yet to pass on would set other deployments going.
	for _, name := range slices.Clone(orphans) {
		told, err := c.replica.Tell(ctx, name.Project)
		if err != nil {
			return err
		}
		orphans = append(orphans, told...)
	}
	for _, name := range orphans {
		if _, err := c.replica.Submit(ctx, name, halt(enginev1.Halt_HALT_INTERRUPT)); fault.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return err
}
