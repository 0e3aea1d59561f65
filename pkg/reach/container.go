package reach

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

const (
	containerAdvice = "see `docker logs` of its container"
	containerState  = "/var/lib/tutti"
	containerToken  = "/.tutti/join-token"
	// dockerBridge has an address of this machine that containers on any bridge reach.
	dockerBridge = "docker0"
)

func (m machine) prepareContainer(token string, spec *provider.MachineSpec) error {
	servers, err := m.containerServers()
	if err != nil {
		return err
	}
	program, err := m.config.Programs.Open(runtime.GOARCH)
	if err != nil {
		return err
	}
	spec.Agent = &provider.Agent{
		Program:   program.Name(),
		Arguments: []string{"--server", strings.Join(servers, ","), "--join-token-file", containerToken, "--state-dir", containerState},
		Files:     map[string][]byte{containerToken: []byte(token)},
	}
	return program.Close()
}

// checkContainer fails with the last words of a container that has ended, as that is not worth waiting for.
func (m machine) checkContainer(ctx context.Context) error {
	console, ok := m.Provider.(provider.Console)
	if !ok {
		return nil
	}
	if found, err := m.Provider.FindMachine(ctx, m.Owner); err != nil || found.Running {
		return err
	}
	printed, _ := console.Console(ctx, m.Owner) // the cause stands without it
	return fmt.Errorf("the container ended before its agent connected. It printed:\n%s", strings.TrimSpace(printed))
}

// containerServers returns the addresses by which a container on this machine reaches the server.
func (m machine) containerServers() ([]string, error) {
	listening := m.config.Server.Listening
	servers := append(m.config.Fleet.Servers(), listening.String())
	if bridge, err := net.InterfaceByName(dockerBridge); err == nil && listening.Addr().IsUnspecified() {
		own, _ := bridge.Addrs() // the advertised addresses may do
		for _, ip := range ipv4Among(own) {
			servers = append(servers, netip.AddrPortFrom(ip, listening.Port()).String())
		}
	}
	servers = slices.DeleteFunc(servers, func(at string) bool { return isLoopback(hostOf(at)) })
	if len(servers) == 0 {
		return nil, fault.Newf(fault.ErrInvalid,
			"a container cannot reach this server at %s: have it --listen on all addresses, or on that of Docker's bridge", listening)
	}
	slices.Sort(servers)
	return slices.Compact(servers), nil
}

func ipv4Among(addresses []net.Addr) (ips []netip.Addr) {
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().Is4() {
			ips = append(ips, prefix.Addr())
		}
	}
	return ips
}
