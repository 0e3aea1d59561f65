package change

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// Extend returns the difference of a change that is under way, with what a late binding
// has added to its model. Comparing afresh might take back steps that have run.
func Extend(difference *modelv1.Difference, earlier, revised *modelv1.Model) *modelv1.Difference {
	difference, before := proto.CloneOf(difference), topology.New(earlier)
	bound := func(id string) *modelv1.Change {
		return &modelv1.Change{Id: id, Kind: modelv1.ChangeKind_CHANGE_KIND_ADDED, Causes: []*modelv1.Cause{{Subject: "it was bound during the run"}}}
	}
	for _, node := range revised.GetNodes() {
		if before.Node(node.GetId()) != nil {
			continue
		}
		if i := slices.IndexFunc(difference.GetNodes(), func(c *modelv1.Change) bool { return c.GetId() == node.GetId() }); i >= 0 {
			difference.Nodes[i].Kind = modelv1.ChangeKind_CHANGE_KIND_REPLACED // It was to be removed.
		} else {
			difference.Nodes = append(difference.Nodes, bound(node.GetId()))
		}
	}
	for _, r := range revised.GetRelationships() {
		if before.Relationship(r.GetId()) == nil {
			difference.Relationships = append(difference.Relationships, bound(r.GetId()))
		}
	}
	for _, changes := range [][]*modelv1.Change{difference.GetNodes(), difference.GetRelationships()} {
		slices.SortStableFunc(changes, func(a, b *modelv1.Change) int { return cmp.Compare(a.GetId(), b.GetId()) })
	}
	return difference
}
