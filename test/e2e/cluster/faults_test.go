//go:build e2e

package cluster

import (
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-tosca/tutti/test/harness"
)

// takeoverLimit is how soon a run must go on after the loss of its owner.
const takeoverLimit = 10 * time.Second

// trial carries out a schedule.
type trial struct {
	*stack
	// users has everybody who deploys, and their first error.
	users *errgroup.Group
	// outages has how long work stood still, for the faults that lasted until it went on.
	outages map[kind][]time.Duration
}

// inflict returns once the fault is over, and the cluster whole again.
func (t *trial) inflict(number int, f fault) {
	time.Sleep(f.after)
	victim, probe := t.members[f.role][f.victim], fmt.Sprintf("probe-%d", number)
	release := func() {}
	if f.role == orchestrator {
		release = t.hold(probe, victim)
		t.users.Go(func() error { return t.user().seeThrough(t.t.Context(), probe) })
	}
	struck := time.Now()
	t.t.Logf("fault %d at %s: %s %s, %s", number, struck.UTC().Format(time.TimeOnly), f.harm, victim.name, f.span())
	mend := t.strike(f.harm, f.role, victim)
	release()

	var outage time.Duration
	switch {
	case f.lasts > 0:
		time.Sleep(f.lasts)
	case f.role == natsServer:
		// A new deployment needs nearly every stream.
		harness.Check(t.t, t.user().begin(t.t.Context(), probe, "deploy"))
		t.users.Go(func() error { return t.user().seeThrough(t.t.Context(), probe) })
		fallthrough
	default:
		outage = t.outage(probe, struck)
		t.outages[f.kind] = append(t.outages[f.kind], outage)
	}
	mend()
	t.awaitRecovery(f.role, victim)
	if f.role == orchestrator {
		if outage = t.outage(probe, struck); outage > takeoverLimit {
			t.t.Errorf("work went on only %v after the loss of its owner", outage)
		}
	}
	if outage > 0 {
		t.t.Logf("work went on after %v", outage)
	}
}

// hold begins a deployment whose owner is the given orchestrator, since nobody else
// has heard of it, and keeps its first script running until release is called.
func (s *stack) hold(name string, owner *container) (release func()) {
	s.t.Helper()
	gate := s.Write("records/"+name+".hold", nil)
	harness.Check(s.t, s.user(owner).begin(s.t.Context(), name, "deploy"))
	s.await(name+" to begin", func(records []record) bool {
		return slices.ContainsFunc(records, func(r record) bool { return r.deployment == name && r.event == began })
	})
	return func() { harness.Check(s.t, os.Remove(gate)) }
}

func (s *stack) outage(name string, since time.Time) time.Duration {
	s.t.Helper()
	var at time.Time
	s.await(name+" to go on", func(records []record) (ok bool) {
		at, ok = wentOn(records, name, since)
		return ok
	})
	return at.Sub(since).Round(10 * time.Millisecond)
}

func (s *stack) strike(h harm, r role, victim *container) (mend func()) {
	switch h {
	case kill:
		mend = victim.kill()
		if r == agent {
			harness.Check(s.t, s.records.add(crashed, "-", victim.name))
		}
		return mend
	case killAgent:
		s.docker.Run("exec", victim.id, "bash", "-c", endAgent)
		return func() {} // Its supervisor starts another.
	case pause:
		return victim.pause()
	case isolate:
		return victim.cut()
	default:
		return victim.cut(s.members[natsServer]...)
	}
}

func (s *stack) awaitRecovery(r role, victim *container) {
	s.t.Helper()
	mended := time.Now()
	switch r {
	case orchestrator:
		s.awaitOrchestrator(victim)
	case natsServer:
		s.awaitCopies()
		for _, c := range s.members[orchestrator] {
			s.awaitOrchestrator(c)
		}
	}
	s.await("work to go on with "+victim.name, func(records []record) bool {
		return slices.ContainsFunc(records, func(line record) bool {
			return line.event == began && line.time.After(mended) && (r != agent || hostOf(line.what) == victim.name)
		})
	})
}
