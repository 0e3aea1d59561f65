package inventory

import (
	"slices"
	"strconv"
	"strings"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// withNews returns a holder that has yet to be told of the change being decided.
func (s *State) withNews(h *inventoryv1.Holder, provider string, depth uint32) *inventoryv1.Holder {
	after := copyOf(h)
	after.News = append(slices.Clip(h.GetNews()), &inventoryv1.News{Provider: provider, Version: s.version + 1, Depth: depth})
	return after
}

// Untold returns the holders that have news.
func (s *State) Untold() (holders []*inventoryv1.Holder) {
	for _, h := range s.holders {
		if len(h.GetNews()) > 0 {
			holders = append(holders, h)
		}
	}
	return holders
}

// Told drops a holder's news up to a version, now that its agenda has them.
func (s *State) Told(uid string, version uint64) *inventoryv1.Change {
	before := s.holders[uid]
	left := slices.DeleteFunc(slices.Clone(before.GetNews()), func(n *inventoryv1.News) bool { return n.GetVersion() <= version })
	if len(left) == len(before.GetNews()) {
		return nil
	}
	after := copyOf(before)
	after.News = left
	return &inventoryv1.Change{Holder: after}
}

// Outdated gives a deployment news if its model has earlier values of an offer
// than the inventory. It was then not yet a holder, or had not begun, when they changed.
func (s *State) Outdated(uid string, model *modelv1.Model, depth uint32) *inventoryv1.Change {
	for _, node := range model.GetNodes() {
		now := s.resources[node.GetOrigin().GetSerial()].GetNode().GetOrigin()
		if s.holders[uid] != nil && now.GetRevised() > node.GetOrigin().GetRevised() {
			return &inventoryv1.Change{Holder: s.withNews(s.holders[uid], now.GetDeployment(), depth)}
		}
	}
	return nil
}

func (s *State) hasUntold(r *inventoryv1.Resource) bool {
	for uid := range s.held[serialOf(r)] {
		if len(s.holders[uid].GetNews()) > 0 {
			return true
		}
	}
	return false
}

const errandPrefix = "follow-"

// ErrandID returns the id of the errand by which a deployment follows some news.
func ErrandID(news *inventoryv1.News) string {
	return errandPrefix + strconv.FormatUint(news.GetVersion(), 10)
}

// Follows reports whether an id is one that ErrandID gives.
func Follows(errand string) bool { return strings.HasPrefix(errand, errandPrefix) }

// UsesOffers reports whether a model has a node that another deployment offers.
func UsesOffers(model *modelv1.Model) bool {
	return slices.ContainsFunc(model.GetNodes(), func(node *modelv1.Node) bool { return node.GetOrigin().GetDeployment() != "" })
}
