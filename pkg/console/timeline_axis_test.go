package console

import (
	"fmt"
	"strings"
	"testing"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func TestLongGapsAreFoldedAndTicksAreRound(t *testing.T) {
	for name, test := range map[string]struct {
		steps              [][2]int
		bars, folds, ticks string
	}{
		"no gap":             {[][2]int{{0, 51}}, "0.00%+100.00%", "", "0s 10s 20s 30s 40s"},
		"a short gap":        {[][2]int{{0, 1}, {4, 5}}, "0.00%+20.00% 80.00%+20.00%", "", "0s 1s 2s 3s 4s"},
		"a small share":      {[][2]int{{0, 290}, {300, 600}}, "0.00%+48.33% 50.00%+50.00%", "", "0s 2m 4m 6m 8m"},
		"under a longer bar": {[][2]int{{0, 36000}, {0, 0}, {18000, 36000}}, "0.00%+100.00% 0.00%+0.30% 50.00%+50.00%", "", "0s 2h 4h 6h 8h"},
		"a resume":           {[][2]int{{0, 5}, {45, 50}}, "0.00%+47.00% 53.00%+47.00%", "40s at 47.00%", "0s 2s 4s 46s 48s"},
		"two resumes":        {[][2]int{{0, 1}, {11, 13}, {3613, 3614}}, "0.00%+22.00% 28.00%+44.00% 78.00%+22.00%", "10s at 22.00% 1h at 72.00%", "0s 1s 11s 12s 13s 1h0m13s"},
		"only instants":      {[][2]int{{0, 0}, {60, 60}}, "0.00%+0.30% 6.00%+0.30%", "1m at 0.00%", "0s 1m"},
	} {
		var r sketchedRun
		for i, step := range test.steps {
			r.ran(fmt.Sprint(i), "a", step[0], step[1])
		}
		page := r.page(modelv1.RunState_RUN_STATE_SUCCEEDED)
		var bars, folds, ticks []string
		for _, bar := range page.Chart.Lanes.Shown[0].Bars {
			bars = append(bars, bar.X+"+"+bar.Width)
		}
		for _, fold := range page.Chart.Folds {
			folds = append(folds, fold.Label+" at "+fold.X)
			if !strings.Contains(htmlOf(t, "timeline", page), ">"+fold.Label+" gap<") {
				t.Errorf("%s: the page does not tell of the gap of %s", name, fold.Label)
			}
		}
		for _, tick := range page.Chart.Ticks {
			ticks = append(ticks, tick.Label)
		}
		got := [...]string{strings.Join(bars, " "), strings.Join(folds, " "), strings.Join(ticks, " ")}
		if want := [...]string{test.bars, test.folds, test.ticks}; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
