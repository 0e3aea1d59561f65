package cli

import (
	"context"
	"slices"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

// close lets go of the orchestrator. A host first sees its guests out, and clears
// up after whatever it or they have undeployed.
func (s *session) close() {
	if s.host != nil {
		s.windUp()
	}
	s.disconnect()
}

func (s *session) windUp() {
	ctx, stop := untilSignal(s.host.Failed())
	defer stop()
	notice := time.After(quietWait)
	for {
		select {
		case <-s.host.Leave():
			if s.stayForErrands(ctx) {
				continue
			}
			if err := s.host.Sweep(ctx); err != nil && ctx.Err() == nil {
				s.noticef("Could not remove the working directories of past deployments: %v", err)
			}
			return
		case <-ctx.Done():
			return
		case <-notice:
			s.noticef("Staying to serve other tutti commands until they finish. Press Ctrl-C to leave, and one of them will take over.")
		}
	}
}

// stayForErrands reports whether there were any, and they have been seen to their end.
func (s *session) stayForErrands(ctx context.Context) bool {
	names, err := s.host.OnErrands(ctx)
	if len(names) > 0 {
		// Their scripts may call tutti.
		s.host.Stay()
		err = s.runErrands(ctx, names)
	}
	if err != nil && ctx.Err() == nil {
		s.noticef("Could not stay for errands: %v", err)
	}
	return len(names) > 0 && err == nil
}

// runErrands keeps an embedded host up while any deployment is going through its
// agenda, as nobody else would. Then it says how each has ended.
func (s *session) runErrands(ctx context.Context, names []address.Deployment) (err error) {
	var seen []address.Deployment
	for len(names) > 0 {
		for _, name := range names {
			if !slices.Contains(seen, name) {
				seen = append(seen, name)
				s.noticef("Staying for the errands of %s. Press Ctrl-C to leave them for tutti resume.", name)
			}
		}
		if !pause.For(ctx, retryInterval) {
			return ctx.Err()
		}
		if names, err = s.host.OnErrands(ctx); err != nil {
			return err
		}
	}
	for _, name := range seen {
		summary, err := s.host.Summary(ctx, name)
		if err != nil {
			return err
		}
		if summary.GetState() != modelv1.RunState_RUN_STATE_SUCCEEDED {
			s.noticef("%s: %s %s. See why with: tutti status %s", name, view.RunName(summary), export.Name(summary.GetState()), shellWord(name.Name))
		}
	}
	return nil
}
