package inventory

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// offering is how what a model offers differs from what its deployment offers now.
type offering struct {
	types map[string]*modelv1.Types
	fresh []*inventoryv1.Resource
	// staying have the serial numbers and ids of the resources that they follow.
	staying []*inventoryv1.Resource
	leaving []uint64
}

func (s *State) offering(holder *inventoryv1.Holder, source Source) (offering, error) {
	uid := holder.GetUid()
	if len(s.offers[uid]) == 0 && !Offers(source.Model) {
		return offering{}, nil
	}
	d := newDescriber(source)
	o, left := offering{types: d.types}, map[string]*inventoryv1.Resource{}
	for _, serial := range s.offers[uid] {
		left[identity(s.resources[serial])] = s.resources[serial]
	}
	for _, node := range source.Model.GetNodes() {
		if !isOffered(node) {
			continue
		}
		r, err := d.describe(node, address.Token(holder.GetName())+"/"+d.name(node), false)
		if err != nil {
			return o, err
		}
		r.Provider, r.Instance, r.Node.Origin.Deployment = uid, node.GetId(), holder.GetName()
		before := left[node.GetId()]
		if before == nil {
			before = left[nameOf(r)]
		}
		if before == nil {
			o.fresh = append(o.fresh, r)
			continue
		}
		delete(left, identity(before))
		r.Node.Id, r.Node.Origin.Serial, r.Node.Origin.Revised = before.GetNode().GetId(), serialOf(before), before.GetNode().GetOrigin().GetRevised()
		o.staying = append(o.staying, r)
	}
	for _, r := range left {
		o.leaving = append(o.leaving, serialOf(r))
	}
	slices.Sort(o.leaving)
	return o, nil
}

// identity tells an offer from its provider's others. Only a name has a "/".
func identity(r *inventoryv1.Resource) string {
	if r.GetInstance() != "" {
		return r.GetInstance()
	}
	return nameOf(r)
}

// Offer brings what a deployment offers up to date, once it has succeeded. A node
// keeps its serial number, and those who hold it get news, at the given depth, if
// its values have changed. It does nothing for a deployment that is unknown or being
// torn down, so a former owner can bring nothing back.
func (s *State) Offer(uid string, source Source, depth uint32) (*inventoryv1.Change, error) {
	holder := s.holders[uid]
	if holder == nil || holder.GetWithdrawn() {
		return nil, nil
	}
	o, err := s.offering(holder, source)
	if err != nil {
		return nil, err
	}
	change, behind := s.admit(o.fresh, o.types), map[string]bool{}
	for _, r := range o.staying {
		before := s.resources[serialOf(r)]
		if proto.Equal(r, before) {
			continue
		}
		if !proto.Equal(r.GetNode(), before.GetNode()) {
			r.Node.Origin.Revised++
			for other := range s.held[serialOf(r)] {
				behind[other] = true
			}
		}
		change.Revised, change.Types[r.GetTypes()] = append(change.Revised, r), o.types[r.GetTypes()]
	}
	if len(change.GetAdded())+len(change.GetRevised()) == 0 {
		return nil, nil
	}
	for _, other := range slices.Sorted(maps.Keys(behind)) {
		change.Holders = append(change.Holders, s.withNews(s.holders[other], holder.GetName(), depth))
	}
	change.Holder = confirmed(holder)
	return change, nil
}

// checkHeld refuses an offering that takes from other deployments what they hold.
func (s *State) checkHeld(o offering) error {
	for _, serial := range o.leaving {
		if holders := s.holdersOf(serial); len(holders) > 0 {
			return fault.Newf(fault.ErrRefused, "the change would withdraw %q, which is in use by %s: update or undeploy what uses it first",
				nameOf(s.resources[serial]), deployments(holders))
		}
	}
	after := &State{types: o.types}
	for _, r := range o.staying {
		for m, g := range s.heldOf(serialOf(r)) {
			if after.typeOf(r).GetCapabilities()[m.capability] == nil || !after.spares(r, m, g.total) {
				return fault.Newf(fault.ErrRefused, "the change would leave capability %q of %q with less than is taken of it by %s: update or undeploy what uses it first",
					m.capability, nameOf(r), deployments(s.holdersOf(serialOf(r))))
			}
		}
	}
	return nil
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
	return &inventoryv1.Change{Removed: slices.Clone(s.offers[uid]), Holder: after}, nil
}
