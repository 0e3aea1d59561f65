package inventory

import (
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Grace is how long a reservation is kept for a deployment that has not begun.
const Grace = 2 * time.Minute

// ErrTaken refuses a reservation that was decided on a state which has moved.
var ErrTaken = fault.Newf(fault.ErrRefused, "the inventory no longer has what was chosen from it")

// Taken returns all that a model takes of the inventory, with what its Compute nodes
// take of the enrolled hosts that back them.
func Taken(model *modelv1.Model, tenancies map[string]*modelv1.Tenancy) []*inventoryv1.Holding {
	var holdings []*inventoryv1.Holding
	serials := map[string]uint64{}
	for _, node := range model.GetNodes() {
		if serial := node.GetOrigin().GetSerial(); serial != 0 && node.GetOrigin().GetAccount() == "" {
			serials[node.GetId()] = serial
			holding := &inventoryv1.Holding{Serial: serial, User: node.GetId(), Allocation: node.GetOrigin().GetReservation()}
			// Only a selection has a reason. A host that is bound is used by its relationships.
			if node.GetOrigin().GetEnrolled() && node.GetOrigin().GetReason() != nil {
				holding.Capability = HostCapability
			}
			holdings = append(holdings, holding)
		}
	}
	for _, r := range model.GetRelationships() {
		// A mapped relationship is the outer one over again.
		if serial := serials[r.GetTarget()]; serial != 0 && r.GetMappedFrom() == "" {
			holdings = append(holdings, holdingOf(r, serial))
		}
	}
	for _, node := range slices.Sorted(maps.Keys(tenancies)) {
		t := tenancies[node]
		holdings = append(holdings, &inventoryv1.Holding{
			Serial: t.GetSerial(), User: node, Capability: HostCapability, Allocation: t.GetAllocation(), Forced: t.GetNamed(),
		})
	}
	return holdings
}

func holdingOf(r *modelv1.Relationship, serial uint64) *inventoryv1.Holding {
	return &inventoryv1.Holding{Serial: serial, User: r.GetId(), Capability: r.GetCapability(), Allocation: r.GetAllocation()}
}

// Reserve has a deployment hold all that its model takes, all or nothing, and makes
// it known to the inventory. What it holds already is not counted again, so the call
// is safe to repeat. It returns ErrTaken if a resource is gone, drained or short of room.
func (s *State) Reserve(now time.Time, uid, name string, holdings []*inventoryv1.Holding) (*inventoryv1.Change, error) {
	if !s.canHold(uid, holdings) {
		return nil, ErrTaken
	}
	before := s.holders[uid]
	after := copyOf(before)
	after.Uid, after.Name, after.Holdings = uid, name, union(before.GetHoldings(), holdings)
	if proto.Equal(before, after) && !overdue(before, now.Add(Grace/2)) {
		return nil, nil
	}
	if before == nil || before.GetPendingSince() != nil {
		after.PendingSince = timestamppb.New(now)
	}
	return &inventoryv1.Change{Holder: after}, nil
}

// Release forgets a deployment, and frees all that it holds.
func (s *State) Release(uid string) *inventoryv1.Change {
	if s.holders[uid] == nil {
		return nil
	}
	return &inventoryv1.Change{Released: uid, Removed: s.revokedOnlyHeldBy(uid, nil)}
}

// Overdue returns the holders that reserved more than Grace ago, and are not known
// to have begun.
func (s *State) Overdue(now time.Time) []*inventoryv1.Holder {
	return slices.DeleteFunc(slices.Collect(maps.Values(s.holders)), func(h *inventoryv1.Holder) bool { return !overdue(h, now) })
}

func overdue(h *inventoryv1.Holder, now time.Time) bool {
	return h.GetPendingSince() != nil && now.Sub(h.GetPendingSince().AsTime()) > Grace
}

// Settle decides on an overdue holder, given whether a deployment has its uid. It
// leaves alone one that has reserved again since.
func (s *State) Settle(now time.Time, uid string, begun bool) *inventoryv1.Change {
	switch holder := s.holders[uid]; {
	case !overdue(holder, now):
		return nil
	case begun:
		return &inventoryv1.Change{Holder: confirmed(holder)}
	default:
		return s.Release(uid)
	}
}

// confirmed returns a copy of a holder that is known to have begun.
func confirmed(h *inventoryv1.Holder) *inventoryv1.Holder {
	after := copyOf(h)
	after.PendingSince = nil
	return after
}

// copyOf returns a holder that shares its lists with another, which may be nil.
func copyOf(h *inventoryv1.Holder) *inventoryv1.Holder {
	return &inventoryv1.Holder{
		Uid: h.GetUid(), Name: h.GetName(), Holdings: h.GetHoldings(), PendingSince: h.GetPendingSince(), Withdrawn: h.GetWithdrawn(), News: h.GetNews(),
	}
}
