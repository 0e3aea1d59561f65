package view

import (
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/explain"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// maxWaits is how many of one operation's waits a plan's table shows.
const maxWaits = 10

// Plan prints each operation of a plan: what, where and after what, with the rule behind each.
func (s *Screen) Plan(operations []*modelv1.ExplainedOperation) {
	rows := [][]cell{heading("#", "OPERATION", "WHERE", "WHY THERE", "AFTER", "WHY THEN")}
	for i, operation := range operations {
		lead := []cell{
			{faint, strconv.Itoa(i + 1)},
			{plain, operation.GetId()},
			{plain, explain.Where(operation.GetPlacement())},
			{faint, whyThere(operation.GetPlacement().GetRule())},
		}
		waits := operation.GetWaits()
		if len(waits) == 0 {
			rows = append(rows, append(lead, cell{}, cell{}))
		}
		for _, wait := range waits[:min(len(waits), maxWaits)] {
			rows = append(rows, append(lead, cell{plain, wait.GetStep()}, cell{faint, wait.GetWhy()}))
			lead = make([]cell, len(lead))
		}
		if len(waits) > maxWaits {
			rows = append(rows, append(lead, cell{plain, "and " + strconv.Itoa(len(waits)-maxWaits) + " more"}, cell{}))
		}
	}
	if len(rows) > 1 {
		s.table(rows)
		s.printf("\n")
	}
	s.printf("%s to run.\n", Count(len(operations), "operation"))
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
	case modelv1.PlacementRule_PLACEMENT_RULE_FUNCTION:
		return "calls a function"
	case modelv1.PlacementRule_PLACEMENT_RULE_BINDING:
		return "chooses a target"
	case modelv1.PlacementRule_PLACEMENT_RULE_CONDITION:
		return "tests a condition"
	default:
		return ""
	}
}
