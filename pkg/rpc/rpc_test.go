package rpc_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/rpc"
)

type faulty struct {
	orchestratorv1.UnimplementedOrchestratorServiceServer
}

func (faulty) Status(context.Context, *orchestratorv1.StatusRequest) (*orchestratorv1.StatusResponse, error) {
	panic("boom")
}

func (faulty) Watch(request *orchestratorv1.WatchRequest, _ orchestratorv1.OrchestratorService_WatchServer) error {
	return fault.Newf(fault.ErrNotFound, "no %s", request.GetName().GetName())
}

func TestErrorsKeepTheirKindAndPanicsAreSurvived(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := rpc.NewServer(slog.New(slog.DiscardHandler))
	orchestratorv1.RegisterOrchestratorServiceServer(server, faulty{})
	go func() { _ = rpc.Serve(t.Context(), server, listener) }()
	conn, err := rpc.Dial(listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	client := orchestratorv1.NewOrchestratorServiceClient(conn)

	if _, err := client.Status(t.Context(), &orchestratorv1.StatusRequest{}); err == nil || err.Error() != "internal error: boom" {
		t.Errorf("the panic gave %v", err)
	}
	stream, err := client.Watch(t.Context(), &orchestratorv1.WatchRequest{Name: &modelv1.DeploymentName{Name: "shop"}})
	if err == nil {
		_, err = stream.Recv()
	}
	if !errors.Is(err, fault.ErrNotFound) || err.Error() != "no shop" {
		t.Errorf("the stream gave %v, want the not-found error as it was", err)
	}
}

func TestAURLIsNoAddress(t *testing.T) {
	if _, err := rpc.Dial("https://127.0.0.1:7440"); err == nil || !strings.Contains(err.Error(), "HOST:PORT") {
		t.Errorf("got %v, want to be told the form of an address", err)
	}
}
