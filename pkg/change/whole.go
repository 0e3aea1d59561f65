package change

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// Whole returns what would stand once all of a model was built, so that a model which does not stand can be compared with another.
func Whole(model *modelv1.Model, edition *modelv1.Edition) *modelv1.Standing {
	standing := &modelv1.Standing{Model: model, States: map[string]modelv1.NodeState{}, Editions: map[uint32]*modelv1.Edition{0: edition}}
	built := newSide(model)
	for _, node := range model.GetNodes() {
		standing.States[node.GetId()] = started
		duties, _ := built.duties.OfNode(node, edition)
		standing.Begun = appendBuilding(standing.Begun, node.GetId(), duties)
	}
	for _, link := range model.GetRelationships() {
		standing.Begun = appendBuilding(standing.Begun, link.GetId(), built.duties.OfRelationship(link, edition))
	}
	return standing
}

func appendBuilding(ids []string, owner string, duties []plan.Duty) []string {
	for _, duty := range duties {
		if builds(duty.Role) {
			ids = append(ids, duty.ID(owner))
		}
	}
	return ids
}
