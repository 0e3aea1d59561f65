package cloudstack

import (
	"cmp"
	"context"
	"hash/crc32"
	"net"
	"net/netip"
	"regexp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// stockNetworkOffering comes with every CloudStack.
const stockNetworkOffering = "DefaultIsolatedNetworkOfferingWithSourceNatService"

type network struct {
	resource
	DisplayText, Type, CIDR, Gateway, VPCID string
	NetworkOfferingID                       string
	// EgressDefaultPolicy is true where traffic may leave without a rule.
	EgressDefaultPolicy bool
	Service             []struct{ Name string }
	isDefault           bool
}

func (n network) offers(service string) bool {
	return slices.ContainsFunc(n.Service, func(s struct{ Name string }) bool { return s.Name == service })
}

var objectNames = regexp.MustCompile(`^tutti-.*-[0-9a-f]{20}$`)

func (n network) madeByTutti() bool {
	return n.tag(ownerTag) != "" || objectNames.MatchString(n.Name)
}

func (n network) public() provider.Network {
	// A layer 2 network has neither.
	cidr, _ := netip.ParsePrefix(n.CIDR)
	gateway, _ := netip.ParseAddr(n.Gateway)
	name := n.Name
	if n.madeByTutti() {
		name = n.DisplayText
	}
	return provider.Network{ID: n.ID, Name: name, CIDR: cidr, Gateway: gateway, Default: n.isDefault}
}

// networks lists the zone's, and marks the default: the one that the account names,
// or else the only one that Tutti has not made, or the only such isolated one.
func (a *account) networks(ctx context.Context) ([]network, error) {
	zone, err := a.zone(ctx)
	if err != nil {
		return nil, err
	}
	all, err := list[network](ctx, a.client, "listNetworks", "network", a.scoped(params{"zoneid": zone}))
	if err != nil {
		return nil, err
	}
	candidates := slices.DeleteFunc(slices.Clone(all), network.madeByTutti)
	if want := a.settings["network"]; want != "" {
		chosen, err := named("network", want, candidates)
		if err != nil {
			return nil, err
		}
		candidates = []network{chosen}
	} else if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(n network) bool { return n.Type != "Isolated" })
	}
	for i := range all {
		all[i].isDefault = len(candidates) == 1 && all[i].ID == candidates[0].ID
	}
	return all, nil
}

// pickNetwork returns the network with an ID, or with none the default.
func pickNetwork(all []network, id string) (network, error) {
	if found := first(all, func(n network) bool { return n.ID == id || id == "" && n.isDefault }); found != nil {
		return *found, nil
	}
	if id != "" {
		return network{}, fault.Newf(fault.ErrInvalid, "CloudStack has no network with the ID %q in the account's zone", id)
	}
	return network{}, fault.Newf(fault.ErrInvalid,
		"there is no default network: give the template a Network node, or name one in the account's network setting; CloudStack has: %s", names(all))
}

// Networks lists those of the zone that Tutti has not made.
func (a *account) Networks(ctx context.Context) ([]provider.Network, error) {
	all, err := a.networks(ctx)
	var existing []provider.Network
	for _, n := range slices.DeleteFunc(all, network.madeByTutti) {
		existing = append(existing, n.public())
	}
	return existing, err
}

func (a *account) findNetwork(ctx context.Context, owner provider.Owner) (*network, error) {
	found, err := list[network](ctx, a.client, "listNetworks", "network", a.scoped(params{"keyword": mark(owner)}))
	if err == nil && len(found) == 0 { // Someone may have renamed it.
		found, err = list[network](ctx, a.client, "listNetworks", "network", a.scoped(taggedAs(owner)))
	}
	return first(found, func(n network) bool { return n.Name == objectName(owner) || n.tag(ownerTag) == mark(owner) }), err
}

// EnsureNetwork makes an isolated network.
func (a *account) EnsureNetwork(ctx context.Context, owner provider.Owner, spec provider.NetworkSpec) (provider.Network, error) {
	n, err := a.findNetwork(ctx, owner)
	if err == nil && n == nil {
		n, err = a.createNetwork(ctx, owner, spec)
	}
	if err != nil {
		return provider.Network{}, err
	}
	return n.public(), a.own(ctx, "Network", n.resource, owner)
}

