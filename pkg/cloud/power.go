package cloud

import "context"

// powerOn returns once the machine's agent is back. The machine may have other addresses by then.
func (j *job) powerOn(ctx context.Context) error {
	m := j.machine()
	if err := j.provider.SetRunning(ctx, m.Owner, true); err != nil {
		return err
	}
	machine, err := j.provider.FindMachine(ctx, m.Owner)
	if err != nil {
		return err
	}
	if err := j.describeMachine(machine, 1); err != nil {
		return err
	}
	return j.agents.Await(ctx, m)
}

func (j *job) powerOff(ctx context.Context) error { return j.provider.SetRunning(ctx, j.own(), false) }
