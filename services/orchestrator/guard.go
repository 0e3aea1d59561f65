package orchestrator

import (
	"context"
	"path"

	"google.golang.org/grpc"

	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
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
