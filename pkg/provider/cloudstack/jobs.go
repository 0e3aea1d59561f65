package cloudstack

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

// A job's status.
const (
	jobPending = 0
	jobDone    = 1
)

// settleLimit bounds the wait for an object that is busy with no job to ask about.
const settleLimit = 15 * time.Minute

func (c *client) polling() pause.Backoff { return pause.Backoff{Least: c.pace, Most: 150 * c.pace} }

// run carries out an asynchronous command, and decodes its job's result into out.
func (c *client) run(ctx context.Context, command string, p params, out any) error {
	var started struct{ JobID string }
	if err := c.call(ctx, command, p, &started); err != nil {
		return err
	}
	failure, err := c.await(ctx, command, started.JobID, out)
	if failure != nil {
		return failure.without(p["userdata"])
	}
	return err
}

// await waits for a job. The failure is the job's, and the error is that of asking.
func (c *client) await(ctx context.Context, command, id string, out any) (*apiError, error) {
	for delay := c.polling(); ; {
		var job struct {
			JobStatus int
			JobResult json.RawMessage
		}
		if err := c.call(ctx, "queryAsyncJobResult", params{"jobid": id}, &job); err != nil {
			return nil, err
		}
		if job.JobStatus == jobDone {
			return nil, decode(command, job.JobResult, out)
		}
		if job.JobStatus != jobPending {
			failure := &apiError{command: command}
			if json.Unmarshal(job.JobResult, failure) != nil {
				failure.Text = "job " + id + " ended without a result"
			}
			return failure, nil
		}
		if !delay.Wait(ctx) {
			return nil, ctx.Err()
		}
	}
}

// settled looks an object up until no job is at work on it, such as one from before a
// crash. It returns nil if there is none.
func settled[T object](ctx context.Context, c *client, find func() (*T, error)) (*T, error) {
	began := time.Now()
	for delay := c.polling(); ; {
		found, err := find()
		if err != nil || found == nil || !(*found).base().busy() {
			return found, err
		}
		if r := (*found).base(); time.Since(began) > settleLimit {
			return nil, fault.Newf(fault.ErrUnavailable, "CloudStack's object %s is still busy, in the state %s, after %s", r.ID, r.State, settleLimit)
		}
		if !delay.Wait(ctx) {
			return nil, ctx.Err()
		}
	}
}

// remove deletes an object. A job from before a crash may get there first, so a
// refusal counts only if the object is still there.
func remove[T object](ctx context.Context, c *client, command string, p params, find func() (*T, error)) error {
	err := c.run(ctx, command, p, nil)
	if refusal(err) != nil {
		if left, again := settled(ctx, c, find); again == nil && left == nil {
			return nil
		}
	}
	return err
}
