package reach

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/fleet"
	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// tokenMargin is how much longer than the wait for its agent a token lasts.
const tokenMargin = 30 * time.Minute

// Server says where a replica is found.
type Server struct {
	// Listening is where it serves agents.
	Listening netip.AddrPort
	// HTTPS lists the addresses of the port that offers the agent's program. Without
	// any, it is HTTPSPort of each host that is advertised.
	HTTPS     []string
	HTTPSPort string
}

func (m machine) guest(token string, servers []string) install.Agent {
	return install.Agent{Guest: m.Host, Owner: m.Host, Token: token, Servers: servers}
}

func (m machine) prepareDial(token string, spec *provider.MachineSpec) error {
	servers, downloads, err := m.addresses()
	if err != nil {
		return err
	}
	digests, err := m.config.Programs.Digests(spec.Architecture)
	if err != nil {
		return err
	}
	for i, download := range downloads {
		downloads[i] = "https://" + download
	}
	spec.UserData, err = install.CloudInit(m.guest(token, servers), downloads, digests)
	return err
}

// addresses returns those that a machine dials, and those from which it downloads.
func (m machine) addresses() (servers, downloads []string, err error) {
	if servers, err = m.reachable("--advertise", m.config.Fleet.Servers()); err != nil {
		return nil, nil, err
	}
	if downloads = m.config.Server.HTTPS; len(downloads) == 0 {
		for _, server := range servers {
			downloads = append(downloads, net.JoinHostPort(hostOf(server), m.config.Server.HTTPSPort))
		}
	}
	downloads, err = m.reachable("--advertise-https", downloads)
	return servers, slices.Compact(downloads), err
}

// reachable leaves out what would lead a machine to itself, unless its cloud is on this one.
func (m machine) reachable(flag string, addresses []string) ([]string, error) {
	kept := slices.DeleteFunc(slices.Clone(addresses), func(at string) bool { return isLoopback(hostOf(at)) && !m.account.isHere() })
	if len(kept) == 0 {
		return nil, fault.Newf(fault.ErrInvalid,
			"a machine of %q cannot reach this server at %s: start the server with %s HOST:PORT, or give the account reach=tunnel",
			m.Account, strings.Join(addresses, ", "), flag)
	}
	return kept, nil
}

func hostOf(address string) string {
	host, _, _ := net.SplitHostPort(address) // the flags have been checked
	return host
}

// invite makes the token valid, or keeps it so, for one more wait.
func (m machine) invite(ctx context.Context, text string) error {
	token, err := pki.ParseToken(pki.JoinToken, text)
	if err != nil {
		return err
	}
	return m.config.Fleet.Honour(ctx, token, m.agent.Project, &fleet.Binding{Host: m.Host, Guest: true}, m.account.wait()+tokenMargin)
}

func (m machine) awaitDial(ctx context.Context, token string) error {
	advice, err := m.dialAdvice()
	if err == nil {
		err = m.invite(ctx, token)
	}
	if err != nil {
		return err
	}
	return m.awaitAgent(ctx, advice, func() (bool, error) {
		agents, err := m.config.Fleet.List(ctx, m.agent.Project, []string{m.Host})
		if errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrUnavailable) {
			return false, nil
		}
		return err == nil && agents[0].GetConnected(), err
	})
}

func (m machine) dialAdvice() (string, error) {
	if m.account.Containers {
		servers, err := m.containerServers()
		return containerAdvice + ", and that a container can reach " + strings.Join(servers, " or "), err
	}
	servers, downloads, err := m.addresses()
	return fmt.Sprintf("check that the image runs user data with cloud-init and has curl or wget, and that the machine can reach %s, and %s for HTTPS "+
		"(if it cannot, give the account reach=tunnel); its /var/log/cloud-init-output.log may say more",
		strings.Join(servers, " or "), strings.Join(downloads, " or ")), err
}

// dismiss withdraws the token first, so that no agent enrols after the revocation.
func (m machine) dismiss(ctx context.Context, text string) error {
	if token, err := pki.ParseToken(pki.JoinToken, text); err == nil {
		if err := m.config.Fleet.Withdraw(ctx, token); err != nil {
			return err
		}
	}
	if err := m.config.Fleet.Revoke(ctx, m.agent); !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	return nil
}
