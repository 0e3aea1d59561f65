package console

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// sketchedRun builds a plan and its status, with times in seconds.
type sketchedRun struct {
	plan  modelv1.Plan
	steps []*modelv1.StepStatus
	query url.Values
}

func second(n int) time.Time { return time.Unix(1_800_000_000+int64(n), 0) }

func (r *sketchedRun) milestone(id string, waits ...string) {
	step := &modelv1.Step{Id: id}
	for _, wait := range waits {
		at := slices.IndexFunc(r.plan.GetSteps(), func(s *modelv1.Step) bool { return s.GetId() == wait })
		step.Waits = append(step.Waits, &modelv1.Wait{Step: uint32(at)})
	}
	r.plan.Steps = append(r.plan.Steps, step)
}

// ran adds a step that has succeeded on a host or, if that is empty, in a pool.
func (r *sketchedRun) ran(id, host string, start, end int, waits ...string) *modelv1.StepStatus {
	r.milestone(id, waits...)
	queue := &modelv1.Queue{Kind: &modelv1.Queue_Host{Host: host}}
	if host == "" {
		queue.Kind = &modelv1.Queue_Pool{Pool: "orchestrator"}
	}
	step := &modelv1.StepStatus{
		Id: id, State: modelv1.StepState_STEP_STATE_SUCCEEDED, Placement: &modelv1.Placement{Queue: queue},
		Started: timestamppb.New(second(start)), Since: timestamppb.New(second(end)),
	}
	r.steps = append(r.steps, step)
	return step
}

func (r *sketchedRun) page(state modelv1.RunState) timelinePage {
	return timelineOf(&r.plan, &modelv1.Status{Summary: &modelv1.Summary{State: state}, Steps: r.steps}, r.query, second(100))
}

