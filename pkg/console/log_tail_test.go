package console

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// printer plays the API to a logTail.
type printer struct {
	*logTail
	offsets map[string]uint64
	cut     bool
}

func newPrinter() *printer {
	return &printer{logTail: newLogTail(nil, ""), offsets: map[string]uint64{}}
}

// print takes pieces of the form "STEP:DATA", where STEP is one letter.
func (p *printer) print(pieces ...string) *logNews {
	for _, piece := range pieces {
		id, data, _ := strings.Cut(piece, ":")
		output := &modelv1.Output{Task: &modelv1.TaskId{Ticket: uint32(id[0])}, StepId: id, Offset: p.offsets[id], Data: []byte(data)}
		p.offsets[id] += uint64(len(data))
		p.add(&orchestratorv1.LogsResponse{Output: output, Cut: p.cut})
	}
	return p.take()
}

func expectNews(t *testing.T, news *logNews, want ...string) {
	t.Helper()
	got := []string{fmt.Sprintf("anew %t, cut %t", news.Anew, news.Cut)}
	for i, line := range slices.Concat(news.Lines, news.Unended) {
		if line.Begins {
			got = append(got, "["+line.Step+"]")
		}
		if i >= len(news.Lines) {
			line.Text += "…"
		}
		got = append(got, line.Text)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALogIsSentOnceInWholeHarmlessLines(t *testing.T) {
	p := newPrinter()
	expectNews(t, p.print(), "anew true, cut false")
	expectNews(t, p.print("a:hel", "b:\x1b[31mred\u202e\r\n"), "anew false, cut false", "[b]", `red\u202e`, "[a]", "hel…")
	expectNews(t, p.print("a:lo\nun"), "anew false, cut false", "[a]", "hello", "un…")
	expectNews(t, p.print("a:ended\n"), "anew false, cut false", "unended")
	if news := p.print(); news != nil {
		t.Errorf("with nothing printed, the news is %v", news)
	}
}

func TestATailDoesNotMissWhatItLeftOut(t *testing.T) {
	p := newPrinter()
	p.offsets["a"], p.cut = 100, true
	expectNews(t, p.print("a:late\n"), "anew true, cut true", "[a]", "late")
}

func TestAFloodKeepsItsEnd(t *testing.T) {
	p := newPrinter()
	p.print("a:first\n")
	many := p.print("a:" + strings.Repeat("x\n", maxLogLines+4) + "end\n")
	if len(many.Lines) != maxLogLines || !many.Anew || !many.Cut || !many.Lines[0].Begins || many.Lines[maxLogLines-1].Text != "end" {
		t.Errorf("%d short lines are kept; anew %t, cut %t", len(many.Lines), many.Anew, many.Cut)
	}
	if wide := p.print("a:" + strings.Repeat(strings.Repeat("x", maxLogBytes/16)+"\n", 20)); len(wide.Lines) != 16 || !wide.Cut {
		t.Errorf("%d long lines are kept; cut %t", len(wide.Lines), wide.Cut)
	}
}
