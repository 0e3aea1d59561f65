package orchestrator

import (
	"context"
	"net/http"

	"google.golang.org/grpc"

	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
)

// Guard returns the options with which a server authenticates, authorises and records its calls.
func (s *Service) Guard() []grpc.ServerOption { return s.gate.ServerOptions() }

// Require lets only those reach a handler who have a role in every project.
func (s *Service) Require(role accessv1.Role, next http.Handler) http.Handler {
	return s.gate.Require(role, next)
}

// Bootstrap registers the first admin token, unless the store has ever had one.
func (s *Service) Bootstrap(ctx context.Context, token pki.Token) error {
	return s.gate.Bootstrap(ctx, token)
}
