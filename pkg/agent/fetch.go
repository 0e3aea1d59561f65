package agent

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/agent/cache"
	"github.com/tutti-tosca/tutti/pkg/agent/workdir"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// fetchPatience is how long a task waits for more of a file while the
// orchestrator is away, before it fails.
const fetchPatience = 5 * time.Minute

// fill returns a task as a job, with its working directory filled and its artifacts staged.
func (a *Agent) fill(ctx context.Context, work *modelv1.Task) (job runner.Job, err error) {
	fetch := func(ctx context.Context, digest string, to io.Writer) error {
		return a.fetch(ctx, &agentv1.FetchRequest{Agent: a.identity, Task: work.GetId(), Digest: digest}, to)
	}
	// Each damaged file leaves the cache, so this ends.
	for again := true; again; again = errors.Is(err, cache.ErrDamaged) {
		if job.Directory, err = a.config.Directories.Enter(ctx, work, fetch); err == nil {
			job.Staged, err = a.config.Directories.Stage(ctx, work, fetch)
		}
	}
	seen := job.Directory
	if err == nil && work.GetContainer() != "" {
		seen = runner.ContainerDirectory
		job.Files, err = workdir.Files(ctx, work.GetManifest(), fetch)
	}
	job.Task, job.Record = withDirectory(work, seen), a.config.Directories.Record(address.TaskOf(work.GetId()))
	return job, err
}

// withDirectory completes the paths that get_artifact has put in a task's inputs.
func withDirectory(work *modelv1.Task, directory string) *modelv1.Task {
	mark := work.GetStaging().GetDirectoryMark()
	if mark == "" {
		return work
	}
	work = proto.CloneOf(work)
	for _, input := range work.GetInputs() {
		value.Contains(input, func(part *modelv1.Value) bool {
			if text, ok := part.GetKind().(*modelv1.Value_Text); ok {
				text.Text = strings.ReplaceAll(text.Text, mark, directory)
			}
			return false
		})
	}
	return work
}

// fetch goes on from where it was when a stream breaks, so a large file need not arrive in one go.
func (a *Agent) fetch(ctx context.Context, request *agentv1.FetchRequest, to io.Writer) error {
	for backoff, progressed := newBackoff(), time.Now(); ; {
		received, err := a.receive(ctx, request, to)
		if received > 0 {
			request = proto.CloneOf(request)
			request.Offset += received
			progressed = time.Now()
			backoff.Reset()
		}
		if !fault.Passing(err) || time.Since(progressed) > fetchPatience || !backoff.Wait(ctx) {
			return err
		}
	}
}

func (a *Agent) receive(ctx context.Context, request *agentv1.FetchRequest, to io.Writer) (received uint64, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := a.config.Server.Fetch(ctx, request)
	if err != nil {
		return 0, err
	}
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return received, nil
		}
		if err != nil {
			return received, err
		}
		if _, err := to.Write(chunk.GetData()); err != nil {
			return received, err
		}
		received += uint64(len(chunk.GetData()))
	}
}
