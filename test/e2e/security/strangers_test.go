//go:build e2e

package security_test

import (
	"errors"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/tutti-tosca/tutti/pkg/access"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/test/harness"
)

func TestOnlyAKnownCallerMaySendMuch(t *testing.T) {
	server := harness.New(t).Serve()
	token, err := pki.ParseToken(pki.APIToken, server.Token)
	if err != nil {
		t.Fatal(err)
	}
	connect := func(options ...grpc.DialOption) *grpc.ClientConn {
		conn, err := rpc.Dial(server.Address, append(options, rpc.WithTLS(pki.ClientTLS(token.Pin, pki.Orchestrator, nil)))...)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	expect := func(what string, err, kind error, text string) {
		t.Helper()
		if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
			t.Errorf("%s: got %.200v, want %v that says %q", what, err, kind, text)
		}
	}
	ctx, large := t.Context(), strings.Repeat("x", 8<<20)
	request := &orchestratorv1.StatusRequest{Name: &modelv1.DeploymentName{Name: "absent"}}
	// A field that the server does not know, of 8 MiB.
	request.ProtoReflect().SetUnknown(append([]byte{0xfa, 0x7f, 0x80, 0x80, 0x80, 0x04}, large...))
	status := func(options ...grpc.DialOption) error {
		_, err := orchestratorv1.NewOrchestratorServiceClient(connect(options...)).Status(ctx, request)
		return err
	}
	expect("a valid token", status(grpc.WithPerRPCCredentials(access.Bearer(token))), fault.ErrNotFound, "absent")
	expect("no token", status(), fault.ErrUnauthenticated, "needs an API token")
	expect("an unknown token", status(grpc.WithPerRPCCredentials(access.Bearer(pki.NewToken(pki.APIToken, token.Pin)))),
		fault.ErrUnauthenticated, "does not know this token")

	_, err = agentv1.NewAgentServiceClient(connect()).Enrol(ctx, &agentv1.EnrolRequest{Name: large})
	expect("a large Enrol", err, fault.ErrUnavailable, "")
	_, err = agentv1.NewAgentServiceClient(connect()).Renew(ctx, &agentv1.RenewRequest{Name: large})
	expect("a large Renew", err, fault.ErrUnavailable, "")
	_, err = agentv1.NewAgentServiceClient(connect()).Renew(ctx, &agentv1.RenewRequest{Name: large}, grpc.UseCompressor(gzip.Name))
	expect("a compressed Renew", err, nil, "no compressed messages")

	health := grpc_health_v1.NewHealthClient(connect())
	for i := range 17 {
		stream, err := health.Watch(ctx, &grpc_health_v1.HealthCheckRequest{})
		if err == nil {
			_, err = stream.Recv()
		}
		if i == 16 {
			expect("one call too many", err, nil, "at most 16 calls")
		} else if err != nil {
			t.Fatal(err)
		}
	}
}
