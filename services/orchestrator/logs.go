package orchestrator

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/subject"
)

// Logs sends the output of all the deployment's runs, as far as it is kept.
func (s *Service) Logs(request *orchestratorv1.LogsRequest, stream orchestratorv1.OrchestratorService_LogsServer) error {
	ctx := stream.Context()
	name, err := address.ParseDeployment(request.GetName())
	if err != nil {
		return err
	}
	summary, err := s.store.Summary(ctx, name)
	if err != nil {
		return err
	}
	if summary == nil || engine.Removed(summary) {
		return engine.NotFound(name)
	}
	uid := summary.GetUid()
	news, stop, err := s.store.Notify(subject.Events(name), subject.Output(uid))
	if err != nil {
		return err
	}
	defer stop()
	reader, cut, err := s.outputFor(ctx, uid, request)
	if err != nil {
		return err
	}
	// Output is stored before its result is, so what follows a final summary is complete.
	for {
		if err := sendOutput(reader, cut, stream); err != nil || !request.GetFollow() || !isRunning(summary) || summary.GetUid() != uid {
			return err
		}
		if err := await(ctx, news); err != nil {
			return err
		}
		if summary, err = s.store.Summary(ctx, name); err != nil {
			return err
		}
	}
}

// outputFor returns a reader at the place that a request asks for, and whether its tail leaves anything out.
func (s *Service) outputFor(ctx context.Context, uid string, request *orchestratorv1.LogsRequest) (reader *store.OutputReader, cut bool, err error) {
	reader = s.store.Output(uid)
	if request.GetStep() != "" {
		reader = s.store.StepOutput(uid, request.GetStep())
	}
	reader.Position = request.GetAfter()
	switch tail := request.GetTail(); {
	case tail == nil:
	case tail.GetLines() == 0 || tail.GetBytes() == 0:
		err = fault.Newf(fault.ErrInvalid, "a tail needs both its lines and its bytes")
	default:
		cut, err = reader.SkipToTail(ctx, int(tail.GetLines()), int(tail.GetBytes()))
	}
	return reader, cut, err
}

func sendOutput(reader *store.OutputReader, cut bool, stream orchestratorv1.OrchestratorService_LogsServer) error {
	for {
		output, err := reader.Next(stream.Context())
		if output == nil {
			return err
		}
		if err := stream.Send(&orchestratorv1.LogsResponse{Output: output, Position: reader.Position, Cut: cut}); err != nil {
			return err
		}
	}
}
