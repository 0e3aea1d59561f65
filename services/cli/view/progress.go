package view

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tutti-tosca/tutti/pkg/explain"
	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

const frameInterval = 100 * time.Millisecond

// Progress shows a run as it goes: redrawn in place on a terminal, and as one
// line for each change elsewhere.
type Progress struct {
	screen  *Screen
	began   time.Time
	since   time.Time
	stop    chan struct{}
	drawing sync.WaitGroup

	mu      sync.Mutex
	summary *modelv1.Summary
	steps   []*modelv1.StepStatus
	// position finds a step in steps by its id.
	position map[string]int
	// recent holds the latest steps to be done, the last of them last.
	recent []*modelv1.StepStatus
	// height is the number of lines of the frame that is on the screen.
	height int
}

// Progress starts to show a run. Steps that ended before since get no line of
// their own. The caller must Close the result.
func (s *Screen) Progress(summary *modelv1.Summary, since time.Time) *Progress {
	p := &Progress{
		screen: s, began: time.Now(), since: since, stop: make(chan struct{}),
		summary: summary, position: map[string]int{},
	}
	if s.size != nil {
		p.drawing.Go(p.animate)
	}
	return p
}

// Update takes in steps that may have changed.
func (p *Progress) Update(summary *modelv1.Summary, steps []*modelv1.StepStatus) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.summary = summary
	var news strings.Builder
	for _, step := range steps {
		position, known := p.position[step.GetId()]
		if !known {
			position = len(p.steps)
			p.position[step.GetId()] = position
			p.steps = append(p.steps, nil)
		}
		before := p.steps[position]
		p.steps[position] = step
		changed := before.GetState() != step.GetState() || before.GetAttempt() != step.GetAttempt()
		old := !known && step.GetState() != running && step.GetSince().AsTime().Before(p.since)
		if changed && (step.GetState() == succeeded || step.GetState() == skipped || step.GetState() == handled) {
			p.recent = append(p.recent[max(0, len(p.recent)-maxFrameSteps):], step)
		}
		if p.screen.size == nil && changed && !old {
			news.WriteString(eventLine(step))
		}
	}
	if news.Len() > 0 {
		p.screen.printf("%s", news.String())
	}
}

func eventLine(step *modelv1.StepStatus) string {
	state, text := export.Name(step.GetState()), ""
	switch step.GetState() {
	case waiting:
		return ""
	case ready:
		if step.GetCause() == "" {
			return ""
		}
		state, text = "retrying", "("+briefCause(step)+")"
	case running:
		if text = explain.Where(step.GetPlacement()) + retryNote(step); step.GetPlacement().GetContainer() == "" {
			text = "on " + text
		}
	case succeeded:
		if step.GetElapsed() != nil {
			text = "in " + took(step)
		}
	default:
		text = briefCause(step)
		if text != "" {
			text = "(" + text + ")"
		}
	}
	line := fmt.Sprintf("%-9s  %s %s", state, step.GetId(), text)
	return printable.Line(strings.TrimSpace(line)) + "\n"
}

// Aside makes room for something else to be printed while the run is shown.
func (p *Progress) Aside(show func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.height > 0 {
		p.draw(nil)
	}
	show()
}

// Close leaves the last frame on the screen, and returns the latest state of
// every step.
func (p *Progress) Close() []*modelv1.StepStatus {
	close(p.stop)
	p.drawing.Wait()
	return p.steps
}

func (p *Progress) animate() {
	ticker := time.NewTicker(frameInterval)
	defer ticker.Stop()
	for last := false; !last; {
		select {
		case <-ticker.C:
		case <-p.stop:
			last = true
		}
		width, height := p.screen.size()
		p.mu.Lock()
		p.draw(p.frame(width, height, time.Now(), last))
		p.mu.Unlock()
	}
}

// draw replaces the frame in one write, line over line, so that it does not
// flicker. The cursor rests below it.
func (p *Progress) draw(lines []string) {
	const clearLine, clearBelow = "\x1b[K", "\x1b[J"
	var frame strings.Builder
	frame.WriteString("\r")
	if p.height > 0 {
		fmt.Fprintf(&frame, "\x1b[%dA", p.height)
	}
	for _, line := range lines {
		frame.WriteString(line + clearLine + "\n")
	}
	p.screen.printf("%s%s", frame.String(), clearBelow)
	p.height = len(lines)
}
