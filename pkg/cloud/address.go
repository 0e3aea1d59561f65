package cloud

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

func (j *job) addressSpec() provider.AddressSpec {
	return provider.AddressSpec{NetworkID: j.text("network_id")}
}

func (j *job) checkAddress(ctx context.Context, checker provider.Checker) error {
	j.outputs["address_id"] = provider.Planned
	return checker.Address(ctx, j.addressSpec())
}

func (j *job) createAddress(ctx context.Context) error {
	address, err := j.provider.EnsureAddress(ctx, j.own(), j.addressSpec())
	if err == nil {
		j.sayf("acquired the address %s", address.IP)
		j.outputs["ip_address"], j.outputs["address_id"] = output(address.IP), address.ID
	}
	return err
}

func (j *job) createForwarding(ctx context.Context) error {
	spec := provider.ForwardSpec{
		Address: j.owner("public_ip"), Machine: j.owner("machine"), Protocol: provider.Protocol(j.text("protocol")),
		PublicPort: number[uint16](j, "public_port"), PrivatePort: number[uint16](j, "private_port"),
	}
	if err := j.fault(); err != nil {
		return err
	}
	forward, err := j.provider.EnsureForward(ctx, j.own(), spec)
	if err == nil {
		j.sayf("%s leads to port %d of %s", forward.Endpoint, spec.PrivatePort, spec.Machine.Node)
		address := output(forward.Endpoint.Addr())
		j.outputs["public_address"], j.outputs["machine_address"], j.outputs["public_port"] = address, address, forward.Endpoint.Port()
	}
	return err
}

func (j *job) ruleSpec() (provider.RuleSpec, error) {
	spec := provider.RuleSpec{Address: j.owner("public_ip"), Protocol: provider.Protocol(j.text("protocol")), From: number[uint16](j, "port")}
	spec.To = cmp.Or(number[uint16](j, "last_port"), spec.From)
	for _, source := range j.items("sources") {
		spec.Sources = append(spec.Sources, j.prefix(source))
	}
	switch err := j.fault(); {
	case err != nil:
		return spec, err
	case spec.To < spec.From:
		return spec, fault.Newf(fault.ErrInvalid, "the rule's last_port is below its port")
	case len(spec.Sources) == 0 || slices.Contains(spec.Sources, netip.Prefix{}):
		// A cloud may take no source for any source.
		return spec, fault.Newf(fault.ErrInvalid, "the rule has an empty source")
	}
	return spec, nil
}

func (j *job) checkRule(_ context.Context, checker provider.Checker) error {
	spec, err := j.ruleSpec()
	if err != nil {
		return err
	}
	return checker.Rule(spec)
}

func (j *job) createRule(ctx context.Context) error {
	spec, err := j.ruleSpec()
	if err != nil {
		return err
	}
	return j.provider.EnsureRule(ctx, j.own(), spec)
}
