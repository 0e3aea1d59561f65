package cli

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

// errOvertaken means that errands have begun since the run that is being watched.
var errOvertaken = errors.New("the run is over")

// watch reports a run's changes until it is no longer running, across any loss
// of the orchestrator. It returns the latest summary even with an error.
func watch(ctx context.Context, s *session, run *modelv1.Summary, update func(*modelv1.Summary, []*modelv1.StepStatus)) (*modelv1.Summary, error) {
	name := run.GetName()
	err := s.do(ctx, func(ctx context.Context, c client) error {
		if err := s.carryOn(ctx, c, name); err != nil {
			return err
		}
		stream, err := c.Watch(ctx, &orchestratorv1.WatchRequest{Name: name, Uid: run.GetUid()})
		if err != nil {
			return err
		}
		return receive(s, stream, func(response *orchestratorv1.WatchResponse) error {
			switch latest := response.GetSummary(); {
			case latest.GetUid() != run.GetUid():
				return fault.ErrNotFound
			case latest.GetRun() > run.GetRun() && latest.GetRun()-run.GetRun() <= latest.GetErrandStreak():
				return errOvertaken
			case latest.GetRun() != run.GetRun():
				return fmt.Errorf("another command has begun the %s of %q", view.RunName(latest), name.GetName())
			}
			run = response.GetSummary()
			update(run, response.GetSteps())
			return nil
		})
	})
	switch {
	case errors.Is(err, errOvertaken):
	case !errors.Is(err, fault.ErrNotFound):
		return run, err
	case run.GetWorkflow() != modelv1.Workflow_WORKFLOW_UNDEPLOY:
		return run, fmt.Errorf("another command has undeployed %q", name.GetName())
	}
	// Only an undeploy that succeeds takes the name away, and only a run that succeeds lets an errand begin.
	ended := proto.CloneOf(run)
	ended.State, ended.Done, ended.Running, ended.Failed = modelv1.RunState_RUN_STATE_SUCCEEDED, run.GetTotal(), 0, 0
	return ended, nil
}

// carryOn lifts the interruption that a change of the embedded host has caused, if there was one.
func (s *session) carryOn(ctx context.Context, c client, name *modelv1.DeploymentName) error {
	if !s.lostHost {
		return nil
	}
	_, err := c.Resume(ctx, &orchestratorv1.ResumeRequest{Name: name, Mode: orchestratorv1.ResumeMode_RESUME_MODE_CONTINUE})
	if errors.Is(err, fault.ErrRefused) {
		return nil // The run has ended meanwhile.
	}
	return err
}
