package cloudstack

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// rule forwards a port, or lets traffic in or out.
type rule struct {
	resource
	IPAddressID, NetworkID               string
	Protocol, VirtualMachineID, CIDRList string
	// Some calls give ports as strings, and others as numbers.
	StartPort, EndPort, PublicPort, PrivatePort json.Number
}

// key is a rule's natural key: CloudStack allows no two rules with the same under one parent.
func (r rule) key() string {
	var sources []string
	if r.VirtualMachineID == "" { // A forward's own list is CloudStack's to fill.
		sources = slices.Sorted(strings.SplitSeq(strings.ReplaceAll(r.CIDRList, " ", ""), ","))
	}
	return digest(strings.ToLower(r.Protocol), r.StartPort.String(), r.EndPort.String(),
		r.PublicPort.String(), r.PrivatePort.String(), r.VirtualMachineID, strings.Join(sources, ","))
}

// ruleKind holds the names by which CloudStack knows a kind of rule.
type ruleKind struct {
	// noun makes the commands' names.
	noun, resourceType      string
	parentType, parentParam string
}

func forwardRules() ruleKind {
	return ruleKind{noun: "PortForwardingRule", resourceType: "PortForwardingRule", parentType: addressType, parentParam: "ipaddressid"}
}

func ingressRules() ruleKind {
	return ruleKind{noun: "FirewallRule", resourceType: "FirewallRule", parentType: addressType, parentParam: "ipaddressid"}
}

func egressRules() ruleKind {
	return ruleKind{noun: "EgressFirewallRule", resourceType: "FirewallRule", parentType: "Network", parentParam: "networkid"}
}

func (k ruleKind) note(owner provider.Owner) note {
	return noteOf(strings.ToLower(k.noun), k.parentType, owner)
}

func (k ruleKind) parentOf(r rule) string {
	if k.parentType == addressType {
		return r.IPAddressID
	}
	return r.NetworkID
}

func (a *account) listRules(ctx context.Context, k ruleKind, p params) ([]rule, error) {
	return list[rule](ctx, a.client, "list"+k.noun+"s", strings.ToLower(k.resourceType), a.scoped(p))
}

func (a *account) findRule(ctx context.Context, k ruleKind, owner provider.Owner) (*rule, error) {
	found, err := a.listRules(ctx, k, taggedAs(owner))
	return first(found, func(r rule) bool { return r.tag(ownerTag) == mark(owner) }), err
}

func (a *account) ruleByKey(ctx context.Context, k ruleKind, parentID, key string) (*rule, error) {
	return settled(ctx, a.client, func() (*rule, error) {
		found, err := a.listRules(ctx, k, params{k.parentParam: parentID})
		return first(found, func(r rule) bool { return r.key() == key }), err
	})
}

// recoverRule tags the rule that a note announces, if it was made, drops the note, and
// returns the owner's rule.
func (a *account) recoverRule(ctx context.Context, k ruleKind, owner provider.Owner) (*rule, error) {
	noted, err := a.readNote(ctx, k.note(owner))
	if err != nil {
		return nil, err
	}
	if noted != nil {
		r, err := a.ruleByKey(ctx, k, noted.ResourceID, noted.Value)
		if err == nil && r != nil {
			err = a.own(ctx, k.resourceType, r.resource, owner)
		}
		if err == nil {
			err = a.dropNote(ctx, k.note(owner), noted.ResourceID, noted.Value)
		}
		if err != nil {
			return nil, err
		}
	}
	return a.findRule(ctx, k, owner)
}

// ensureRule leaves the owner with the wanted rule, which p creates, and no other.
func (a *account) ensureRule(ctx context.Context, k ruleKind, owner provider.Owner, want rule, p params) error {
	parentID, key := k.parentOf(want), want.key()
	r, err := a.recoverRule(ctx, k, owner)
	if err != nil {
		return err
	}
	if r != nil {
		if k.parentOf(*r) == parentID && r.key() == key && r.State != "Deleting" {
			return nil
		}
		if err := a.removeRule(ctx, k, owner, r.ID); err != nil {
			return err
		}
	}
	// A note must never announce what somebody else has made.
	if r, err = a.ruleByKey(ctx, k, parentID, key); err != nil {
		return err
	}
	if r != nil {
		return fault.Newf(fault.ErrRefused, "%s conflicts with CloudStack's %s %s, which is the same and is not its own", owner.Node, k.noun, r.ID)
	}
	if err := a.writeNote(ctx, k.note(owner), parentID, key); err != nil {
		return err
	}
	p[k.parentParam], p["protocol"] = parentID, want.Protocol
	var created map[string]rule
	err = a.run(ctx, "create"+k.noun, p, &created)
	// With the note left, a rule that somebody then makes by hand would pass for the owner's.
	if refused := refusal(err); refused != nil && refused.command == "create"+k.noun {
		if dropping := a.dropNote(ctx, k.note(owner), parentID, key); dropping != nil {
			return dropping
		}
	}
	if err == nil {
		err = a.own(ctx, k.resourceType, created[strings.ToLower(k.resourceType)].resource, owner)
	}
	if err != nil {
		return err
	}
	return a.dropNote(ctx, k.note(owner), parentID, key)
}

func (a *account) deleteRule(ctx context.Context, k ruleKind, owner provider.Owner) error {
	r, err := a.recoverRule(ctx, k, owner)
	if err != nil || r == nil {
		return err
	}
	return a.removeRule(ctx, k, owner, r.ID)
}

func (a *account) removeRule(ctx context.Context, k ruleKind, owner provider.Owner, id string) error {
	return remove(ctx, a.client, "delete"+k.noun, params{"id": id}, func() (*rule, error) { return a.findRule(ctx, k, owner) })
}
