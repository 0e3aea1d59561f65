package view

import (
	"time"

	"github.com/tutti-tosca/tutti/pkg/export"
	clusterv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/cluster/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

// Change prints a line for each operation that an event tells of, and one for the
// run, unless that is merely going on.
func (s *Screen) Change(change *clusterv1.Change) {
	summary := change.GetSummary()
	when := summary.GetUpdated().AsTime().Local().Format(time.DateTime)
	for _, step := range change.GetSteps() {
		s.printf("%s  %s: %s %s\n", when, s.paint(strong, printable.Line(summary.GetName().GetName())),
			printable.Line(step.GetId()), export.Name(step.GetState()))
	}
	if len(change.GetSteps()) == 0 || summary.GetState() != modelv1.RunState_RUN_STATE_RUNNING {
		s.printf("%s  ", when)
		s.Summary(summary)
	}
}
