package agent

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// fetchPatience is how long a task waits for its files while the orchestrator
// is away, before it fails.
const fetchPatience = 5 * time.Minute

// fill returns the task's working directory, with its files in place.
func (a *Agent) fill(ctx context.Context, work *modelv1.Task) (string, error) {
	fetch := func(ctx context.Context, digest string, to io.Writer) error {
		return a.fetch(ctx, &agentv1.FetchRequest{Agent: a.identity, Task: work.GetId(), Digest: digest}, to)
	}
	began := time.Now()
	for pause := (backoff{}); ; {
		directory, err := a.config.Directories.Fill(ctx, work.GetId().GetUid(), work.GetManifest(), fetch)
		// An orchestrator that is stopping cancels its calls.
		passing := errors.Is(err, fault.ErrUnavailable) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
		if !passing || time.Since(began) > fetchPatience || !pause.wait(ctx) {
			return directory, err
		}
	}
}

func (a *Agent) fetch(ctx context.Context, request *agentv1.FetchRequest, to io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := a.config.Server.Fetch(ctx, request)
	if err != nil {
		return err
	}
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if _, err := to.Write(chunk.GetData()); err != nil {
			return err
		}
	}
}
