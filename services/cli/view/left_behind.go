package view

import (
	"cmp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/explain"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Skipped returns the steps that were passed over.
func Skipped(steps []*modelv1.StepStatus) []*modelv1.StepStatus {
	return slices.DeleteFunc(slices.Clone(steps), func(step *modelv1.StepStatus) bool { return step.GetState() != skipped })
}

// LeftBehind lists all the skipped steps of a teardown, since no record of them remains.
func (s *Screen) LeftBehind(steps []*modelv1.StepStatus) {
	s.printf("\n%s\n", s.paint(caution, "What these operations remove may be left behind:"))
	rows := [][]cell{heading("OPERATION", "WHERE", "CAUSE")}
	for _, step := range steps {
		rows = append(rows, []cell{{plain, step.GetId()}, {plain, explain.Where(step.GetPlacement())}, {plain, cmp.Or(briefCause(step), "it was skipped")}})
	}
	s.table(rows)
}
