package reach

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/cloud"
	"github.com/tutti-tosca/tutti/pkg/fault"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

const (
	sshPort       = 22
	publicSSHPort = 2222
	tcp           = provider.Protocol("tcp")
)

// part is the owner of one of the objects that lead to a machine's sshd.
func (m machine) part(name string) provider.Owner {
	owner := m.Owner
	owner.Node += ":ssh-" + name
	return owner
}

// openPort leads a public address of the machine's own to its sshd, and returns the route as it then is.
func (m machine) openPort(ctx context.Context) (*fleetv1.Route, error) {
	found, err := m.Provider.FindMachine(ctx, m.Owner)
	if err != nil {
		return nil, err
	}
	if len(found.NICs) == 0 {
		return nil, errors.New("the machine is on no network")
	}
	if _, err := m.Provider.EnsureAddress(ctx, m.part("address"), provider.AddressSpec{NetworkID: found.NICs[0].Network.ID}); err != nil {
		return nil, err
	}
	forward, err := m.Provider.EnsureForward(ctx, m.part("forward"), provider.ForwardSpec{
		Address: m.part("address"), Machine: m.Owner, Protocol: tcp, PublicPort: publicSSHPort, PrivatePort: sshPort,
	})
	if err != nil {
		return nil, err
	}
	route, err := m.amend(ctx, func(route *fleetv1.Route) {
		route.Login.Address, route.Login.Port = forward.Endpoint.Addr().String(), int32(forward.Endpoint.Port())
		route.Opening.Sources = nil // so that a repeat mends a rule which somebody has changed
	})
	if err != nil {
		return nil, err
	}
	return m.admit(ctx, route)
}

func (m machine) amend(ctx context.Context, change func(*fleetv1.Route)) (amended *fleetv1.Route, err error) {
	err = m.routes.Change(ctx, m.agent.Project, m.Host, func(route *fleetv1.Route) (*fleetv1.Route, error) {
		if route.GetLogin() == nil || route.GetOpening() == nil {
			return nil, errNoRoute
		}
		change(route)
		amended = route
		return route, nil
	})
	return amended, err
}

// admit has the port's rule name those who may come now, and nobody else.
func (m machine) admit(ctx context.Context, route *fleetv1.Route) (*fleetv1.Route, error) {
	sources, err := m.sourcesFor(route.GetLogin().GetAddress())
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, source := range sources {
		texts = append(texts, source.String())
	}
	if slices.Equal(texts, route.GetOpening().GetSources()) {
		return route, nil
	}
	// Until the end, what the rule admits is not known.
	if _, err := m.amend(ctx, func(route *fleetv1.Route) { route.Opening.Sources = nil }); err != nil {
		return nil, err
	}
	if err := m.Provider.DeleteRule(ctx, m.part("rule")); err != nil {
		return nil, err
	}
	rule := provider.RuleSpec{Address: m.part("address"), Protocol: tcp, From: publicSSHPort, To: publicSSHPort, Sources: sources}
	if err := m.Provider.EnsureRule(ctx, m.part("rule"), rule); err != nil {
		return nil, err
	}
	return m.amend(ctx, func(route *fleetv1.Route) { route.Opening.Sources = texts })
}

// readmit comes before a tunnel is dialled, as the account may name other sources by
// now, or the tunnel have moved to another replica.
func (a *Agents) readmit(ctx context.Context, route *fleetv1.Route) error {
	opening := route.GetOpening()
	m, err := a.open(ctx, cloud.Machine{Host: route.GetHost(), Account: opening.GetAccount(), Owner: provider.Owner{
		UID: opening.GetUid(), Node: opening.GetNode(), Project: route.GetProject(), Deployment: opening.GetDeployment(),
	}})
	if err != nil {
		return err
	}
	if _, err := m.admit(ctx, route); err != nil {
		return errors.New(m.account.Mask(err.Error()))
	}
	return nil
}

func (m machine) closePort(ctx context.Context) error {
	if err := m.Provider.DeleteRule(ctx, m.part("rule")); err != nil {
		return err
	}
	if err := m.Provider.DeleteForward(ctx, m.part("forward")); err != nil {
		return err
	}
	return m.Provider.DeleteAddress(ctx, m.part("address"))
}

// sourcesFor returns the account's sources, or else the one address from which this machine comes to another.
func (m machine) sourcesFor(far string) ([]netip.Prefix, error) {
	if len(m.account.Reach.Sources) > 0 {
		return m.account.Reach.Sources, nil
	}
	// This sends nothing: it only asks the kernel for a route.
	conn, err := net.Dial("udp4", net.JoinHostPort(far, strconv.Itoa(publicSSHPort)))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", m.needSources(), err)
	}
	defer conn.Close()
	from, to := ipOf(conn.LocalAddr()), ipOf(conn.RemoteAddr())
	if isPublic(to) && !isPublic(from) {
		return nil, m.needSources()
	}
	return []netip.Prefix{netip.PrefixFrom(from, from.BitLen())}, nil
}

// checkSources refuses, before there is a machine to pay for, what sourcesFor is bound to refuse.
func (m machine) checkSources() error {
	if len(m.account.Reach.Sources) > 0 || len(m.account.Endpoints) > 0 {
		return nil // a cloud at an endpoint of its own may be a private one
	}
	own, err := net.InterfaceAddrs()
	if err == nil && !slices.ContainsFunc(ipv4Among(own), isPublic) {
		return m.needSources()
	}
	return err
}

func (m machine) needSources() error {
	return fault.Newf(fault.ErrInvalid, "this machine does not know the address by which the cloud sees it, and SSH is opened to nobody else: "+
		"give the account %q the setting ssh_sources=ADDRESS/32, and resume", m.Account)
}

func ipOf(address net.Addr) netip.Addr {
	at, _ := netip.ParseAddrPort(address.String()) // that of a UDP socket is one
	return at.Addr()
}

// isPublic also rules out the range of carriers' NAT (RFC 6598).
func isPublic(ip netip.Addr) bool {
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !netip.MustParsePrefix("100.64.0.0/10").Contains(ip)
}
