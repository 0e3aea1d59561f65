package view

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/logline"
)

func TestFrameFitsAnyWindow(t *testing.T) {
	steps := make([]*modelv1.StepStatus, 1000)
	for i := range steps {
		steps[i] = &modelv1.StepStatus{Id: fmt.Sprintf("名前\n\x1b[2J_%d:create", i), State: waiting}
		if i < 500 {
			steps[i].State = succeeded
		}
	}
	steps[3].State, steps[700].State = failed, running
	p := NewScreen(io.Discard).Progress(&modelv1.Summary{Total: 1000, Done: 499}, time.Time{})
	p.Update(p.summary, steps)
	for _, size := range [][2]int{{80, 24}, {200, 100}, {40, 5}, {10, 3}, {3, 2}} {
		frame := strings.Join(p.frame(size[0], size[1], time.Now(), false), "\n")
		if width, height := lipgloss.Size(frame); width >= size[0] || height >= size[1] || strings.Contains(frame, "\x1b") {
			t.Errorf("the frame for %v is %dx%d:\n%q", size, width, height, frame)
		}
		if size[1] >= 5 && (!strings.Contains(frame, "_3:") || !strings.Contains(frame, "_700:")) {
			t.Errorf("the frame for %v lacks the failed or the running step:\n%s", size, frame)
		}
	}
}

func TestLinesAreWholeAndAppearOnce(t *testing.T) {
	var got strings.Builder
	lines := logline.NewJoiner(NewScreen(&got).LogLine)
	add := func(step uint32, offset uint64, data string) {
		lines.Add(&modelv1.Output{Task: &modelv1.TaskId{Ticket: step}, StepId: fmt.Sprint(step), Offset: offset, Data: []byte(data)})
	}
	add(1, 0, "one\ntw")
	add(2, 0, "10%\r100%\r\n\x1b[31mred\x1b[0m\b\n")
	add(1, 0, "one\n")
	add(1, 4, "two\n\n")
	add(1, 99, "last")
	lines.Flush()
	want := "1 | one\n2 | 100%\n2 | red\\b\n1 | two\n1 | \n1 | (some output was not kept)\n1 | last\n"
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestRowHasTheFirstLineOfACause(t *testing.T) {
	p := NewScreen(io.Discard).Progress(&modelv1.Summary{Total: 1}, time.Time{})
	p.Update(p.summary, []*modelv1.StepStatus{{Id: "app_0.store.0:bind", State: failed, Cause: "nothing fulfils it\nnot \"pool\": it is full"}})
	frame := strings.Join(p.frame(200, 24, time.Now(), false), "\n")
	if !strings.Contains(frame, "nothing fulfils it") || strings.Contains(frame, "it is full") {
		t.Errorf("the frame is:\n%s", frame)
	}
}

func TestStatusHasTheRestOfACauseOnlyBelowItsTable(t *testing.T) {
	var out strings.Builder
	step := &modelv1.StepStatus{Id: "app_0.store.0:bind", State: failed, Cause: "nothing fulfils it\nnot \"pool\": it is full"}
	NewScreen(&out).Status(&modelv1.Status{Steps: []*modelv1.StepStatus{step}})
	if got := out.String(); strings.Count(got, "nothing fulfils it\n") != 2 || strings.Count(got, "it is full") != 1 {
		t.Errorf("the status is:\n%s", got)
	}
}

func TestWarningsOfOneKindDoNotBuryTheRest(t *testing.T) {
	var diagnostics diag.List
	for i := range 25 {
		diagnostics.Warnf(diag.Nonstandard, nil, "odd %d", i)
		diagnostics.Errorf(diag.MissingInput, nil, "wrong %d", i)
	}
	diagnostics.Warnf(diag.StaleImport, nil, "stale")
	var out strings.Builder
	NewScreen(&out).Diagnostics(diagnostics.All())
	got := out.String()
	if strings.Count(got, "odd ") != 20 || strings.Count(got, "wrong ") != 25 || !strings.Contains(got, "warning: stale") ||
		!strings.HasSuffix(got, "... and 5 more warnings [nonstandard]\n\n") {
		t.Errorf("got:\n%s", got)
	}
}
