package view

import (
	"bytes"
	"fmt"
	"maps"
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

// LogLine is a line that a script printed.
type LogLine struct {
	Step    string    `json:"step"`
	Run     uint32    `json:"run"`
	Attempt uint32    `json:"attempt"`
	Time    time.Time `json:"time"`
	Text    string    `json:"text"`
}

// Lines turns pieces of output, which tasks interleave and a new connection
// repeats, into whole lines that each appear once.
type Lines struct {
	emit  func(LogLine)
	tasks map[address.Task]*taskOutput
}

type taskOutput struct {
	line    LogLine
	seen    uint64
	pending []byte
}

// NewLines returns a Lines that hands each line to emit.
func NewLines(emit func(LogLine)) *Lines {
	return &Lines{emit: emit, tasks: map[address.Task]*taskOutput{}}
}

// Add takes in a piece of output.
func (l *Lines) Add(output *modelv1.Output) {
	id := address.TaskOf(output.GetTask())
	task, ok := l.tasks[id]
	if !ok {
		task = &taskOutput{line: LogLine{Step: output.GetStepId(), Run: id.Run, Attempt: id.Attempt}}
		l.tasks[id] = task
	}
	data, end := output.GetData(), output.GetOffset()+uint64(len(output.GetData()))
	if end <= task.seen {
		return
	}
	task.line.Time = output.GetTime().AsTime()
	if output.GetOffset() > task.seen {
		l.flush(task)
		task.pending = []byte("(some output was not kept)")
		l.flush(task)
	} else {
		data = data[task.seen-output.GetOffset():]
	}
	task.seen = end
	for piece := range bytes.Lines(data) {
		task.pending = append(task.pending, piece...)
		if piece[len(piece)-1] == '\n' || len(task.pending) >= maxPending {
			l.flush(task)
		}
	}
}

// Flush hands over the last lines of tasks that did not end them.
func (l *Lines) Flush() {
	for _, task := range slices.SortedFunc(maps.Values(l.tasks), func(a, b *taskOutput) int { return a.line.Time.Compare(b.line.Time) }) {
		l.flush(task)
	}
}

func (l *Lines) flush(task *taskOutput) {
	if len(task.pending) > 0 {
		task.line.Text = strings.TrimSuffix(string(task.pending), "\n")
		task.pending = nil
		l.emit(task.line)
	}
}

// LogLine prints a line of output after the step that it came from.
func (s *Screen) LogLine(line LogLine) {
	label := printable.Line(line.Step)
	if line.Attempt > 1 {
		label += fmt.Sprintf(" (attempt %d)", line.Attempt)
	}
	s.printf("%s %s\n", s.paint(busy, label+" |"), scriptLine(line.Text))
}

// scriptLine drops a script's colours, and all but the last state of a line
// that it redrew, such as a progress bar.
func scriptLine(line string) string {
	line = strings.TrimRight(line, "\r")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	return printable.Text(ansi.Strip(strings.ToValidUTF8(line, "\ufffd")))
}
