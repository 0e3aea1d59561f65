package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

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
	shown := choose(p.steps, min(maxFrameSteps, max(0, height-3)))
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

// choose returns the steps that matter most, in the plan's order: those that
// run or went wrong, then the latest that are done and the next to come.
func choose(steps []*modelv1.StepStatus, room int) []*modelv1.StepStatus {
	var active, wrong, done, ahead []*modelv1.StepStatus
	for _, step := range steps {
		switch step.GetState() {
		case running:
			active = append(active, step)
		case succeeded, skipped:
			done = append(done, step)
		case waiting, ready:
			ahead = append(ahead, step)
		default:
			wrong = append(wrong, step)
		}
	}
	chosen := slices.Concat(wrong[:min(len(wrong), max(room/2, room-len(active)))], active)
	chosen = chosen[:min(len(chosen), room)]
	room -= len(chosen)
	behind := min(len(done), max(room/2, room-len(ahead)))
	chosen = slices.Concat(chosen, done[len(done)-behind:], ahead[:min(len(ahead), room-behind)])
	slices.SortFunc(chosen, func(a, b *modelv1.StepStatus) int { return int(a.GetIndex()) - int(b.GetIndex()) })
	return chosen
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
		mark, note = "✗", step.GetCause()
	default:
	}
	return []cell{{stepTone(step.GetState()), mark}, {name, step.GetId()}, {faint, where(step.GetPlacement())}, {faint, note}}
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
