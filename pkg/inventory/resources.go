package inventory

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
)

// maxNamed is how many deployments a refusal names.
const maxNamed = 10

// Register adds each node of a model as a resource, or none of them, and returns
// their names. One that is registered already, exactly so, stays as it is.
func (s *State) Register(source Source) (*inventoryv1.Change, []string, error) {
	d := newDescriber(source)
	var names []string
	var fresh []*inventoryv1.Resource
	for _, node := range source.Model.GetNodes() {
		name := d.name(node)
		if strings.Contains(name, "/") {
			return nil, nil, fault.Newf(fault.ErrInvalid, `%q cannot be registered: a name with "/" is for what a deployment offers`, name)
		}
		r, err := d.describe(node, name, true)
		if err != nil {
			return nil, nil, err
		}
		names = append(names, name)
		existing := s.named[name]
		if existing == nil {
			fresh = append(fresh, r)
		} else if number(r, serialOf(existing)); !proto.Equal(r, existing) {
			return nil, nil, fault.Newf(fault.ErrExists, "the inventory has another resource named %q: remove it first, or choose another name", name)
		}
	}
	if len(names) == 0 {
		return nil, nil, fault.Newf(fault.ErrInvalid, "there is no node template to register")
	}
	if len(fresh) == 0 {
		return nil, names, nil
	}
	return s.admit(fresh, d.types), names, nil
}

// Remove takes out a registered resource that nobody holds.
func (s *State) Remove(name string) (*inventoryv1.Change, error) {
	r := s.named[name]
	if r == nil && s.hosts[name] != nil {
		return nil, fault.Newf(fault.ErrRefused, `%q is an enrolled host: "tutti agent revoke" removes it, and "tutti agent drain" keeps new deployments off it`, name)
	}
	if r == nil {
		if near, ok := diag.Nearest(name, maps.Keys(s.named)); ok {
			return nil, fault.Newf(fault.ErrNotFound, "the inventory has no resource named %q; did you mean %q?", name, near)
		}
		return nil, fault.Newf(fault.ErrNotFound, "the inventory has no resource named %q", name)
	}
	if deployment := r.GetNode().GetOrigin().GetDeployment(); deployment != "" {
		return nil, fault.Newf(fault.ErrRefused, "%q is offered by the deployment %q, and goes when that is undeployed", name, deployment)
	}
	if holders := s.holdersOf(serialOf(r)); len(holders) > 0 {
		return nil, inUse(name, holders)
	}
	return &inventoryv1.Change{Removed: []uint64{serialOf(r)}}, nil
}

// Offer adds what a deployment offers, once it has succeeded. It does nothing a
// second time, nor for a deployment that is unknown or being torn down, so a
// former owner can bring nothing back.
func (s *State) Offer(uid string, source Source) (*inventoryv1.Change, error) {
	holder := s.holders[uid]
	if holder == nil || holder.GetWithdrawn() || len(s.offers[uid]) > 0 {
		return nil, nil
	}
	d := newDescriber(source)
	var resources []*inventoryv1.Resource
	for _, node := range source.Model.GetNodes() {
		if !isOffered(node) {
			continue
		}
		r, err := d.describe(node, address.Token(holder.GetName())+"/"+d.name(node), false)
		if err != nil {
			return nil, err
		}
		r.Provider, r.Node.Origin.Deployment = uid, holder.GetName()
		resources = append(resources, r)
	}
	if len(resources) == 0 {
		return nil, nil
	}
	change := s.admit(resources, d.types)
	change.Holder = confirmed(holder)
	return change, nil
}

// Withdraw takes back a deployment's offers for good, unless any is held.
func (s *State) Withdraw(uid string) (*inventoryv1.Change, error) {
	holder := s.holders[uid]
	if holder == nil || holder.GetWithdrawn() {
		return nil, nil
	}
	if holders := s.holdersOf(s.offers[uid]...); len(holders) > 0 {
		return nil, inUse(holder.GetName(), holders)
	}
	after := confirmed(holder)
	after.Withdrawn = true
	return &inventoryv1.Change{Removed: s.offers[uid], Holder: after}, nil
}

func inUse(name string, holders []string) error {
	var quoted []string
	for _, holder := range holders[:min(len(holders), maxNamed)] {
		quoted = append(quoted, strconv.Quote(holder))
	}
	if len(holders) == 1 {
		return fault.Newf(fault.ErrRefused, "%q is in use by the deployment %s: undeploy that first", name, quoted[0])
	}
	list := strings.Join(quoted, ", ")
	if rest := len(holders) - len(quoted); rest > 0 {
		list += fmt.Sprintf(" and %d more", rest)
	}
	return fault.Newf(fault.ErrRefused, "%q is in use by the deployments %s: undeploy those first", name, list)
}
