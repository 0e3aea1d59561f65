package view

import (
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/tutti-tosca/tutti/pkg/printable"
)

// cell is an entry of a table. Its text is made printable when it is laid out.
type cell struct {
	tone tone
	text string
}

func heading(titles ...string) []cell {
	cells := make([]cell, len(titles))
	for i, title := range titles {
		cells[i] = cell{faint, title}
	}
	return cells
}

// maxColumn keeps one very long name from pushing every other row aside.
const maxColumn = 60

// align lays rows out in columns.
func (s *Screen) align(rows [][]cell) []string {
	var widths []int
	for _, row := range rows {
		for i := range row {
			row[i].text = printable.Line(row[i].text)
			if i == len(widths) {
				widths = append(widths, 0)
			}
			if width := lipgloss.Width(row[i].text); width <= maxColumn {
				widths[i] = max(widths[i], width)
			}
		}
	}
	lines := make([]string, len(rows))
	for r, row := range rows {
		var line strings.Builder
		for i, c := range row {
			line.WriteString(s.paint(c.tone, c.text) + strings.Repeat(" ", max(0, widths[i]-lipgloss.Width(c.text))+2))
		}
		lines[r] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

func (s *Screen) table(rows [][]cell) { s.printf("%s\n", strings.Join(s.align(rows), "\n")) }
