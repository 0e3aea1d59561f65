package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// A gap is folded if it lasts minFoldedGap, and a quarter of the time in which steps ran.
	minFoldedGap = 5 * time.Second
	maxFolds     = 5
	maxTicks     = 6
	// These are percentages of the chart's width. Beyond lastTickAt a label has no room.
	foldWidth, lastTickAt = 6, 94
)

// timeAxis places moments across the chart. It folds long gaps, such as the wait for a resume.
type timeAxis struct {
	origin time.Time
	// folded is in the order of time.
	folded []gap
	// length leaves out what is folded.
	length time.Duration
}

// gap is a time with no bar, counted from the origin.
type gap struct{ from, length time.Duration }

// axisMark is a tick or a fold.
type axisMark struct{ X, Width, Label string }

// axisOf takes at least one stretch, in the order of their starts.
func axisOf(stretches []*stretch) timeAxis {
	a := timeAxis{origin: stretches[0].start}
	var gaps []gap
	var idle time.Duration
	for _, s := range stretches {
		if wait := s.start.Sub(a.origin) - a.length; wait > 0 {
			gaps, idle = append(gaps, gap{a.length, wait}), idle+wait
		}
		a.length = max(a.length, s.end.Sub(a.origin))
	}
	gaps = slices.DeleteFunc(gaps, func(g gap) bool { return g.length < max(minFoldedGap, (a.length-idle)/4) })
	slices.SortStableFunc(gaps, func(g, h gap) int { return cmp.Compare(h.length, g.length) })
	a.folded = excerptOf(gaps, maxFolds).Shown
	slices.SortFunc(a.folded, func(g, h gap) int { return cmp.Compare(g.from, h.from) })
	for _, g := range a.folded {
		a.length -= g.length
	}
	a.length = max(a.length, time.Millisecond)
	return a
}

// place returns the percentage of the width at which a moment lies. It must not be within a fold.
func (a timeAxis) place(moment time.Time) float64 {
	elapsed := moment.Sub(a.origin)
	shown, passed := elapsed, 0
	for _, g := range a.folded {
		if g.from < elapsed {
			shown, passed = shown-g.length, passed+1
		}
	}
	return float64(passed*foldWidth) + float64(100-len(a.folded)*foldWidth)*float64(shown)/float64(a.length)
}

func (a timeAxis) folds() (marks []axisMark) {
	for _, g := range a.folded {
		marks = append(marks, axisMark{X: percent(a.place(a.origin.Add(g.from))), Width: percent(foldWidth), Label: roundly(g.length.Round(time.Second))})
	}
	return marks
}

// ticks tell the time since the origin, with what is folded.
func (a timeAxis) ticks() (marks []axisMark) {
	interval, folded := tickInterval(a.length), a.folded
	for at := time.Duration(0); ; at += interval {
		for ; len(folded) > 0 && at > folded[0].from; folded = folded[1:] {
			at = max(at, (folded[0].from + folded[0].length + interval - 1).Truncate(interval))
		}
		x := a.place(a.origin.Add(at))
		if x > lastTickAt {
			return marks
		}
		marks = append(marks, axisMark{X: percent(x), Label: roundly(at)})
	}
}

// tickInterval returns the shortest round one of which maxTicks cover a length.
func tickInterval(length time.Duration) time.Duration {
	for _, unit := range []struct {
		size      time.Duration
		multiples []time.Duration
	}{
		{time.Millisecond, []time.Duration{1, 2, 5, 10, 20, 50, 100, 200, 500}},
		{time.Second, []time.Duration{1, 2, 5, 10, 20, 30}},
		{time.Minute, []time.Duration{1, 2, 5, 10, 20, 30}},
	} {
		for _, multiple := range unit.multiples {
			if interval := multiple * unit.size; interval*maxTicks >= length {
				return interval
			}
		}
	}
	return (length/maxTicks + time.Hour - 1).Truncate(time.Hour)
}

// roundly spells a duration without the zeros at its end: 2m, not 2m0s.
func roundly(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", share) }
