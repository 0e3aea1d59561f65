package orchestrator

import (
	"context"
	"errors"
	"io"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/dispatch"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// trusted is the agents' API for callers that are taken at their word, in every project.
type trusted struct {
	agentv1.UnimplementedAgentServiceServer
	service *Service
}

func (t *trusted) Pull(stream agentv1.AgentService_PullServer) error {
	hello, err := stream.Recv()
	if err == nil {
		err = t.service.rememberPools(stream.Context(), hello.GetCredits())
	}
	if err != nil {
		return err
	}
	return t.service.supply(stream.Context(), stream, hello, dispatch.EveryProject, nil)
}

func (t *trusted) Heartbeat(ctx context.Context, request *agentv1.HeartbeatRequest) (*agentv1.HeartbeatResponse, error) {
	return t.service.removedAmong(ctx, request.GetDirectories())
}

func (t *trusted) Report(ctx context.Context, request *agentv1.ReportRequest) (*agentv1.ReportResponse, error) {
	return t.service.report(ctx, request)
}

func (t *trusted) Fetch(request *agentv1.FetchRequest, stream agentv1.AgentService_FetchServer) error {
	return t.service.store.CopyBlobFrom(stream.Context(), request.GetDigest(), request.GetOffset(), download(func(data []byte) error {
		return stream.Send(&agentv1.FetchResponse{Data: data})
	}))
}

// supply sends an agent its tasks until it leaves or ctx ends. Only an enrolled agent has an escort.
func (s *Service) supply(ctx context.Context, stream agentv1.AgentService_PullServer, hello *agentv1.PullRequest, project string, e *escort) error {
	// The slots come later, since a drained agent must be paused first.
	queues := make([]*agentv1.Credit, len(hello.GetCredits()))
	for i, credit := range hello.GetCredits() {
		queues[i] = &agentv1.Credit{Queue: credit.GetQueue()}
	}
	session, err := s.dispatcher.Connect(ctx, project, hello.GetAgent(), queues)
	var news <-chan struct{}
	if err == nil && e != nil {
		news, err = e.Changed(), e.instruct(stream, session)
	}
	if err == nil {
		err = session.Credit(hello.GetCredits())
	}
	ended := make(chan error, 1)
	if err == nil {
		go func() { ended <- takeCredits(stream, session, e) }()
	}
	for err == nil {
		select {
		case message := <-session.Outbox():
			if err = ctx.Err(); err == nil {
				err = stream.Send(message)
			}
		case <-news:
			err = e.instruct(stream, session)
		case err := <-ended:
			return err
		case <-session.Done():
			return nil
		}
	}
	return err
}

func takeCredits(stream agentv1.AgentService_PullServer, session *dispatch.Session, e *escort) error {
	for {
		request, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && e != nil && request.GetProfile() != nil {
			err = e.SetProfile(request.GetProfile())
		}
		if err != nil {
			return err
		}
		if err := session.Credit(request.GetCredits()); err != nil {
			return err
		}
	}
}

func (s *Service) removedAmong(ctx context.Context, directories []*agentv1.WorkingDirectory) (*agentv1.HeartbeatResponse, error) {
	response := &agentv1.HeartbeatResponse{}
	for _, directory := range directories {
		name, err := address.ParseDeployment(directory.GetDeployment())
		if err != nil {
			return nil, err
		}
		summary, err := s.store.Summary(ctx, name)
		if err != nil {
			return nil, err
		}
		// A store that has never heard of the name may be the wrong store.
		if summary != nil && (summary.GetUid() != directory.GetUid() || engine.Removed(summary)) {
			response.Removed = append(response.Removed, directory.GetUid())
		}
	}
	return response, nil
}

func (s *Service) report(ctx context.Context, request *agentv1.ReportRequest) (*agentv1.ReportResponse, error) {
	for _, piece := range request.GetOutput() {
		output := &modelv1.Output{
			Task: request.GetTask(), StepId: piece.GetStepId(), Offset: piece.GetOffset(), Data: piece.GetData(), Time: piece.GetTime(),
		}
		if err := s.store.AppendOutput(ctx, output); err != nil {
			return nil, err
		}
	}
	if request.GetResult() == nil {
		return &agentv1.ReportResponse{}, nil
	}
	next, err := s.dispatcher.Finish(ctx, request)
	if fault.IgnoreNotFound(err) != nil {
		return nil, err
	}
	return &agentv1.ReportResponse{Next: next}, nil
}
