package cloudstack

import (
	"context"
	"encoding/json"
	"net/netip"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

func port(n uint16) json.Number { return json.Number(decimal(n)) }

// EnsureForward leaves the firewall closed, which by default CloudStack opens to all.
func (a *account) EnsureForward(ctx context.Context, owner provider.Owner, spec provider.ForwardSpec) (provider.Forward, error) {
	ip, err := a.existingAddress(ctx, spec.Address)
	if err != nil {
		return provider.Forward{}, err
	}
	m, err := a.existingMachine(ctx, spec.Machine)
	if err != nil {
		return provider.Forward{}, err
	}
	if !slices.ContainsFunc(m.NIC, func(n nic) bool { return n.NetworkID == ip.AssociatedNetworkID }) {
		return provider.Forward{}, fault.Newf(fault.ErrInvalid, "%s has no NIC on the network that %s leads to", spec.Machine.Node, spec.Address.Node)
	}
	want := rule{
		IPAddressID: ip.ID, Protocol: string(spec.Protocol), VirtualMachineID: m.ID,
		PublicPort: port(spec.PublicPort), PrivatePort: port(spec.PrivatePort),
	}
	return provider.Forward{Endpoint: netip.AddrPortFrom(ip.IPAddress, spec.PublicPort)}, a.ensureRule(ctx, forwardRules(), owner, want, params{
		"virtualmachineid": m.ID, "publicport": decimal(spec.PublicPort), "privateport": decimal(spec.PrivatePort), "openfirewall": "false",
	})
}

// DeleteForward removes a port forwarding rule.
func (a *account) DeleteForward(ctx context.Context, owner provider.Owner) error {
	return a.deleteRule(ctx, forwardRules(), owner)
}

// cidrList spells a rule's sources.
func cidrList(spec provider.RuleSpec) (string, error) {
	// CloudStack reads no sources as everyone.
	if len(spec.Sources) == 0 {
		return "", fault.Newf(fault.ErrInvalid, "a rule needs at least one source")
	}
	var sources []string
	for _, source := range spec.Sources {
		if !source.Addr().Is4() {
			return "", fault.Newf(fault.ErrInvalid, "CloudStack's public addresses are IPv4, so a rule cannot admit %s", source)
		}
		sources = append(sources, source.Masked().String())
	}
	slices.Sort(sources)
	return strings.Join(slices.Compact(sources), ","), nil
}

// EnsureRule opens ports in an address's firewall.
func (a *account) EnsureRule(ctx context.Context, owner provider.Owner, spec provider.RuleSpec) error {
	sources, err := cidrList(spec)
	if err != nil {
		return err
	}
	ip, err := a.existingAddress(ctx, spec.Address)
	if err != nil {
		return err
	}
	want := rule{
		IPAddressID: ip.ID, Protocol: string(spec.Protocol), CIDRList: sources,
		StartPort: port(spec.From), EndPort: port(spec.To),
	}
	return a.ensureRule(ctx, ingressRules(), owner, want, params{
		"startport": decimal(spec.From), "endport": decimal(spec.To), "cidrlist": want.CIDRList,
	})
}

// DeleteRule closes what EnsureRule opened.
func (a *account) DeleteRule(ctx context.Context, owner provider.Owner) error {
	return a.deleteRule(ctx, ingressRules(), owner)
}

// openEgress lets one machine out of an isolated network, which by default lets nothing
// out: it must reach its server and its packages. Where somebody has written egress
// rules, theirs stand. Where the default is to allow, a rule would forbid.
func (a *account) openEgress(ctx context.Context, owner provider.Owner, m machine, networks []network) error {
	if len(m.NIC) == 0 {
		return nil
	}
	way := m.nics()[0]
	n, err := pickNetwork(networks, way.NetworkID)
	if err != nil || n.Type != "Isolated" || !n.offers("Firewall") {
		return err
	}
	// Only later versions show the policy on the network too.
	offerings, err := list[struct{ EgressDefaultPolicy bool }](ctx, a.client, "listNetworkOfferings", "networkoffering", params{"id": n.NetworkOfferingID})
	if err != nil || n.EgressDefaultPolicy || len(offerings) > 0 && offerings[0].EgressDefaultPolicy {
		return err
	}
	rules, err := a.listRules(ctx, egressRules(), params{"networkid": n.ID})
	if err != nil {
		return err
	}
	// Another machine's rule may not have its tags yet, so its shape tells.
	policy := func(r rule) bool { return r.Protocol != "all" || !strings.HasSuffix(r.CIDRList, "/32") }
	if slices.ContainsFunc(rules, policy) {
		return nil
	}
	want := rule{NetworkID: n.ID, Protocol: "all", CIDRList: way.IPAddress + "/32"}
	return a.ensureRule(ctx, egressRules(), owner, want, params{"cidrlist": want.CIDRList})
}
