package store

import (
	"fmt"
	"slices"
	"testing"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// printLines stores one piece for each line, which is the step's name and a number.
func (s fixture) printLines(t *testing.T, uid, step string, count int) {
	t.Helper()
	task := &modelv1.TaskId{Uid: uid, Ticket: uint32(step[len(step)-1])}
	for i := range count {
		line := fmt.Appendf(nil, "%s %03d\n", step, i)
		must(t, s.AppendOutput(t.Context(), &modelv1.Output{Task: task, StepId: step, Offset: uint64(i * len(line)), Data: line}))
	}
}

func readPieces(t *testing.T, reader *OutputReader) (pieces []string) {
	t.Helper()
	output, err := reader.Next(t.Context())
	for ; output != nil; output, err = reader.Next(t.Context()) {
		pieces = append(pieces, string(output.GetData()))
	}
	must(t, err)
	return pieces
}

func TestAStepsOutputIsFoundWithoutReadingTheOthers(t *testing.T) {
	s := start(t, t.TempDir())
	neighbour := ""
	for i := 0; neighbour == "" || outputSubject("u", neighbour) != outputSubject("u", "a"); i++ {
		neighbour = fmt.Sprint(i)
	}
	s.printLines(t, "u", "b", 100)
	s.printLines(t, "u", neighbour, 1)
	s.printLines(t, "u", "a", 2)
	before := s.conn.Stats().OutMsgs
	got := readPieces(t, s.StepOutput("u", "a"))
	if reads := s.conn.Stats().OutMsgs - before; !slices.Equal(got, []string{"a 000\n", "a 001\n"}) || reads != 4 {
		t.Errorf("got %q in %d reads", got, reads)
	}
}

func TestAReaderGoesOnFromAnothersPosition(t *testing.T) {
	s := start(t, t.TempDir())
	s.printLines(t, "u", "a", 2)
	first, second := s.Output("u"), s.Output("u")
	readPieces(t, first)
	s.printLines(t, "u", "b", 1)
	second.Position = first.Position
	if got := readPieces(t, second); !slices.Equal(got, []string{"b 000\n"}) {
		t.Errorf("got %q", got)
	}
}

func TestTheTailOfOutput(t *testing.T) {
	const enough = 1 << 20
	s := start(t, t.TempDir())
	s.printLines(t, "u", "a", 600)
	s.printLines(t, "other", "b", 500)
	s.printLines(t, "u", "c", 2)
	for _, c := range []struct {
		reader                  *OutputReader
		lines, size, wantPieces int
		wantFirst               string
		wantSkipped             bool
	}{
		{s.Output("u"), 1, enough, 1, "c 001\n", true},
		{s.Output("u"), 5, enough, 5, "a 597\n", true},
		{s.Output("u"), enough, 13, 3, "a 599\n", true},
		{s.Output("u"), 602, enough, 602, "a 000\n", false},
		{s.Output("u"), 603, enough, 602, "a 000\n", false},
		{s.StepOutput("u", "a"), 2, enough, 2, "a 598\n", true},
	} {
		before := s.conn.Stats().OutMsgs
		skipped, err := c.reader.SkipToTail(t.Context(), c.lines, c.size)
		must(t, err)
		reads, got := s.conn.Stats().OutMsgs-before, readPieces(t, c.reader)
		if len(got) != c.wantPieces || got[0] != c.wantFirst || skipped != c.wantSkipped || c.wantPieces < 10 && reads > 300 {
			t.Errorf("%d lines or %d bytes: got %d pieces from %q, skipped %t, after %d reads", c.lines, c.size, len(got), got[0], skipped, reads)
		}
	}
	if skipped, err := s.Output("silent").SkipToTail(t.Context(), 1, 1); skipped || err != nil {
		t.Errorf("with no output: skipped %t, %v", skipped, err)
	}
}
