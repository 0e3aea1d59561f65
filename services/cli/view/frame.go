package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/tutti-tosca/tutti/pkg/explain"
	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

const (
	maxFrameSteps = 20
	barWidth      = 20
)

// frame returns the lines of the live view, for a window of the given size. The
// last frame has no bar, because the run's summary follows it.
func (p *Progress) frame(width, height int, now time.Time, last bool) []string {
	// The bar, the count of other steps and the cursor take a line each.
	shown := p.choose(min(maxFrameSteps, max(0, height-3)))
	rows := make([][]cell, len(shown))
	for i, step := range shown {
		rows[i] = p.row(step, now, last)
	}
	lines := p.screen.align(rows)
	if others := len(p.steps) - len(shown); others > 0 && height > 2 {
		lines = append(lines, p.screen.paint(faint, fmt.Sprintf("   and %d more", others)))
	}
	if !last {
		lines = append(lines, p.bar(now))
	}
	for i := range lines {
		// A line that filled the window would wrap, and upset the count of lines.
		lines[i] = ansi.Truncate(lines[i], width-1, "…")
	}
	return lines
}

// choose returns every step if there is room. Otherwise it returns, as far as
// they fit, those that went wrong, the latest to end, those that run, and those
// that are queued.
func (p *Progress) choose(room int) []*modelv1.StepStatus {
	if len(p.steps) <= room {
		return p.steps
	}
	var wrong, active, queued []*modelv1.StepStatus
	for _, step := range p.steps {
		switch step.GetState() {
		case failed, cancelled, unknown:
			wrong = append(wrong, step)
		case running:
			active = append(active, step)
		case ready:
			queued = append(queued, step)
		default:
		}
	}
	wrong = wrong[:min(len(wrong), max(room/2, room-len(active)))]
	active = active[:min(len(active), room-len(wrong))]
	room -= len(wrong) + len(active)
	done := p.recent[max(0, len(p.recent)-max(room/2, room-len(queued))):]
	return slices.Concat(wrong, done, active, queued[:min(len(queued), room-len(done))])
}

func (p *Progress) row(step *modelv1.StepStatus, now time.Time, last bool) []cell {
	mark, name, note := "!", plain, export.Name(step.GetState())
	switch step.GetState() {
	case waiting:
		mark, name, note = "·", faint, ""
	case ready:
		mark, name, note = "·", faint, "queued"
		if last {
			note = ""
		}
	case running:
		mark = "▸"
		if !last {
			spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
			mark = string(spinner[int(now.Sub(p.began)/frameInterval)%len(spinner)])
			note = span(now.Sub(step.GetStarted().AsTime()))
		}
	case succeeded:
		mark, note = "✓", took(step)
	case failed:
		mark, note = "✗", briefCause(step)
	default:
	}
	if note != "" {
		note += retryNote(step)
	}
	return []cell{{stepTone(step.GetState()), mark}, {name, step.GetId()}, {faint, explain.Where(step.GetPlacement())}, {faint, note}}
}

func (p *Progress) bar(now time.Time) string {
	filled := barWidth
	if total := int(p.summary.GetTotal()); total > 0 {
		filled = min(barWidth, barWidth*int(p.summary.GetDone())/total)
	}
	s := p.screen
	return fmt.Sprintf("%s %s%s %s %s", s.paint(strong, printable.Line(p.summary.GetName().GetName())),
		s.paint(good, strings.Repeat("━", filled)), s.paint(faint, strings.Repeat("─", barWidth-filled)),
		tally(p.summary), s.paint(faint, span(now.Sub(p.began))))
}
