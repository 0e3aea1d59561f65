package orchestrator

import (
	"context"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/replay"
	"github.com/tutti-tosca/tutti/pkg/subject"
)

// watchPause lets the records of a fast run gather, so that a watcher does not
// wake, and look for the end of the log, after each one.
const watchPause = 20 * time.Millisecond

// Watch replays the log as it grows, so it misses nothing when owners change.
func (s *Service) Watch(request *orchestratorv1.WatchRequest, stream orchestratorv1.OrchestratorService_WatchServer) error {
	name, err := address.ParseDeployment(request.GetName())
	if err != nil {
		return err
	}
	ctx := stream.Context()
	news, stop, err := s.store.Notify(subject.Events(name))
	if err != nil {
		return err
	}
	defer stop()
	view, err := replay.Load(ctx, s.store, name)
	if err != nil {
		return err
	}
	d := view.Deployment
	if d == nil || engine.Removed(d.Summary()) && d.Revision().GetUid() != request.GetUid() {
		return engine.NotFound(name)
	}
	for steps := d.Status().GetSteps(); ; {
		if err := s.quoteFailures(ctx, d, steps); err != nil {
			return err
		}
		summary := d.Summary()
		if err := stream.Send(&orchestratorv1.WatchResponse{Summary: summary, Steps: steps}); err != nil || !isRunning(summary) {
			return err
		}
		changed, err := s.nextChange(ctx, view, news)
		if err != nil {
			return err
		}
		d, steps = view.Deployment, nil
		for _, index := range changed {
			steps = append(steps, d.Step(index))
		}
	}
}

// nextChange waits for a running run's next record. No other run can begin first.
func (s *Service) nextChange(ctx context.Context, view *replay.View, news <-chan struct{}) ([]uint32, error) {
	for {
		if changed, progress, err := view.Advance(ctx); err != nil || progress != replay.AtEnd {
			return changed, err
		}
		if err := s.store.Room(); err != nil {
			return nil, err
		}
		time.Sleep(watchPause)
		if err := await(ctx, news); err != nil {
			return nil, err
		}
	}
}

func isRunning(summary *modelv1.Summary) bool {
	return summary.GetState() == modelv1.RunState_RUN_STATE_RUNNING
}

func await(ctx context.Context, news <-chan struct{}) error {
	select {
	case <-news:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
