package cloudstack

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

const (
	addressType = "PublicIpAddress"
	// jobMemory is the least time for which CloudStack is trusted to remember a job. By default it is a day.
	jobMemory = time.Hour
)

// address has neither a name nor a natural key. But a caller may choose the ID of the
// job that acquires it, so its note holds that ID, and the job's result says which
// address it is. Nothing is ever taken for being untagged.
type address struct {
	resource
	IPAddress                      netip.Addr
	AssociatedNetworkID, Allocated string
	IsSourceNAT                    bool
}

func addressNote(owner provider.Owner) note { return noteOf("address", "Network", owner) }

func newJobID() string {
	var b [16]byte
	rand.Read(b[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func (a *account) listAddresses(ctx context.Context, p params) ([]address, error) {
	return list[address](ctx, a.client, "listPublicIpAddresses", "publicipaddress", a.scoped(p))
}

func (a *account) findAddress(ctx context.Context, owner provider.Owner) (*address, error) {
	found, err := a.listAddresses(ctx, taggedAs(owner))
	return first(found, func(ip address) bool { return ip.tag(ownerTag) == mark(owner) }), err
}

// existingAddress is for the rules on an address.
func (a *account) existingAddress(ctx context.Context, owner provider.Owner) (*address, error) {
	ip, err := a.findAddress(ctx, owner)
	if err == nil && ip == nil {
		err = fault.Newf(fault.ErrNotFound, "CloudStack has no public address for %s", owner.Node)
	}
	return ip, err
}

// recoverAddress tags the address that a note announces, if it was acquired, drops the
// note, and returns the owner's address.
func (a *account) recoverAddress(ctx context.Context, owner provider.Owner) (*address, error) {
	noted, err := a.readNote(ctx, addressNote(owner))
	if err != nil {
		return nil, err
	}
	if noted != nil {
		if err := a.adoptAddress(ctx, owner, *noted); err != nil {
			return nil, err
		}
		if err := a.dropNote(ctx, addressNote(owner), noted.ResourceID, noted.Value); err != nil {
			return nil, err
		}
	}
	return settled(ctx, a.client, func() (*address, error) { return a.findAddress(ctx, owner) })
}

func (a *account) adoptAddress(ctx context.Context, owner provider.Owner, noted tag) error {
	var result struct{ IPAddress address }
	job, asked, _ := strings.Cut(noted.Value, " ")
	failure, err := a.await(ctx, "associateIpAddress", job, &result)
	if hasCode(err, codeParameter) { // CloudStack knows no such job.
		return a.ruleOutForgotten(ctx, owner, noted, asked)
	}
	if failure != nil || err != nil { // A job that fails leaves no address.
		return err
	}
	// The time tells it from the same address, released by hand and acquired by another.
	same := func(ip address) bool {
		return ip.ID == result.IPAddress.ID && ip.Allocated == result.IPAddress.Allocated
	}
	found, err := a.listAddresses(ctx, params{"associatednetworkid": noted.ResourceID, "ipaddress": result.IPAddress.IPAddress.String()})
	if ip := first(found, same); ip != nil {
		return a.own(ctx, addressType, ip.resource, owner)
	}
	return err
}

// ruleOutForgotten checks that a job was never asked for, and is not just forgotten. An
// address from the time of an old note may be the owner's, and only a person can say.
func (a *account) ruleOutForgotten(ctx context.Context, owner provider.Owner, noted tag, asked string) error {
	at, _ := time.Parse(timeLayout, asked)
	if time.Since(at) < jobMemory {
		return nil
	}
	found, err := a.listAddresses(ctx, params{"associatednetworkid": noted.ResourceID})
	if err != nil || slices.ContainsFunc(found, func(ip address) bool { return ip.tag(ownerTag) == mark(owner) }) {
		return err
	}
	for _, ip := range found {
		allocated, _ := time.Parse(timeLayout, ip.Allocated)
		if len(ip.Tags) == 0 && !ip.IsSourceNAT && allocated.Sub(at).Abs() <= signatureLife {
			return fault.Newf(fault.ErrRefused, "%s may have acquired %s just before a crash, and CloudStack no longer remembers the job: "+
				"if so, give the address the tag %s=%s; if not, delete the tag %s from its network", owner.Node, ip.IPAddress, ownerTag, mark(owner), noted.Key)
		}
	}
	return nil
}

// EnsureAddress acquires an address for an isolated network.
func (a *account) EnsureAddress(ctx context.Context, owner provider.Owner, spec provider.AddressSpec) (provider.Address, error) {
	ip, err := a.recoverAddress(ctx, owner)
	if err == nil && ip == nil {
		ip, err = a.acquire(ctx, owner, spec)
	}
	if err != nil {
		return provider.Address{}, err
	}
	return provider.Address{ID: ip.ID, IP: ip.IPAddress}, nil
}

// networkFor returns the network that an address would lead to.
func (a *account) networkFor(ctx context.Context, spec provider.AddressSpec) (network, error) {
	networks, err := a.networks(ctx)
	if err != nil {
		return network{}, err
	}
	n, err := pickNetwork(networks, spec.NetworkID)
	if err == nil && (n.VPCID != "" || !n.offers("Firewall") || !n.offers("PortForwarding")) {
		err = fault.Newf(fault.ErrInvalid, "the network %q has no firewall and port forwarding of its own, so Tutti could not keep "+
			"a public address closed: use an isolated network outside a VPC", n.public().Name)
	}
	return n, err
}

func (a *account) acquire(ctx context.Context, owner provider.Owner, spec provider.AddressSpec) (*address, error) {
	n, err := a.networkFor(ctx, spec)
	if err != nil {
		return nil, err
	}
	job := newJobID()
	value := job + " " + time.Now().UTC().Format(timeLayout)
	if err := a.writeNote(ctx, addressNote(owner), n.ID, value); err != nil {
		// The note of a job from before a crash may have come first. No request followed it.
		if ip, again := a.recoverAddress(ctx, owner); again != nil || ip != nil {
			return ip, again
		}
		if err := a.writeNote(ctx, addressNote(owner), n.ID, value); err != nil {
			return nil, err
		}
	}
	var acquired struct{ IPAddress address }
	if err := a.run(ctx, "associateIpAddress", a.scoped(params{"networkid": n.ID, "customjobid": job}), &acquired); err != nil {
		return nil, err
	}
	if err := a.own(ctx, addressType, acquired.IPAddress.resource, owner); err != nil {
		return nil, err
	}
	return &acquired.IPAddress, a.dropNote(ctx, addressNote(owner), n.ID, value)
}

// DeleteAddress releases an address, with the rules on it.
func (a *account) DeleteAddress(ctx context.Context, owner provider.Owner) error {
	ip, err := a.recoverAddress(ctx, owner)
	if err != nil || ip == nil {
		return err
	}
	err = remove(ctx, a.client, "disassociateIpAddress", params{"id": ip.ID}, func() (*address, error) { return a.findAddress(ctx, owner) })
	if ip.IsSourceNAT && says(err, "source nat") {
		return a.leaveToNetwork(ctx, *ip)
	}
	return err
}

// leaveToNetwork closes and gives up a network's first address. CloudStack has made that the
// network's way out, and releases it only with the network.
func (a *account) leaveToNetwork(ctx context.Context, ip address) error {
	for _, k := range []ruleKind{ingressRules(), forwardRules()} {
		rules, err := a.listRules(ctx, k, params{k.parentParam: ip.ID})
		for _, r := range rules {
			if err == nil && r.tag(ownerTag) != "" && r.tag(uidTag) == ip.tag(uidTag) {
				err = a.run(ctx, "delete"+k.noun, params{"id": r.ID}, nil)
			}
		}
		if err != nil {
			return err
		}
	}
	tags := map[string]string{}
	for _, t := range ip.Tags {
		if strings.HasPrefix(t.Key, "tutti-") {
			tags[t.Key] = t.Value
		}
	}
	return a.deleteTags(ctx, addressType, ip.ID, ownerTag, tags)
}
