// Package reach gets agents onto the machines that providers make, and keeps tunnels
// to machines that cannot dial the orchestrator. What it must remember is in the
// store, so any replica can repeat or go on with what another began.
package reach

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/tutti-tosca/tutti/pkg/account"
	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/cloud"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/fleet"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/store"
)

const (
	pollInterval = 250 * time.Millisecond
	startAfresh  = "undeploy and deploy, for a new machine"
)

// Config is what a replica's Agents are wired to.
type Config struct {
	Store    *store.Store
	Fleet    *fleet.Registry
	Programs install.Programs
	// Account opens one of a project's accounts.
	Account func(ctx context.Context, project, name string) (Account, error)
	// Door serves a host's share of the agents' API until ctx ends, and returns the way to it.
	Door func(ctx context.Context, host address.Agent, connected func()) func(context.Context) (net.Conn, error)
	// Server is nil for an embedded orchestrator, and Home for any other.
	Server *Server
	Home   Home
	Log    *slog.Logger
}

// Home is an embedded orchestrator's folder, with the sockets that containers mount.
type Home interface {
	// Lodge opens a host's socket, and returns an agent that dials it.
	Lodge(host string) (*provider.Agent, error)
	// Connected reports whether that agent has connected.
	Connected(host string) (bool, error)
	// Remove closes the socket for good.
	Remove(host string) error
}

// Agents is one replica's [cloud.Agents].
type Agents struct {
	*Tunnels
}

// New returns Agents, which must be closed.
func New(config Config) *Agents {
	a := &Agents{}
	a.Tunnels = newTunnels(config, a.readmit)
	return a
}

// machine is one call's business with a machine.
type machine struct {
	cloud.Machine
	*Agents
	account Account
	agent   address.Agent
}

func (a *Agents) open(ctx context.Context, m cloud.Machine) (machine, error) {
	opened, err := a.config.Account(ctx, m.Owner.Project, m.Account)
	if m.Provider == nil {
		m.Provider = opened.Provider
	}
	return machine{m, a, opened, address.Agent{Project: m.Owner.Project, Name: m.Host}}, err
}

// tunnels is whether a new machine is reached through a tunnel.
func (m machine) tunnels() bool {
	return !m.account.Containers && (m.config.Server == nil || m.account.Reach.Way == account.Tunnel)
}

// mountsDoor is whether the machine is a container beside an embedded orchestrator.
func (m machine) mountsDoor() bool { return m.account.Containers && m.config.Server == nil }

// Prepare gives a machine the same secrets however often it is called, since the
// machine may have been made with them already.
func (a *Agents) Prepare(ctx context.Context, of cloud.Machine, spec *provider.MachineSpec) error {
	m, err := a.open(ctx, of)
	if err != nil {
		return err
	}
	if m.mountsDoor() {
		spec.Agent, err = a.config.Home.Lodge(m.Host)
		return err
	}
	if m.tunnels() && m.account.Reach.Way == account.Dial {
		return fault.Newf(fault.ErrInvalid, "reach=dial needs a server, as an embedded Tutti listens on no port: give the account %q reach=tunnel", m.Account)
	}
	route, err := m.chooseRoute(ctx)
	switch {
	case err != nil:
		return err
	case route.GetLogin() != nil:
		return m.prepareLogin(route.GetLogin(), spec)
	case m.account.Containers:
		err = m.prepareContainer(route.GetToken(), spec)
	default:
		err = m.prepareDial(route.GetToken(), spec)
	}
	if err != nil {
		return err
	}
	return m.invite(ctx, route.GetToken())
}

// chooseRoute follows the account, unless the machine has been made for another way.
func (m machine) chooseRoute(ctx context.Context) (*fleetv1.Route, error) {
	route, err := m.routes.Get(ctx, m.agent.Project, m.Host)
	if err != nil || route != nil && m.tunnels() == (route.GetLogin() != nil) {
		return route, err
	}
	if route != nil {
		if _, err := m.Provider.FindMachine(ctx, m.Owner); !errors.Is(err, fault.ErrNotFound) {
			return route, err
		}
		if err := m.remove(ctx); err != nil {
			return nil, err
		}
	}
	route = &fleetv1.Route{Project: m.agent.Project, Host: m.Host}
	if m.tunnels() {
		route.Opening = &fleetv1.Opening{Account: m.Account, Uid: m.Owner.UID, Node: m.Owner.Node, Deployment: m.Owner.Deployment}
		if route.Login, err = newLogin(); err != nil {
			return nil, err
		}
	} else {
		route.Token = m.config.Fleet.NewToken().Reveal()
	}
	var chosen *fleetv1.Route
	err = m.routes.Change(ctx, m.agent.Project, m.Host, func(first *fleetv1.Route) (*fleetv1.Route, error) {
		// A former owner of the deployment may still be at it.
		if chosen = first; first == nil {
			chosen = route
		}
		return chosen, nil
	})
	return chosen, err
}

// Await returns once the machine's agent has connected, or says why it has not.
func (a *Agents) Await(ctx context.Context, of cloud.Machine) error {
	m, err := a.open(ctx, of)
	if err != nil {
		return err
	}
	if m.mountsDoor() {
		return m.awaitAgent(ctx, containerAdvice, func() (bool, error) { return a.config.Home.Connected(m.Host) })
	}
	route, err := m.routes.Get(ctx, m.agent.Project, m.Host)
	switch {
	case err != nil:
		return err
	case route == nil:
		return fault.Newf(fault.ErrNotFound, "there is no record of how the machine of %s was set up: %s", m.Owner.Node, startAfresh)
	case route.GetLogin() != nil:
		return m.awaitTunnel(ctx)
	}
	return m.awaitDial(ctx, route.GetToken())
}

// awaitAgent gives the advice if the agent has not connected in time.
func (m machine) awaitAgent(ctx context.Context, advice string, connected func() (bool, error)) error {
	for deadline := time.Now().Add(m.account.wait()); ; {
		if ok, err := connected(); ok || err != nil {
			return err
		}
		if err := m.checkContainer(ctx); err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return m.silence(ctx, advice)
		}
		if !pause.For(ctx, pollInterval) {
			return ctx.Err()
		}
	}
}

// silence explains an agent that has not connected.
func (m machine) silence(ctx context.Context, advice string) error {
	switch found, err := m.Provider.FindMachine(ctx, m.Owner); {
	case errors.Is(err, fault.ErrNotFound):
		advice = "the machine is gone"
	case err == nil && !found.Running:
		advice = "the machine is not running; " + advice
	}
	return fmt.Errorf("the agent did not connect within %v (the account's agent_wait): %s. `tutti resume` waits again; or %s", m.account.wait(), advice, startAfresh)
}

// Remove shuts a machine's agent out, and closes the port of its tunnel.
func (a *Agents) Remove(ctx context.Context, of cloud.Machine) error {
	m, err := a.open(ctx, of)
	switch {
	case err != nil:
		return err
	case m.mountsDoor():
		return a.config.Home.Remove(m.Host)
	}
	return m.remove(ctx)
}

// remove forgets the route last, as that tells a repeat what is left to do.
func (m machine) remove(ctx context.Context) error {
	route, err := m.routes.Get(ctx, m.agent.Project, m.Host)
	if err != nil {
		return err
	}
	// A store that was restored may be older than the machine.
	if route.GetLogin() != nil || route == nil && m.tunnels() {
		m.shut(m.agent)
		err = m.closePort(ctx)
	} else {
		err = m.dismiss(ctx, route.GetToken())
	}
	if err != nil {
		return err
	}
	return m.Forget(ctx, m.agent)
}
