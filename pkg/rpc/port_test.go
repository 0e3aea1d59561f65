package rpc_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/tutti-tosca/tutti/pkg/fault"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/site"
)

// slow answers a call only when it is told to.
type slow struct {
	orchestratorv1.UnimplementedOrchestratorServiceServer
	called, answer chan struct{}
}

func (s slow) Status(context.Context, *orchestratorv1.StatusRequest) (*orchestratorv1.StatusResponse, error) {
	close(s.called)
	<-s.answer
	return &orchestratorv1.StatusResponse{}, nil
}

func TestStoppingPortEndsStreamsAndFinishesCalls(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	folder := site.Folder(filepath.Join(t.TempDir(), "cluster"))
	check(folder.InitCluster([]string{"localhost"}))
	authority, err := site.Authority(folder.KeyFile())
	check(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	port := rpc.NewPort(slog.New(slog.DiscardHandler),
		pki.PublicTLS(authority.Pin(), authority.Renewing(pki.Identity{Role: pki.Orchestrator}, time.Hour)))
	service := slow{called: make(chan struct{}), answer: make(chan struct{})}
	orchestratorv1.RegisterOrchestratorServiceServer(port, service)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	results := make(chan error, 2)
	go func() { results <- port.Run(ctx, listener) }()

	conn, err := rpc.Dial(listener.Addr().String(), rpc.WithTLS(pki.ClientTLS(authority.Pin(), pki.Orchestrator, nil)))
	check(err)
	defer conn.Close()
	health, err := grpc_health_v1.NewHealthClient(conn).Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	check(err)
	_, err = health.Recv()
	check(err)
	go func() {
		_, err := orchestratorv1.NewOrchestratorServiceClient(conn).Status(t.Context(), &orchestratorv1.StatusRequest{})
		results <- err
	}()
	<-service.called

	stop()
	for err == nil {
		_, err = health.Recv()
	}
	if !errors.Is(err, fault.ErrUnavailable) {
		t.Errorf("the stream ended with %v, on which a client would not call again", err)
	}
	close(service.answer)
	check(errors.Join(<-results, <-results))
}

func TestAListOfAddressesIsReadAsPeopleWriteIt(t *testing.T) {
	if got, err := rpc.SplitAddresses(" a:1, [::1]:2,\r\n"); err != nil || len(got) != 2 || got[0] != "a:1" || got[1] != "[::1]:2" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, list := range []string{",", "a:1,b", "https://a:1", ":1"} {
		if _, err := rpc.SplitAddresses(list); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%q gave %v", list, err)
		}
	}
}
