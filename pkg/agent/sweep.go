package agent

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

// sweepInterval is the mean time between heartbeats.
const sweepInterval = time.Minute

func (a *Agent) sweepRegularly(ctx context.Context) {
	for pause.For(ctx, sweepInterval*9/10+rand.N(sweepInterval/5)) {
		if err := a.Sweep(ctx); err != nil && ctx.Err() == nil {
			a.config.Log.Warn("cannot sweep working directories", "error", err)
		}
	}
}

// Sweep sends a heartbeat, and removes all that is kept of the deployments that
// are gone. One that still has a script running is left for a later sweep.
func (a *Agent) Sweep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	known := a.config.Journal.Deployments()
	request := &agentv1.HeartbeatRequest{Agent: a.identity}
	for uid, name := range known {
		request.Directories = append(request.Directories, &agentv1.WorkingDirectory{Deployment: name, Uid: uid})
	}
	response, err := a.config.Server.Heartbeat(ctx, request)
	if err != nil {
		return err
	}
	var swept []string
	var failures error
	for _, uid := range response.GetRemoved() {
		if _, ok := known[uid]; !ok || !a.settle(ctx, uid) {
			continue
		}
		if err := a.config.Directories.Remove(uid); err != nil {
			failures = errors.Join(failures, err)
			continue
		}
		swept = append(swept, uid)
	}
	if len(swept) == 0 {
		return failures
	}
	return errors.Join(failures, a.config.Journal.Forget(swept...))
}

// settle reports whether the agent is done with a deployment's tasks. It waits
// for those that have ended: an undeploy can be over before the Report of its
// last task returns.
func (a *Agent) settle(ctx context.Context, uid string) bool {
	var reporting []*task
	running := false
	a.mu.Lock()
	for _, t := range a.tasks {
		if t.id.UID == uid {
			reporting = append(reporting, t)
			running = running || !t.ended
		}
	}
	a.mu.Unlock()
	if running {
		return false
	}
	for _, t := range reporting {
		select {
		case <-t.gone:
		case <-ctx.Done():
			return false
		}
	}
	return true
}
