// Package relay passes ports on to Docker containers, from a small container of its
// own that runs Tutti's program.
//
// A relay asks the engine, for each new caller, where its target is and who may reach
// it. So it needs no telling when a rule changes, and never leads to a stranger that
// has been given the target's old address.
package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/tutti-tosca/tutti/pkg/docker"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

const (
	// Verb follows the keeper's command, in place of its own argument. The program
	// must then call [Main].
	Verb = "relay"
	// RuleLabel holds a [Rule] in JSON, on an empty volume.
	RuleLabel = "tutti.rule"

	routesVariable = "TUTTI_ROUTES"
	// machineVariable names the container whose network namespace the relay is in, if any.
	machineVariable = "TUTTI_MACHINE"
	// restartPoll is how often that container is looked at.
	restartPoll = 2 * time.Second
	// listening is what a relay prints once it has all its ports.
	listening = "listening"
	// dialLimit bounds the questions to the engine, and the call to the target.
	dialLimit = 30 * time.Second
)

// Route leads a port to a container.
type Route struct {
	// Protocol is "tcp" or "udp".
	Protocol string
	Listen   netip.AddrPort
	// Container is reached on its Network, at Port.
	Container, Network string
	Port               uint16
	// Rules are the labels of the volumes that say who may call. With none, anybody may.
	Rules docker.Labels
	// RulePort is the port as rules know it, if that is another.
	RulePort uint16
}

// Rule admits callers to the ports From to To.
type Rule struct {
	Protocol string
	From, To uint16
	Sources  []netip.Prefix
}

func (r Rule) admits(route Route, caller netip.Addr) bool {
	return r.Protocol == route.Protocol && r.From <= route.RulePort && route.RulePort <= r.To &&
		slices.ContainsFunc(r.Sources, func(source netip.Prefix) bool { return source.Contains(caller.Unmap().WithZone("")) })
}

// Main is the relay's process.
func Main() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	var routes []Route
	if err := json.Unmarshal([]byte(os.Getenv(routesVariable)), &routes); err != nil {
		return err
	}
	engine, began := docker.At(docker.DefaultSocket), time.Now()
	for _, route := range routes {
		port, err := serve(route, func(caller netip.Addr) (net.Conn, error) { return route.dial(ctx, engine, caller) })
		if err != nil {
			return err
		}
		defer port.Close()
	}
	fmt.Println(listening)
	if machine := os.Getenv(machineVariable); machine != "" {
		awaitRestart(ctx, engine, machine, began)
	} else {
		<-ctx.Done()
	}
	return nil
}

// awaitRestart returns once a machine has been started again, and so has left the relay
// in a namespace that nobody reaches. The engine then starts the relay in the new one.
func awaitRestart(ctx context.Context, engine *docker.Client, machine string, since time.Time) {
	for pause.For(ctx, restartPoll) {
		if found, err := engine.InspectContainer(ctx, machine); err == nil && found.State.Running && !found.State.Restarting && found.State.StartedAt.After(since) {
			return
		}
	}
}

// dialer connects to a route's target for a caller, if that is admitted.
type dialer func(caller netip.Addr) (net.Conn, error)

// serve opens a route's port, and relays until that is closed.
func serve(route Route, dial dialer) (io.Closer, error) {
	if route.Protocol == "udp" {
		port, err := net.ListenUDP(route.family(), net.UDPAddrFromAddrPort(route.Listen))
		if err == nil {
			go relayDatagrams(port, dial)
		}
		return port, err
	}
	port, err := net.ListenTCP(route.family(), net.TCPAddrFromAddrPort(route.Listen))
	if err == nil {
		go relayStreams(port, dial)
	}
	return port, err
}

// family keeps 0.0.0.0 from meaning IPv6's addresses too.
func (r Route) family() string {
	if r.Listen.Addr().Is4() {
		return r.Protocol + "4"
	}
	return r.Protocol + "6"
}

// withFreePort returns the route with a port that nothing has now, if its own is 0.
// A relay cannot choose, as it would choose another when it is started again.
func (r Route) withFreePort() (Route, error) {
	if r.Listen.Port() != 0 {
		return r, nil
	}
	port, err := serve(r, func(netip.Addr) (net.Conn, error) { return nil, errNotAdmitted })
	if err != nil {
		return r, err
	}
	switch port := port.(type) {
	case *net.UDPConn:
		r.Listen = netip.AddrPortFrom(r.Listen.Addr(), addressOf(port.LocalAddr()).Port())
	case *net.TCPListener:
		r.Listen = netip.AddrPortFrom(r.Listen.Addr(), addressOf(port.Addr()).Port())
	}
	return r, port.Close()
}

func addressOf(address net.Addr) netip.AddrPort {
	parsed, _ := netip.ParseAddrPort(address.String()) // it is TCP's or UDP's
	return parsed
}

var errNotAdmitted = errors.New("no rule admits the caller")

func (r Route) dial(ctx context.Context, engine *docker.Client, caller netip.Addr) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialLimit)
	defer cancel()
	if err := r.admit(ctx, engine, caller); err != nil {
		return nil, err
	}
	target, err := engine.InspectContainer(ctx, r.Container)
	if err != nil {
		return nil, err
	}
	// One that is stopped has no address.
	address, err := netip.ParseAddr(target.NetworkSettings.Networks[r.Network].IPAddress)
	if err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, r.Protocol, netip.AddrPortFrom(address, r.Port).String())
}

func (r Route) admit(ctx context.Context, engine *docker.Client, caller netip.Addr) error {
	if len(r.Rules) == 0 {
		return nil
	}
	records, err := engine.Volumes(ctx, r.Rules)
	for _, record := range records {
		var rule Rule
		if json.Unmarshal([]byte(record.Labels[RuleLabel]), &rule) == nil && rule.admits(r, caller) {
			return nil
		}
	}
	return errors.Join(errNotAdmitted, err)
}
