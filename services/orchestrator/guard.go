package orchestrator

import (
	"context"
	"net/http"
	"path"

	"google.golang.org/grpc"

	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
)

// Guard returns the options with which a server authenticates, authorises and records its calls.
func (s *Service) Guard() []grpc.ServerOption { return s.gate.ServerOptions() }

// screen is the public port's rpc.Screen.
func (s *Service) screen(ctx context.Context, fullMethod string) (known bool, err error) {
	switch {
	case fullMethod == agentv1.AgentService_Enrol_FullMethodName, fullMethod == agentv1.AgentService_Renew_FullMethodName:
		return false, nil // Their credentials are in the request.
	case path.Dir(fullMethod) == "/"+agentv1.AgentService_ServiceDesc.ServiceName:
		_, err := s.identifyAgent(ctx)
		return err == nil, err
	}
	return s.gate.Screen(ctx, fullMethod)
}

// Require lets only those reach a handler who have a role in every project.
func (s *Service) Require(role accessv1.Role, next http.Handler) http.Handler {
	return s.gate.Require(role, next)
}

// Bootstrap registers the first admin token, unless the store has ever had one.
func (s *Service) Bootstrap(ctx context.Context, token pki.Token) error {
	return s.gate.Bootstrap(ctx, token)
}
