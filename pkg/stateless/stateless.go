// Package stateless is the main function that the parser, the processor and the
// resolver share. Each has a certificate of its own role, and never the store's key.
package stateless

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"net"
	"net/http"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/daemon"
	"github.com/tutti-tosca/tutti/pkg/https"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/telemetry"
)

// Service describes one of them.
type Service struct {
	Role pki.Role
	// Caller is the one role that it answers.
	Caller pki.Role
	// Listen is its default address.
	Listen string
	// Register adds the service to a server.
	Register func(*grpc.Server, Dial) error
}

// Dial spreads calls over the servers of another service, for as long as the process lives.
type Dial func(role pki.Role, addresses string) (*grpc.ClientConn, error)

// Main serves until SIGINT or SIGTERM, and returns the exit status.
func Main(s Service) int {
	flag.StringVar(&s.Listen, "listen", s.Listen, "`address` to serve on")
	monitor := flag.String("http-listen", "", "`address` on which to serve metrics and profiles to the holder of monitor.pem")
	bundle := flag.String("certificate", "", "the `file` "+string(s.Role)+".pem that 'tutti cluster init' wrote (required)")
	return daemon.Main(func(ctx context.Context, log *slog.Logger) error {
		if *bundle == "" {
			return errors.New("--certificate is required: 'tutti cluster init' writes the file")
		}
		return s.serve(ctx, log, pki.Bundle(*bundle), *monitor)
	})
}

func (s Service) serve(ctx context.Context, log *slog.Logger, own pki.Bundle, monitor string) error {
	pin, err := own.Check(s.Role)
	if err != nil {
		return err
	}
	t, err := telemetry.Start(ctx, "tutti-"+string(s.Role), log)
	if err != nil {
		return err
	}
	defer t.Close()
	if monitor != "" {
		mux := http.NewServeMux()
		mux.Handle("GET /metrics", t.Metrics())
		mux.Handle(telemetry.ProfilesPath, telemetry.Profiles())
		_, stop, err := https.Serve(monitor, mux, pki.ServerTLS(pin, own.Load, pki.Monitor), log)
		if err != nil {
			return err
		}
		defer stop()
	}
	port := rpc.NewPort(log, pki.ServerTLS(pin, own.Load, s.Caller), t.ServerOptions()...)
	err = s.Register(port.Server, func(role pki.Role, addresses string) (*grpc.ClientConn, error) {
		return rpc.Balance(addresses, pki.ClientTLS(pin, role, own.Load), t.DialOptions()...)
	})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", s.Listen)
	if err != nil {
		return err
	}
	// This is how whoever asked for port 0 learns the port.
	log.Info("listening", "address", listener.Addr().String())
	return port.Run(ctx, listener)
}
