package explain

import (
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func relationship(r *modelv1.Relationship) *modelv1.ExplainedRelationship {
	return &modelv1.ExplainedRelationship{
		Id: r.GetId(), Requirement: r.GetRequirement(), Range: r.GetRange(), Type: r.GetType(),
		Target: r.GetTarget(), Capability: r.GetCapability(), Reason: r.GetReason(),
		Through: r.GetThrough(), MappedFrom: r.GetMappedFrom(), Late: r.GetLate(),
	}
}

// unbound explains a requirement of the run that has made no relationship.
func unbound(late *modelv1.LateRequirement) *modelv1.ExplainedRelationship {
	summary := "it is chosen during the run"
	switch candidates := late.GetCandidates(); {
	case late.GetDecided():
		summary = "it is optional, and nothing matched during the run"
	case len(candidates) > maxListed:
		summary += ", among " + strings.Join(candidates[:maxListed], ", ") + " and others"
	case len(candidates) > 0:
		summary += ", among " + strings.Join(candidates, ", ")
	}
	return &modelv1.ExplainedRelationship{
		Id: late.GetId(), Requirement: late.GetRequirement(), Range: late.GetRange(), Reason: &modelv1.Reason{Summary: summary}, Late: true,
	}
}
