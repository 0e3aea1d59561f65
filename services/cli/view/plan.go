package view

import (
	"strconv"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// Plan prints each operation of a plan: what, where, and after what.
func (s *Screen) Plan(p *modelv1.Plan) {
	rows := [][]cell{heading("#", "OPERATION", "WHERE", "WHY THERE", "AFTER")}
	waits := plan.AfterEach(p)
	for i, step := range p.GetSteps() {
		if plan.IsMilestone(step) {
			continue
		}
		var after []string
		for _, earlier := range waits[i] {
			after = append(after, p.GetSteps()[earlier].GetId())
		}
		rows = append(rows, []cell{
			{faint, strconv.Itoa(len(rows))},
			{plain, step.GetId()},
			{plain, where(step.GetPlacement())},
			{faint, whyThere(step.GetPlacement().GetRule())},
			{plain, enumerate(after)},
		})
	}
	if len(rows) > 1 {
		s.table(rows)
		s.printf("\n")
	}
	s.printf("%s to run.\n", Count(len(rows)-1, "operation"))
}

func whyThere(rule modelv1.PlacementRule) string {
	switch rule {
	case modelv1.PlacementRule_PLACEMENT_RULE_OPERATION_HOST:
		return "operation_host"
	case modelv1.PlacementRule_PLACEMENT_RULE_HOSTING_CHAIN:
		return "hosted there"
	case modelv1.PlacementRule_PLACEMENT_RULE_RUNTIME:
		return "serves its runtime"
	case modelv1.PlacementRule_PLACEMENT_RULE_PROCESSOR:
		return "processor"
	case modelv1.PlacementRule_PLACEMENT_RULE_NO_HOST:
		return "has no host"
	case modelv1.PlacementRule_PLACEMENT_RULE_LATE_HOST:
		return "host chosen later"
	case modelv1.PlacementRule_PLACEMENT_RULE_BINDING:
		return "chooses a target"
	default:
		return ""
	}
}