func TestCriticalPath(t *testing.T) {
	for name, test := range map[string]struct {
		sketch func(*sketchedRun)
		want   []string
	}{
		"nothing has begun": {func(*sketchedRun) {}, nil},
		"the slower branch, through a milestone": {func(r *sketchedRun) {
			r.ran("quick", "a", 0, 1)
			r.ran("slow", "b", 0, 5)
			r.milestone("join", "quick", "slow")
			r.ran("last", "a", 5, 6, "join")
		}, []string{"slow", "last"}},
		"a busy host": {func(r *sketchedRun) {
			r.ran("needed", "a", 0, 1)
			r.ran("hog", "b", 0, 5)
			r.ran("last", "b", 5, 6, "needed")
		}, []string{"hog", "last"}},
		"a pool holds nothing up": {func(r *sketchedRun) {
			r.ran("needed", "a", 0, 1)
			r.ran("beside", "", 0, 2)
			r.ran("last", "", 2, 6, "needed")
		}, []string{"needed", "last"}},
		"a running step lasts until now": {func(r *sketchedRun) {
			r.ran("running", "a", 0, 0).State = modelv1.StepState_STEP_STATE_RUNNING
			r.ran("done", "b", 0, 9)
		}, []string{"running"}},
		"clocks that differ": {func(r *sketchedRun) {
			r.ran("first", "a", 2, 3)
			r.ran("second", "a", 1, 4, "first")
		}, []string{"first", "second"}},
	} {
		var r sketchedRun
		test.sketch(&r)
		var got []string
		for _, step := range r.page(modelv1.RunState_RUN_STATE_RUNNING).Critical.Shown {
			got = append(got, step.Step)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestStepsThatOverlapGetRowsOfTheirOwn(t *testing.T) {
	var r sketchedRun
	r.ran("a", "", 0, 5)
	r.ran("b", "", 2, 4)
	r.ran("c", "", 5, 10, "a")
	r.ran("d", "web", 10, 10, "c")
	var got []string
	for _, lane := range r.page(modelv1.RunState_RUN_STATE_SUCCEEDED).Chart.Lanes.Shown {
		for _, bar := range lane.Bars {
			got = append(got, fmt.Sprintf("%s: %s %s+%s row %d %t", lane.Name, bar.Step, bar.X, bar.Width, bar.Y/laneRowHeight, bar.Critical))
		}
	}
	want := []string{
		"pool orchestrator: a 0.00%+50.00% row 0 true", "pool orchestrator: b 20.00%+20.00% row 1 false",
		"pool orchestrator: c 50.00%+50.00% row 0 true", "web: d 99.70%+0.30% row 0 true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWaitingStepsSayWhatForAndSinceWhen(t *testing.T) {
	var r sketchedRun
	r.ran("busy", "a", 0, 0).State = modelv1.StepState_STEP_STATE_RUNNING
	held := r.ran("held", "a", 0, 1, "busy")
	held.State, held.WaitsFor = modelv1.StepState_STEP_STATE_WAITING, []string{"busy"}
	r.ran("queued", "a", 0, 2).State = modelv1.StepState_STEP_STATE_READY
	r.ran("alone", "b", 0, 3).State = modelv1.StepState_STEP_STATE_READY
	var got []string
	for _, w := range r.page(modelv1.RunState_RUN_STATE_RUNNING).Waiting.Shown {
		got = append(got, fmt.Sprintf("%s %v %s: %s", w.Step, w.For, w.Reason, w.Since.AsTime().Sub(second(0))))
	}
	if want := []string{"queued [] its host, which is running busy: 2s", "alone [] an agent to take it: 3s", "held [busy] : 1s"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := r.page(modelv1.RunState_RUN_STATE_INTERRUPTED).Waiting.Shown[0].Reason; got != "the run to be resumed" {
		t.Errorf("in an interrupted run, a step waits for %q", got)
	}
}

func TestAHugeRunIsBoundedAndKeepsItsFailure(t *testing.T) {
	var r sketchedRun
	for i := range maxBars + 9 {
		r.ran(fmt.Sprint("step", i), "", 0, 9+i)
	}
	broken := r.ran("broken", "", 1, 2)
	broken.State, broken.Cause, broken.Tail = modelv1.StepState_STEP_STATE_FAILED, "exit\a 1", "\x1b[31mred\x1b[0m\n"
	page := r.page(modelv1.RunState_RUN_STATE_FAILED)
	lane := page.Chart.Lanes.Shown[0]
	if len(lane.Bars) != maxBars || page.Chart.Omitted != 10 || lane.Bars[maxBars-1].Step != "broken" || lane.Height() != maxLaneRows*laneRowHeight {
		t.Errorf("%d bars, %d omitted and %d pixels; the last is %+v", len(lane.Bars), page.Chart.Omitted, lane.Height(), lane.Bars[len(lane.Bars)-1])
	}
	if slices.ContainsFunc(lane.Bars, func(bar timelineBar) bool { return bar.Step == "step0" }) {
		t.Error("the shortest step is drawn")
	}
	if got := page.Failed.Shown; len(got) != 1 || got[0].Cause != `exit\a 1` || got[0].Tail != "red" {
		t.Errorf("the failures are %+v", got)
	}
}

func TestHostsArePagedAndFiltered(t *testing.T) {
	var r sketchedRun
	for i := range 4*lanesOnAPage + 1 {
		r.ran(fmt.Sprint("step", i), fmt.Sprint("host", i), i, i+1)
	}
	for _, r.query = range []url.Values{{"page": {"5"}}, {"q": {"HOST200"}}, {"q": {"step200"}}} {
		lanes := r.page(modelv1.RunState_RUN_STATE_SUCCEEDED).Chart.Lanes.Shown
		if len(lanes) != 1 || lanes[0].Name != "host200" || lanes[0].Bars[0].X != "99.50%" {
			t.Errorf("%v gives the lanes %+v", r.query, lanes)
		}
	}
}

func TestTheRunsPagesShowNamesAsText(t *testing.T) {
	const name = "<i>\u202e"
	var r sketchedRun
	r.ran(name, "a", 0, 1).State = modelv1.StepState_STEP_STATE_FAILED
	r.ran(name+"2", "a", 0, 1).State = modelv1.StepState_STEP_STATE_READY
	change := &modelv1.Change{Id: name, Kind: modelv1.ChangeKind_CHANGE_KIND_CHANGED, Causes: []*modelv1.Cause{{Subject: name, After: name}}}
	history := []*changev1.HistoryEntry{{Revision: 2, Reason: name, Difference: &modelv1.Difference{Nodes: []*modelv1.Change{change}}}}
	revisions, err := newRevisionsPage(history, 0, 2)
	if err != nil {
		t.Fatal(err)
	}
	for page, content := range map[string]any{"timeline": r.page(modelv1.RunState_RUN_STATE_FAILED), "logs": &logsPage{Step: name}, "revisions": revisions} {
		// An id is never shown.
		got := regexp.MustCompile(` id="[^"<]*"`).ReplaceAllString(htmlOf(t, page, content), "")
		if !strings.Contains(got, `&lt;i&gt;\u202e`) || strings.Contains(got, "<i>") || strings.Contains(got, "\u202e") {
			t.Errorf("%s:\n%s", page, got)
		}
	}
}
