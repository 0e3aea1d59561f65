package daemon

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"net"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/rpc"
)

// Service is a process that keeps no state. It has a certificate of its own role,
// and never the store's key.
type Service struct {
	role           pki.Role
	listen, bundle string
}

// NewService defines the flags that every such service has.
func NewService(role pki.Role, address string) *Service {
	s := &Service{role: role}
	flag.StringVar(&s.listen, "listen", address, "`address` to serve on")
	flag.StringVar(&s.bundle, "certificate", "", "the `file` "+string(role)+".pem that 'tutti cluster init' wrote (required)")
	return s
}

func (s *Service) credentials() (pki.Pin, pki.Source, error) {
	if s.bundle == "" {
		return "", nil, errors.New("--certificate is required: 'tutti cluster init' writes the file")
	}
	bundle := pki.Bundle(s.bundle)
	pin, err := bundle.Check(s.role)
	return pin, bundle.Load, err
}

// Dial spreads calls over the servers of another service.
func (s *Service) Dial(role pki.Role, addresses string) (*grpc.ClientConn, error) {
	pin, own, err := s.credentials()
	if err != nil {
		return nil, err
	}
	return rpc.Balance(addresses, pki.ClientTLS(pin, role, own))
}

// Serve answers callers of one role until ctx ends. It logs the address, which is
// how whoever asked for port 0 learns the port.
func (s *Service) Serve(ctx context.Context, log *slog.Logger, caller pki.Role, register func(*grpc.Server)) error {
	pin, own, err := s.credentials()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return err
	}
	port := rpc.NewPort(log, pki.ServerTLS(pin, own, caller))
	register(port.Server)
	log.Info("listening", "address", listener.Addr().String())
	return port.Run(ctx, listener)
}
