package console

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// logOf reads pieces of the form "STEP:DATA", where STEP is one letter.
func logOf(t *testing.T, step string, pieces ...string) *logsPage {
	t.Helper()
	page, offsets := &logsPage{Step: step}, map[string]uint64{}
	err := page.read(func() (*orchestratorv1.LogsResponse, error) {
		if len(pieces) == 0 {
			return nil, io.EOF
		}
		id, data, _ := strings.Cut(pieces[0], ":")
		output := &modelv1.Output{Task: &modelv1.TaskId{Ticket: uint32(id[0])}, StepId: id, Offset: offsets[id], Data: []byte(data)}
		pieces, offsets[id] = pieces[1:], offsets[id]+uint64(len(data))
		return &orchestratorv1.LogsResponse{Output: output}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestLogsAreWholeHarmlessLines(t *testing.T) {
	for step, want := range map[string][]string{
		"":  {`true b red\u202e`, "true a hello", "false a unended"},
		"a": {"true a hello", "false a unended"},
	} {
		var got []string
		for _, line := range logOf(t, step, "a:hel", "b:\x1b[31mred\u202e\r\n", "a:lo\nunended").Lines {
			got = append(got, fmt.Sprint(line.Begins, " ", line.Step, " ", line.Text))
		}
		if !slices.Equal(got, want) {
			t.Errorf("step %q: got %q, want %q", step, got, want)
		}
	}
}

func TestALongLogKeepsItsEnd(t *testing.T) {
	many := logOf(t, "", "a:"+strings.Repeat("x\n", maxLogLines+4)+"end\n")
	if len(many.Lines) != maxLogLines || many.Dropped != 5 || !many.Lines[0].Begins || many.Lines[maxLogLines-1].Text != "end" {
		t.Errorf("%d short lines are kept, and %d dropped", len(many.Lines), many.Dropped)
	}
	wide := logOf(t, "", "a:"+strings.Repeat(strings.Repeat("x", maxLogBytes/16)+"\n", 20))
	if len(wide.Lines) != 16 || wide.Dropped != 4 {
		t.Errorf("%d long lines are kept, and %d dropped", len(wide.Lines), wide.Dropped)
	}
}
