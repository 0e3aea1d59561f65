package orchestrator

import (
	"context"
	"net"

	"google.golang.org/grpc/test/bufconn"

	"github.com/tutti-tosca/tutti/pkg/account"
	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/reach"
	"github.com/tutti-tosca/tutti/pkg/rpc"
)

// doorBuffer is that of each connection from a tunnel.
const doorBuffer = 64 << 10

// reachMachines sets up what gets agents onto machines, and keeps their tunnels.
func (s *Service) reachMachines(config Config) {
	s.machines = reach.New(reach.Config{
		Store: s.store, Fleet: s.fleet, Programs: install.Beside(), Account: s.machineAccount,
		Server: config.server, Home: config.Home, Log: config.Log,
		Door: func(ctx context.Context, host address.Agent, connected func()) func(context.Context) (net.Conn, error) {
			server, pipe := rpc.NewServer(config.Log), bufconn.Listen(doorBuffer)
			s.registerGuest(server, host, connected)
			go func() { _ = server.Serve(pipe) }() // it ends when it is stopped
			context.AfterFunc(ctx, server.Stop)
			return pipe.DialContext
		},
	})
}

// Tunnels returns those of this replica.
func (s *Service) Tunnels() *reach.Tunnels { return s.machines.Tunnels }

func (s *Service) machineAccount(ctx context.Context, project, name string) (reach.Account, error) {
	o, err := s.accounts.Open(ctx, project, name)
	if err != nil {
		return reach.Account{}, err
	}
	chosen, err := account.ParseReach(o.Settings)
	return reach.Account{
		Provider: o.Provider, Reach: chosen, Containers: o.Kind.Name == account.Docker, Endpoints: account.Endpoints(o.Kind, o.Settings), Mask: o.Mask,
	}, err
}