func (a *account) createNetwork(ctx context.Context, owner provider.Owner, spec provider.NetworkSpec) (*network, error) {
	p, err := a.designNetwork(ctx, owner, spec)
	if err != nil {
		return nil, err
	}
	var created struct{ Network network }
	err = a.call(ctx, "createNetwork", p, &created)
	return &created.Network, err
}

// designNetwork returns the parameters that create a network, and changes nothing.
func (a *account) designNetwork(ctx context.Context, owner provider.Owner, spec provider.NetworkSpec) (params, error) {
	zone, err := a.zone(ctx)
	if err != nil {
		return nil, err
	}
	offering, err := a.networkOffering(ctx, zone)
	if err != nil {
		return nil, err
	}
	cidr, err := a.rangeFor(ctx, owner, spec)
	if err != nil {
		return nil, err
	}
	gateway := cmp.Or(spec.Gateway, cidr.Addr().Next())
	if !cidr.Addr().Is4() || !cidr.Contains(gateway) {
		return nil, fault.Newf(fault.ErrInvalid, "a CloudStack network needs an IPv4 range that holds its gateway, not %s and %s", cidr, gateway)
	}
	return a.scoped(params{
		"name": objectName(owner), "displaytext": cmp.Or(spec.Name, owner.Node), "zoneid": zone, "networkofferingid": offering,
		"gateway": gateway.String(), "netmask": net.IP(net.CIDRMask(cidr.Bits(), 32)).String(),
	}), nil
}

// rangeFor chooses a range where the spec has none. CloudStack would give every
// network the same one, which a machine with two NICs cannot route.
func (a *account) rangeFor(ctx context.Context, owner provider.Owner, spec provider.NetworkSpec) (netip.Prefix, error) {
	if spec.CIDR.IsValid() {
		return spec.CIDR.Masked(), nil
	}
	if spec.Gateway.IsValid() {
		return spec.Gateway.Prefix(24)
	}
	all, err := a.networks(ctx)
	if err != nil {
		return netip.Prefix{}, err
	}
	// Each owner starts elsewhere, as several networks are made at once.
	start := crc32.ChecksumIEEE([]byte(mark(owner)))
	for i := range uint32(1 << 16) {
		cidr := netip.PrefixFrom(netip.AddrFrom4([4]byte{10, byte((start + i) >> 8), byte(start + i), 0}), 24)
		if !slices.ContainsFunc(all, func(n network) bool { taken, _ := netip.ParsePrefix(n.CIDR); return taken.Overlaps(cidr) }) {
			return cidr, nil
		}
	}
	return netip.Prefix{}, fault.Newf(fault.ErrInvalid, "other networks take up 10.0.0.0/8: give this one a cidr")
}

func (a *account) networkOffering(ctx context.Context, zone string) (string, error) {
	offerings, err := list[item](ctx, a.client, "listNetworkOfferings", "networkoffering", params{
		"zoneid": zone, "state": "Enabled", "guestiptype": "Isolated", "forvpc": "false", "specifyvlan": "false",
	})
	if err != nil {
		return "", err
	}
	if a.settings["network_offering"] == "" && len(offerings) == 1 {
		return offerings[0].ID, nil
	}
	offering, err := named("network offering", cmp.Or(a.settings["network_offering"], stockNetworkOffering), offerings)
	if err != nil {
		return "", fault.Newf(fault.ErrInvalid, "%w; the account's network_offering setting chooses one", err)
	}
	return offering.ID, nil
}

// DeleteNetwork takes the network's router and its source NAT address too.
func (a *account) DeleteNetwork(ctx context.Context, owner provider.Owner) error {
	find := func() (*network, error) { return a.findNetwork(ctx, owner) }
	n, err := settled(ctx, a.client, find)
	if err != nil || n == nil {
		return err
	}
	return remove(ctx, a.client, "deleteNetwork", params{"id": n.ID}, find)
}
