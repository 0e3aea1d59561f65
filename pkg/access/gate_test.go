package access

import (
	"context"
	"log/slog"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/store/storetest"
)

// passage returns a call through a gate, by the bearer of a token, that reports whether its handler ran.
func passage(tb testing.TB, g *Gate, token pki.Token) func(method string, request any) (bool, error) {
	tb.Helper()
	shown, err := Bearer(token).GetRequestMetadata(tb.Context())
	must(tb, err)
	ctx := metadata.NewIncomingContext(tb.Context(), metadata.New(shown))
	return func(method string, request any) (ran bool, err error) {
		_, err = g.unary(ctx, request, &grpc.UnaryServerInfo{FullMethod: method}, func(context.Context, any) (any, error) {
			ran = true
			return request, nil
		})
		return ran, err
	}
}

func TestCallThatCannotBeRecordedIsNotCarriedOut(t *testing.T) {
	t.Parallel()
	s, server := storetest.Open(t)
	token, err := KeyHolder(s.Key())
	must(t, err)
	call := passage(t, NewGate(s, false, slog.New(slog.DiscardHandler)), token)
	server.Conn().Close()
	if ran, err := call(orchestratorv1.OrchestratorService_List_FullMethodName, &orchestratorv1.ListRequest{}); !ran {
		t.Errorf("a call that needs no record gave %v", err)
	}
	if ran, err := call(orchestratorv1.OrchestratorService_Undeploy_FullMethodName, &orchestratorv1.UndeployRequest{}); ran || err == nil {
		t.Errorf("an undeploy ran: %v, with the error %v", ran, err)
	}
}

func BenchmarkViewersCall(b *testing.B) {
	s, _ := storetest.Open(b)
	g := NewGate(s, false, slog.New(slog.DiscardHandler))
	call := passage(b, g, add(b, g.Keyring, viewer, "shop"))
	for b.Loop() {
		_, err := call(orchestratorv1.OrchestratorService_List_FullMethodName, &orchestratorv1.ListRequest{Project: "shop"})
		must(b, err)
	}
}
