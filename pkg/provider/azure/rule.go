package azure

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// A rule speaks of public ports, but Azure filters at the NIC, after translation. So a rule is
// recorded as a security group that guards nothing, and each NIC's own group is
// derived from those records and the forwards.

const (
	// addressTag names the address that a rule is about.
	addressTag = "tutti-address"
	// firstPriority leaves room in front for rules that others add.
	firstPriority = 1000
)

func checkRule(spec provider.RuleSpec) error {
	if len(spec.Sources) == 0 || slices.ContainsFunc(spec.Sources, func(p netip.Prefix) bool { return !p.Addr().Is4() }) {
		return fault.Newf(fault.ErrInvalid, "a firewall rule on Azure needs sources, all of them IPv4")
	}
	return nil
}

func (a *account) EnsureRule(ctx context.Context, owner provider.Owner, spec provider.RuleSpec) error {
	if err := checkRule(spec); err != nil {
		return err
	}
	o, on := objectOf("rule", owner), objectOf("address", spec.Address)
	address, err := a.addresses.find(ctx, on)
	if err != nil {
		return err
	}
	_, err = a.firewalls.ensure(ctx, o, func() (*armnetwork.SecurityGroup, error) {
		tags := o.tags()
		tags[addressTag] = &on.name
		ports := fmt.Sprintf("%d-%d", spec.From, max(spec.From, spec.To))
		return &armnetwork.SecurityGroup{Location: address.Location, Tags: tags, Properties: &armnetwork.SecurityGroupPropertiesFormat{
			SecurityRules: []*armnetwork.SecurityRule{admit(o.name, firstPriority, protocolName(spec.Protocol), ports, spec.Sources)},
		}}, nil
	})
	if err != nil {
		return err
	}
	return a.enforce(ctx, owner)
}

func (a *account) DeleteRule(ctx context.Context, owner provider.Owner) error {
	if err := a.firewalls.delete(ctx, objectOf("rule", owner)); err != nil {
		return err
	}
	return a.enforce(ctx, owner)
}

// enforce brings the security groups of a deployment's machines in line with its rules and
// forwards. It ends only on finding nothing to do, which corrects a write made from a stale view.
func (a *account) enforce(ctx context.Context, owner provider.Owner) error {
	return persist(ctx, func() error {
		for {
			if changed, err := a.enforceOnce(ctx, owner); err != nil || !changed {
				return err
			}
		}
	})
}

func (a *account) enforceOnce(ctx context.Context, owner provider.Owner) (changed bool, err error) {
	groups, err := a.firewalls.list(ctx)
	if err != nil {
		return false, err
	}
	groups = slices.DeleteFunc(groups, func(g *armnetwork.SecurityGroup) bool { return value(g.Tags[uidTag]) != owner.UID })
	balancer, err := a.balancers.find(ctx, balancerOf(owner))
	if fault.IgnoreNotFound(err) != nil {
		return false, err
	}
	for _, group := range groups {
		if value(group.Tags[kindTag]) != "machine" {
			continue
		}
		rules := derive(group, natRules(balancer), groups)
		if slices.Equal(names(rules), names(group.Properties.SecurityRules)) {
			continue
		}
		group.Properties.SecurityRules, changed = rules, true
		if err := a.firewalls.replace(ctx, value(group.Name), group, value(group.Etag)); err != nil {
			return false, err
		}
	}
	return changed, nil
}

// derive returns the rules that a NIC's group should have: those that others put there, and one for each open forward.
func derive(group *armnetwork.SecurityGroup, forwards []*armnetwork.InboundNatRule, records []*armnetwork.SecurityGroup) []*armnetwork.SecurityRule {
	const prefix = "tutti-"
	rules := []*armnetwork.SecurityRule{}
	for _, rule := range group.Properties.SecurityRules {
		if !strings.HasPrefix(value(rule.Name), prefix) {
			rules = append(rules, rule)
		}
	}
	priority := int32(firstPriority)
	for _, forward := range forwards {
		sources := admitted(forward, records)
		if len(sources) == 0 || !sameID(group.Name, nicOf(forward)) {
			continue
		}
		for slices.ContainsFunc(rules, func(r *armnetwork.SecurityRule) bool { return value(r.Properties.Priority) == priority }) {
			priority++
		}
		protocol, port := string(value(forward.Properties.Protocol)), fmt.Sprint(value(forward.Properties.BackendPort))
		// The name changes with the meaning, so that names are all there is to compare.
		name := prefix + protocol + "-" + port + "-" + digest(value(forward.Name), fmt.Sprint(sources))
		rules = append(rules, admit(name, priority, protocol, port, sources))
	}
	return rules
}

// admitted returns the sources that may reach a forward's public port.
func admitted(forward *armnetwork.InboundNatRule, records []*armnetwork.SecurityGroup) (sources []netip.Prefix) {
	port := value(forward.Properties.FrontendPort)
	for _, record := range records {
		if value(record.Tags[addressTag]) != addressOf(forward) {
			continue
		}
		for _, rule := range record.Properties.SecurityRules {
			var from, to int32
			_, err := fmt.Sscanf(value(rule.Properties.DestinationPortRange), "%d-%d", &from, &to)
			if err == nil && from <= port && port <= to && strings.EqualFold(string(value(rule.Properties.Protocol)), string(value(forward.Properties.Protocol))) {
				sources = append(sources, prefixes(rule.Properties.SourceAddressPrefixes)...)
			}
		}
	}
	return disjoint(sources)
}

// disjoint drops the ranges that others contain: Azure refuses a rule whose sources overlap.
func disjoint(sources []netip.Prefix) (kept []netip.Prefix) {
	for _, source := range slices.SortedFunc(slices.Values(sources), func(x, y netip.Prefix) int {
		return cmp.Or(cmp.Compare(x.Bits(), y.Bits()), x.Addr().Compare(y.Addr()))
	}) {
		if !slices.ContainsFunc(kept, source.Overlaps) {
			kept = append(kept, source.Masked())
		}
	}
	return kept
}

func admit(name string, priority int32, protocol, ports string, sources []netip.Prefix) *armnetwork.SecurityRule {
	p := &armnetwork.SecurityRulePropertiesFormat{
		Access: new(armnetwork.SecurityRuleAccessAllow), Direction: new(armnetwork.SecurityRuleDirectionInbound),
		Priority: &priority, Protocol: new(armnetwork.SecurityRuleProtocol(protocol)),
		SourcePortRange: new("*"), DestinationAddressPrefix: new("*"), DestinationPortRange: &ports,
	}
	for _, source := range disjoint(sources) {
		p.SourceAddressPrefixes = append(p.SourceAddressPrefixes, new(source.String()))
	}
	return &armnetwork.SecurityRule{Name: &name, Properties: p}
}

func names(rules []*armnetwork.SecurityRule) (found []string) {
	for _, rule := range rules {
		found = append(found, value(rule.Name))
	}
	slices.Sort(found)
	return found
}
