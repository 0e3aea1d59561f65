package console

import (
	"context"
	"errors"
	"io"
	"sync"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/logline"
)

// A page begins with the end of a log, within both bounds.
const (
	maxLogLines = 2000
	maxLogBytes = 512 << 10
)

// logTail gathers the lines of a log that a browser has yet to be sent.
type logTail struct {
	name *modelv1.DeploymentName
	step string
	// position is that of the last piece read.
	position uint64

	mu     sync.Mutex
	joiner *logline.Joiner
	// news is nil if there is none. Its lines have size bytes.
	news *logNews
	size int
	// last is the last whole line that was taken.
	last logline.Line
}

// logNews brings a browser's copy of a log up to date.
type logNews struct {
	// Anew says that the lines replace those so far, and Cut that earlier ones are left out.
	Anew, Cut bool
	Lines     []shownLine
	// Unended replace those that were sent before.
	Unended []shownLine
}

type shownLine struct {
	logline.Line
	// Begins marks the first of a stretch of lines from one attempt at one step.
	Begins bool
}

func newLogTail(name *modelv1.DeploymentName, step string) *logTail {
	t := &logTail{name: name, step: step, news: &logNews{Anew: true}}
	t.joiner = logline.NewJoiner(t.addLine)
	return t
}

// begin reads the end of what there is.
func (t *logTail) begin(ctx context.Context, client orchestratorv1.OrchestratorServiceClient) error {
	return t.read(ctx, client, &orchestratorv1.LogsRequest{Tail: &orchestratorv1.Tail{Lines: maxLogLines, Bytes: maxLogBytes}})
}

// follow reads on through each run, which it learns of by a signal, until that fails.
func (t *logTail) follow(ctx context.Context, client orchestratorv1.OrchestratorServiceClient, signals <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
		}
		if t.read(ctx, client, &orchestratorv1.LogsRequest{Follow: true}) != nil {
			return
		}
	}
}

func (t *logTail) read(ctx context.Context, client orchestratorv1.OrchestratorServiceClient, request *orchestratorv1.LogsRequest) error {
	request.Name, request.Step, request.After = t.name, t.step, t.position
	stream, err := client.Logs(ctx, request)
	for err == nil {
		var response *orchestratorv1.LogsResponse
		if response, err = stream.Recv(); err == nil {
			t.add(response)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (t *logTail) add(response *orchestratorv1.LogsResponse) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.news == nil {
		t.news = &logNews{}
	}
	if response.GetCut() {
		t.news.Cut, t.joiner.Midway = true, true
	}
	t.position = response.GetPosition()
	t.joiner.Add(response.GetOutput())
}

func (t *logTail) addLine(line logline.Line) {
	news := t.news
	news.Lines, t.size = append(news.Lines, shownLine{Line: line}), t.size+len(line.Text)
	for len(news.Lines) > maxLogLines || t.size > maxLogBytes {
		t.size -= len(news.Lines[0].Text)
		news.Lines, news.Anew, news.Cut = news.Lines[1:], true, true
	}
}

// take returns what has gathered since it was last called, or nil.
func (t *logTail) take() *logNews {
	t.mu.Lock()
	defer t.mu.Unlock()
	news := t.news
	if news == nil {
		return nil
	}
	if t.news, t.size = nil, 0; news.Anew {
		t.last = logline.Line{}
	}
	for _, line := range t.joiner.Unended() {
		news.Unended = append(news.Unended, shownLine{Line: line})
	}
	t.last = prepareLines(news.Lines, t.last)
	prepareLines(news.Unended, t.last)
	return news
}

// prepareLines is given the line before them, and returns the last.
func prepareLines(lines []shownLine, last logline.Line) logline.Line {
	for i, line := range lines {
		lines[i].Text = logline.Plain(line.Text)
		lines[i].Begins, last = last.Step != line.Step || last.Run != line.Run || last.Attempt != line.Attempt, line.Line
	}
	return last
}
