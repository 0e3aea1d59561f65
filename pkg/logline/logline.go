// Package logline makes lines that can be shown of the output that scripts leave.
package logline

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/tutti-tosca/tutti/pkg/address"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

// maxPending is how much output without a newline is held back.
const maxPending = 64 << 10

// Line is a line that a script printed.
type Line struct {
	Step    string    `json:"step"`
	Run     uint32    `json:"run"`
	Attempt uint32    `json:"attempt"`
	Time    time.Time `json:"time"`
	Text    string    `json:"text"`
}

// Joiner turns pieces of output, which tasks interleave and a new connection
// repeats, into whole lines that each appear once.
type Joiner struct {
	// Midway says that the start of the output was not asked for, and so is not missed.
	Midway bool

	emit  func(Line)
	tasks map[address.Task]*taskOutput
}

type taskOutput struct {
	line    Line
	seen    uint64
	pending []byte
}

// NewJoiner returns a Joiner that hands each line to emit.
func NewJoiner(emit func(Line)) *Joiner {
	return &Joiner{emit: emit, tasks: map[address.Task]*taskOutput{}}
}

// Add takes in a piece of output.
func (j *Joiner) Add(output *modelv1.Output) {
	id := address.TaskOf(output.GetTask())
	task, ok := j.tasks[id]
	if !ok {
		task = &taskOutput{line: Line{Step: output.GetStepId(), Run: id.Run, Attempt: id.Attempt}}
		if j.Midway {
			task.seen = output.GetOffset()
		}
		j.tasks[id] = task
	}
	data, end := output.GetData(), output.GetOffset()+uint64(len(output.GetData()))
	if end <= task.seen {
		return
	}
	task.line.Time = output.GetTime().AsTime()
	if output.GetOffset() > task.seen {
		j.flush(task)
		task.pending = []byte("(some output was not kept)")
		j.flush(task)
	} else {
		data = data[task.seen-output.GetOffset():]
	}
	task.seen = end
	for piece := range bytes.Lines(data) {
		task.pending = append(task.pending, piece...)
		if piece[len(piece)-1] == '\n' || len(task.pending) >= maxPending {
			j.flush(task)
		}
	}
}

// Unended returns the last lines of the tasks that have not ended them, the oldest first.
func (j *Joiner) Unended() (lines []Line) {
	for _, task := range j.tasks {
		if len(task.pending) > 0 {
			task.line.Text = string(task.pending)
			lines = append(lines, task.line)
		}
	}
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Step, b.Step)) })
	return lines
}

// Flush hands those lines over as they are.
func (j *Joiner) Flush() {
	for _, line := range j.Unended() {
		j.emit(line)
	}
	for _, task := range j.tasks {
		task.pending = nil
	}
}

func (j *Joiner) flush(task *taskOutput) {
	if len(task.pending) > 0 {
		task.line.Text = strings.TrimSuffix(string(task.pending), "\n")
		task.pending = nil
		j.emit(task.line)
	}
}

// Plain drops a script's colours, and all but the last state of a line
// that it redrew, such as a progress bar.
func Plain(line string) string {
	line = strings.TrimRight(line, "\r")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	return printable.Text(ansi.Strip(strings.ToValidUTF8(line, "\ufffd")))
}
