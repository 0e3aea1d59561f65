package view

import (
	"fmt"

	"github.com/tutti-tosca/tutti/pkg/logline"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

// LogLine prints a line of output after the step that it came from.
func (s *Screen) LogLine(line logline.Line) {
	label := printable.Line(line.Step)
	if line.Attempt > 1 {
		label += fmt.Sprintf(" (attempt %d)", line.Attempt)
	}
	s.printf("%s %s\n", s.paint(busy, label+" |"), logline.Plain(line.Text))
}
