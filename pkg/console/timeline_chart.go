package console

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const (
	maxBars = 15_000
	// maxLaneRows bounds the height of a pool's lane. Further steps share rows.
	maxLaneRows = 64
	// laneRowHeight is in pixels.
	laneRowHeight = 24
	// minBarWidth and minLabelledWidth are percentages of the chart's width.
	minBarWidth, minLabelledWidth = 0.3, 6
	axisMarks                     = 4
)

// timelineChart draws the steps that have begun.
type timelineChart struct {
	Axis  []string
	Lanes []*timelineLane
	// Omitted counts the steps beyond maxBars.
	Omitted int
}

// timelineLane is the steps of one host or pool.
type timelineLane struct {
	Name string
	Bars []timelineBar
	// rows has the time from which each is free.
	rows []time.Time
}

// Height is in pixels.
func (l *timelineLane) Height() int { return len(l.rows) * laneRowHeight }

type timelineBar struct {
	Step, State, Took string
	X, Width          string
	Y                 int
	Critical          bool
	// Labelled says that it is wide enough for its name.
	Labelled bool
}

// chartOf takes stretches in the order of their starts.
func chartOf(stretches, path []*stretch) timelineChart {
	if len(stretches) == 0 {
		return timelineChart{}
	}
	critical := map[*stretch]bool{}
	for _, s := range path {
		critical[s] = true
	}
	origin := stretches[0].start
	length := max(slices.MaxFunc(stretches, func(a, b *stretch) int { return a.end.Compare(b.end) }).end.Sub(origin), time.Millisecond)
	chart := timelineChart{Omitted: max(0, len(stretches)-maxBars)}
	for mark := range time.Duration(axisMarks + 1) {
		chart.Axis = append(chart.Axis, roughly(length*mark/axisMarks))
	}
	lanes := map[string]*timelineLane{}
	for _, s := range worthDrawing(stretches, critical) {
		name := laneName(s.step.GetPlacement())
		if lanes[name] == nil {
			lanes[name] = &timelineLane{Name: name}
			chart.Lanes = append(chart.Lanes, lanes[name])
		}
		lanes[name].draw(s, origin, length, critical[s])
	}
	return chart
}

// worthDrawing keeps at most maxBars, and first those that are critical or have not succeeded.
func worthDrawing(stretches []*stretch, critical map[*stretch]bool) []*stretch {
	kept, excess := slices.Clone(stretches), len(stretches)-maxBars
	for i := len(kept) - 1; i >= 0 && excess > 0; i-- {
		if !critical[kept[i]] && kept[i].step.GetState() == modelv1.StepState_STEP_STATE_SUCCEEDED {
			kept[i] = nil
			excess--
		}
	}
	kept = slices.DeleteFunc(kept, func(s *stretch) bool { return s == nil })
	return kept[:min(len(kept), maxBars)]
}

func (l *timelineLane) draw(s *stretch, origin time.Time, length time.Duration, critical bool) {
	row := slices.IndexFunc(l.rows, func(free time.Time) bool { return !free.After(s.start) })
	switch {
	case row >= 0:
	case len(l.rows) < maxLaneRows:
		row, l.rows = len(l.rows), append(l.rows, s.end)
	default:
		row = len(l.Bars) % maxLaneRows
	}
	l.rows[row] = s.end
	width := max(100*float64(s.end.Sub(s.start))/float64(length), minBarWidth)
	x := min(100*float64(s.start.Sub(origin))/float64(length), 100-width)
	l.Bars = append(l.Bars, timelineBar{
		Step: s.step.GetId(), State: export.Name(s.step.GetState()), Took: roughly(s.end.Sub(s.start)),
		X: fmt.Sprintf("%.2f%%", x), Width: fmt.Sprintf("%.2f%%", width), Y: row*laneRowHeight + 2,
		Critical: critical, Labelled: width >= minLabelledWidth,
	})
}

// laneName names the queue whose agents run a step.
func laneName(placement *modelv1.Placement) string {
	switch queue := address.QueueOf(placement.GetQueue()); {
	case placement.GetRule() == modelv1.PlacementRule_PLACEMENT_RULE_LATE_HOST:
		return "a host yet to be chosen"
	case queue == address.Queue{}:
		return "orchestrator"
	case queue == address.Providers:
		return "provider"
	default:
		return cmp.Or(queue.Host, queue.String())
	}
}

// roughly spells a duration as precisely as a reader cares for.
func roughly(d time.Duration) string {
	switch d = max(d, 0); {
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < time.Minute:
		return d.Round(100 * time.Millisecond).String()
	default:
		return d.Round(time.Second).String()
	}
}
