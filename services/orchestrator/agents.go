package orchestrator

import (
	"bytes"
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

// agents is the side of the service that agents dial.
type agents struct {
	agentv1.UnimplementedAgentServiceServer
	service *Service
}

func (a *agents) Pull(stream agentv1.AgentService_PullServer) error {
	hello, err := stream.Recv()
	if err != nil {
		return err
	}
	if err := a.service.rememberPools(stream.Context(), hello.GetCredits()); err != nil {
		return err
	}
	session, err := a.service.dispatcher.Connect(stream.Context(), dispatch.EveryProject, hello.GetAgent(), hello.GetCredits())
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- takeCredits(stream, session) }()
	for {
		select {
		case message := <-session.Outbox():
			if err := stream.Send(message); err != nil {
				return err
			}
		case err := <-ended:
			return err
		case <-session.Done():
			return nil
		}
	}
}

func takeCredits(stream agentv1.AgentService_PullServer, session *dispatch.Session) error {
	for {
		request, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := session.Credit(request.GetCredits()); err != nil {
			return err
		}
	}
}

func (a *agents) Heartbeat(ctx context.Context, request *agentv1.HeartbeatRequest) (*agentv1.HeartbeatResponse, error) {
	response := &agentv1.HeartbeatResponse{}
	for _, directory := range request.GetDirectories() {
		name, err := address.ParseDeployment(directory.GetDeployment())
		if err != nil {
			return nil, err
		}
		summary, err := a.service.store.Summary(ctx, name)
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

func (a *agents) Report(ctx context.Context, request *agentv1.ReportRequest) (*agentv1.ReportResponse, error) {
	for _, piece := range request.GetOutput() {
		output := &modelv1.Output{
			Task: request.GetTask(), StepId: piece.GetStepId(), Offset: piece.GetOffset(), Data: piece.GetData(), Time: piece.GetTime(),
		}
		if err := a.service.store.AppendOutput(ctx, output); err != nil {
			return nil, err
		}
	}
	if request.GetResult() == nil {
		return &agentv1.ReportResponse{}, nil
	}
	next, err := a.service.dispatcher.Finish(ctx, request)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return nil, err
	}
	return &agentv1.ReportResponse{Next: next}, nil
}

func (a *agents) Fetch(request *agentv1.FetchRequest, stream agentv1.AgentService_FetchServer) error {
	return a.service.store.CopyBlobFrom(stream.Context(), request.GetDigest(), request.GetOffset(), download{stream})
}

// download sends what is written to it.
type download struct {
	stream agentv1.AgentService_FetchServer
}

func (d download) Write(data []byte) (int, error) {
	return len(data), d.stream.Send(&agentv1.FetchResponse{Data: bytes.Clone(data)})
}
