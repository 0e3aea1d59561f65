package console

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const (
	// maxBars keeps a page light enough to be patched while a large run goes on.
	maxBars = 2000
	// lanesOnAPage leaves each host room for all its bars, as a gap would look like idle time.
	lanesOnAPage = 50
	// maxLaneRows bounds the height of a pool's lane. Further steps share rows.
	maxLaneRows = 16
	// laneRowHeight is in pixels.
	laneRowHeight = 24
	// minBarWidth and minLabelledWidth are percentages of the chart's width.
	minBarWidth, minLabelledWidth = 0.3, 6
)

// timelineChart draws the steps that have begun.
type timelineChart struct {
	Ticks, Folds []axisMark
	Lanes        paged[*timelineLane]
	// Omitted counts the steps of these lanes beyond maxBars.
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
func chartOf(stretches, path []*stretch, query url.Values) timelineChart {
	if len(stretches) == 0 {
		return timelineChart{}
	}
	critical := map[*stretch]bool{}
	for _, s := range path {
		critical[s] = true
	}
	axis := axisOf(stretches)
	chart := timelineChart{Ticks: axis.ticks(), Folds: axis.folds()}
	sought := searchOf(query)
	stretches = slices.DeleteFunc(slices.Clone(stretches), func(s *stretch) bool { return !sought.findsStep(s.step) })
	chart.Lanes = pageOf(lanesOf(stretches), lanesOnAPage, query)
	shown := map[string]*timelineLane{}
	for _, lane := range chart.Lanes.Shown {
		shown[lane.Name] = lane
	}
	stretches = slices.DeleteFunc(stretches, func(s *stretch) bool { return shown[laneName(s.step.GetPlacement())] == nil })
	drawn := worthDrawing(stretches, critical)
	chart.Omitted = drawn.More()
	for _, s := range drawn.Shown {
		shown[laneName(s.step.GetPlacement())].draw(s, axis, critical[s])
	}
	return chart
}

// lanesOf returns them empty, in the order of their first steps.
func lanesOf(stretches []*stretch) (lanes []*timelineLane) {
	seen := map[string]bool{}
	for _, s := range stretches {
		if name := laneName(s.step.GetPlacement()); !seen[name] {
			seen[name], lanes = true, append(lanes, &timelineLane{Name: name})
		}
	}
	return lanes
}

// worthDrawing keeps at most maxBars: those that have not succeeded, then the critical, then the longest.
func worthDrawing(stretches []*stretch, critical map[*stretch]bool) excerpt[*stretch] {
	rank := func(s *stretch) int {
		switch {
		case s.step.GetState() != modelv1.StepState_STEP_STATE_SUCCEEDED:
			return 0
		case critical[s]:
			return 1
		}
		return 2
	}
	kept := excerptOf(slices.SortedStableFunc(slices.Values(stretches), func(a, b *stretch) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(b.end.Sub(b.start), a.end.Sub(a.start)))
	}), maxBars)
	slices.SortStableFunc(kept.Shown, byStart)
	return kept
}

func (l *timelineLane) draw(s *stretch, axis timeAxis, critical bool) {
	row := slices.IndexFunc(l.rows, func(free time.Time) bool { return !free.After(s.start) })
	switch {
	case row >= 0:
	case len(l.rows) < maxLaneRows:
		row, l.rows = len(l.rows), append(l.rows, s.end)
	default:
		row = len(l.Bars) % maxLaneRows
	}
	l.rows[row] = s.end
	width := max(axis.place(s.end)-axis.place(s.start), minBarWidth)
	x := min(axis.place(s.start), 100-width)
	l.Bars = append(l.Bars, timelineBar{
		Step: s.step.GetId(), State: export.Name(s.step.GetState()), Took: roughly(s.end.Sub(s.start)),
		X: percent(x), Width: percent(width), Y: row*laneRowHeight + 2,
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
