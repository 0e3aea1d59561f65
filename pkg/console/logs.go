package console

import (
	"errors"
	"io"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/logline"
)

// A page has the end of a log, within both bounds.
const (
	maxLogLines = 2000
	maxLogBytes = 512 << 10
)

// logsPage is what one step, or every step, has printed.
type logsPage struct {
	// Step is empty for all.
	Step string
	// Status is nil unless the step is of the latest run.
	Status *modelv1.StepStatus
	Lines  []shownLine
	// Dropped counts the earlier lines that did not fit.
	Dropped int
	size    int
}

type shownLine struct {
	logline.Line
	Number int
	// Begins marks the first of a stretch of lines from one attempt at one step.
	Begins bool
}

func loadLogs(v *visit) (any, error) {
	page := &logsPage{Step: v.FormValue("step")}
	for _, step := range v.Status.GetSteps() {
		if step.GetId() == page.Step {
			page.Status = step
		}
	}
	stream, err := v.Orchestrator.Logs(v.Context(), &orchestratorv1.LogsRequest{Name: v.Name})
	if err != nil {
		return nil, err
	}
	return page, page.read(stream.Recv)
}

// read takes in a stream of output to its end.
func (p *logsPage) read(receive func() (*orchestratorv1.LogsResponse, error)) error {
	lines := logline.NewJoiner(p.add)
	for {
		response, err := receive()
		if errors.Is(err, io.EOF) {
			lines.Flush()
			return nil
		}
		if err != nil {
			return err
		}
		if p.Step == "" || p.Step == response.GetOutput().GetStepId() {
			lines.Add(response.GetOutput())
		}
	}
}

func (p *logsPage) add(line logline.Line) {
	line.Text = logline.Plain(line.Text)
	shown := shownLine{Line: line, Number: p.Dropped + len(p.Lines) + 1}
	if len(p.Lines) > 0 {
		last := p.Lines[len(p.Lines)-1]
		shown.Begins = last.Step != line.Step || last.Run != line.Run || last.Attempt != line.Attempt
	}
	p.Lines, p.size = append(p.Lines, shown), p.size+len(line.Text)
	for len(p.Lines) > maxLogLines || p.size > maxLogBytes && len(p.Lines) > 1 {
		p.size -= len(p.Lines[0].Text)
		p.Lines = p.Lines[1:]
		p.Dropped++
	}
	p.Lines[0].Begins = true
}
