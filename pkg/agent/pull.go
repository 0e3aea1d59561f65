package agent

import (
	"context"
	"sync"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

// maxPause is the longest wait before the orchestrator is tried again.
const maxPause = 3 * time.Second

func newBackoff() *pause.Backoff { return &pause.Backoff{Least: 50 * time.Millisecond, Most: maxPause} }

// pull keeps a stream open until ctx ends.
func (a *Agent) pull(ctx context.Context) {
	for backoff := newBackoff(); ctx.Err() == nil; backoff.Wait(ctx) {
		opened := time.Now()
		err := a.stream(ctx)
		if time.Since(opened) > maxPause {
			backoff.Reset()
		}
		if ctx.Err() == nil {
			a.config.Log.Log(ctx, backoff.Level(), "no connection to the orchestrator; trying again", "error", err)
		}
	}
}

// stream takes tasks from one call of Pull, until it fails.
func (a *Agent) stream(ctx context.Context) error {
	var sender sync.WaitGroup
	defer sender.Wait()
	streamCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := a.config.Server.Pull(streamCtx)
	if err != nil {
		return err
	}
	sender.Go(func() {
		// When Send fails, it is Recv that learns why.
		request := &agentv1.PullRequest{Agent: a.identity, Credits: a.credits(true)}
		for len(request.GetCredits()) == 0 || stream.Send(request) == nil {
			select {
			case <-a.freed:
				request = &agentv1.PullRequest{Credits: a.credits(false)}
			case <-streamCtx.Done():
				return
			}
		}
	})
	for {
		response, err := stream.Recv()
		if err != nil {
			return err
		}
		a.dispatch(ctx, response)
	}
}

// credits returns the slots to offer. A new stream starts with none, and is told
// of every queue.
func (a *Agent) credits(first bool) []*agentv1.Credit {
	a.mu.Lock()
	defer a.mu.Unlock()
	var credits []*agentv1.Credit
	for name, q := range a.queues {
		if first {
			q.credited = 0
		}
		if free := q.credit(); free > 0 || first {
			credits = append(credits, &agentv1.Credit{Queue: name.Proto(), Slots: uint32(free)})
		}
	}
	return credits
}

func (a *Agent) offerCredits() {
	select {
	case a.freed <- struct{}{}:
	default:
	}
}

func (a *Agent) dispatch(ctx context.Context, response *agentv1.PullResponse) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch kind := response.GetKind().(type) {
	case *agentv1.PullResponse_Task:
		a.accept(ctx, kind.Task)
		if q := a.queues[address.QueueOf(kind.Task.GetQueue())]; q != nil {
			q.credited = max(0, q.credited-1)
			if q.held+q.credited < q.slots.size { // the task was a duplicate
				a.offerCredits()
			}
		}
	case *agentv1.PullResponse_Repeat:
		a.accept(ctx, kind.Repeat)
	case *agentv1.PullResponse_Stop:
		a.stop(ctx, kind.Stop)
	case *agentv1.PullResponse_Lost:
		a.disclaim(ctx, kind.Lost, causeLost)
	}
}
