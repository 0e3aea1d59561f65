package inventory

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Transition is a deployment's way from what stands to a new model.
type Transition struct {
	UID, Name string
	// Source has the new model, and Taken all that it takes.
	Source Source
	Taken  []*inventoryv1.Holding
	// Standing is what exists, and so goes on holding what it has.
	Standing *modelv1.Model
}

// Transit lets a change begin, or refuses it. The deployment then holds the old and
// the new together, and no longer offers the nodes that are to go. What it held only
// for a change that this one supersedes is free again. It returns ErrTaken as Reserve does.
func (s *State) Transit(t Transition) (*inventoryv1.Change, error) {
	before := s.holders[t.UID]
	if before == nil && len(t.Taken) == 0 && !Offers(t.Source.Model) || before.GetWithdrawn() {
		return nil, nil
	}
	if !s.canHold(t.UID, t.Taken) {
		return nil, ErrTaken
	}
	stands := map[string]bool{}
	for _, node := range t.Standing.GetNodes() {
		stands[node.GetId()] = true
	}
	for _, r := range t.Standing.GetRelationships() {
		stands[r.GetId()] = true
	}
	old := slices.DeleteFunc(slices.Clone(before.GetHoldings()), func(h *inventoryv1.Holding) bool { return !stands[h.GetUser()] })
	after := &inventoryv1.Holder{Uid: t.UID, Name: t.Name, Holdings: union(old, t.Taken), News: before.GetNews()}
	o, err := s.offering(after, t.Source)
	if err != nil {
		return nil, err
	}
	if err := s.checkHeld(o); err != nil {
		return nil, err
	}
	change := &inventoryv1.Change{Holder: after, Removed: slices.Concat(o.leaving, s.revokedOnlyHeldBy(t.UID, after.GetHoldings()))}
	if change.Revised = s.announce(o.staying); len(change.GetRevised()) > 0 {
		change.Types = o.types
	} else if len(o.leaving) == 0 && proto.Equal(before, after) {
		return nil, nil
	}
	return change, nil
}

// announce returns the offers whose coming capacity is not yet on record, with it.
func (s *State) announce(staying []*inventoryv1.Resource) (revised []*inventoryv1.Resource) {
	for _, r := range staying {
		now, coming := s.resources[serialOf(r)], capacityOf(r)
		if proto.Equal(coming, capacityOf(now)) {
			coming = nil
		}
		if !proto.Equal(coming, now.GetComing()) {
			now = proto.CloneOf(now)
			now.Coming, revised = coming, append(revised, now)
		}
	}
	return revised
}

// capacityOf returns as much of a resource as says what it has room for.
func capacityOf(r *inventoryv1.Resource) *inventoryv1.Resource {
	node := &modelv1.Node{Type: r.GetNode().GetType(), Capabilities: map[string]*modelv1.Capability{}}
	for name, capability := range r.GetNode().GetCapabilities() {
		node.Capabilities[name] = &modelv1.Capability{Properties: capability.GetProperties(), Occurrences: capability.GetOccurrences()}
	}
	return &inventoryv1.Resource{Node: node, Types: r.GetTypes(), Withheld: r.GetWithheld(), Own: r.GetOwn()}
}

// Arrive frees all that a deployment holds but what its model takes, once a change has succeeded.
func (s *State) Arrive(uid string, taken []*inventoryv1.Holding) *inventoryv1.Change {
	before := s.holders[uid]
	if before == nil || before.GetWithdrawn() {
		return nil
	}
	after := confirmed(before)
	// A former owner may know of a resource that has gone since.
	after.Holdings = slices.DeleteFunc(slices.Clone(taken), func(h *inventoryv1.Holding) bool { return s.held[h.GetSerial()][uid] == nil })
	if proto.Equal(before, after) {
		return nil
	}
	return &inventoryv1.Change{Holder: after, Removed: s.revokedOnlyHeldBy(uid, after.GetHoldings())}
}

// canHold reports whether there is room for all that a model takes, beside what
// other deployments hold. What its deployment has already it may keep in any case.
func (s *State) canHold(uid string, taken []*inventoryv1.Holding) bool {
	wanted := map[uint64][]*inventoryv1.Holding{}
	for _, h := range taken {
		wanted[h.GetSerial()] = append(wanted[h.GetSerial()], h)
	}
	unforced := func(holdings []*inventoryv1.Holding) gauges {
		return gauges{}.add(slices.DeleteFunc(slices.Clone(holdings), (*inventoryv1.Holding).GetForced))
	}
	for serial, holdings := range wanted {
		r, own := s.resources[serial], s.held[serial][uid]
		if r == nil || Closed(r.GetHost()) && own == nil {
			return false
		}
		held, has, had := s.heldOf(serial), gauges{}.add(own), unforced(own)
		for m, g := range unforced(holdings) {
			total := held[m].total - has[m].total + g.total
			if g.total > had[m].total && (!s.spares(r, m, total) || r.GetComing() != nil && !s.spares(r.GetComing(), m, total)) {
				return false
			}
		}
	}
	return true
}

// union counts once a use that is in both lists, with the larger of each amount.
func union(old, taken []*inventoryv1.Holding) []*inventoryv1.Holding {
	type key struct {
		serial           uint64
		user, capability string
	}
	all, index := slices.Clone(old), make(map[key]int, len(old))
	for i, h := range old {
		index[key{h.GetSerial(), h.GetUser(), h.GetCapability()}] = i
	}
	for _, h := range taken {
		i, held := index[key{h.GetSerial(), h.GetUser(), h.GetCapability()}]
		if !held {
			all = append(all, h)
			continue
		}
		larger := map[string]*modelv1.Value{}
		maps.Copy(larger, all[i].GetAllocation())
		for name, v := range h.GetAllocation() {
			if amount(v) > amount(larger[name]) {
				larger[name] = v
			}
		}
		all[i] = &inventoryv1.Holding{Serial: h.GetSerial(), User: h.GetUser(), Capability: h.GetCapability(), Allocation: larger, Forced: h.GetForced()}
	}
	return all
}
