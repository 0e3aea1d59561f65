//go:build e2e

// Package cluster kills, pauses and cuts off the members of deploy/compose.yaml and
// their agents while deployments run, and judges by the scripts' own records.
// TUTTI_SEED and TUTTI_FAULTS choose the schedule.
package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-tosca/tutti/pkg/address"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
	"github.com/tutti-tosca/tutti/pkg/replay"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/test/harness"
)

const users = 3

func setting(t *testing.T, variable string, standard int) int {
	t.Helper()
	value, err := strconv.Atoi(cmp.Or(os.Getenv(variable), strconv.Itoa(standard)))
	if err != nil || value < 0 {
		t.Fatalf("%s must be a number", variable)
	}
	return value
}

func TestCluster(t *testing.T) {
	seed, count := setting(t, "TUTTI_SEED", 1), setting(t, "TUTTI_FAULTS", len(kinds))
	s := startStack(t)
	s.checkPausedOwnerCannotWrite()

	t.Logf("TUTTI_SEED=%d TUTTI_FAULTS=%d", seed, count)
	group, failed := errgroup.WithContext(t.Context())
	trial := &trial{stack: s, users: group, outages: map[kind][]time.Duration{}}
	// This also runs when the schedule ends the test, and says what the users saw.
	t.Cleanup(trial.verdict)
	stop := make(chan struct{})
	for n := range users {
		group.Go(func() error { return s.user().work(t.Context(), fmt.Sprintf("shop%d", n), stop) })
	}
	for i, f := range schedule(uint64(seed), count) {
		if failed.Err() == nil {
			trial.inflict(i+1, f)
		}
	}
	close(stop)
	if group.Wait() == nil {
		if out, err := s.user().tutti(t.Context(), "list", "--format", "json"); err != nil || strings.Contains(string(out), `"uid"`) {
			t.Errorf("deployments are left: %s%v", out, err)
		}
	}
}

func (t *trial) verdict() {
	if err := t.users.Wait(); err != nil {
		t.t.Error(err)
	}
	records, err := t.records.read()
	harness.Check(t.t, err)
	broken := judge(records)
	for _, problem := range broken {
		t.t.Error(problem)
	}
	counts := map[string]int{}
	for _, r := range records {
		counts[r.event]++
	}
	t.t.Logf("result: %d runs accepted, %d finished, %d operations ended, %d hosts crashed, %d unknown steps settled, %d promises broken",
		counts[accepted], counts[finished], counts[ended], counts[crashed], counts[settled], len(broken))
	for _, k := range kinds {
		if outages := slices.Sorted(slices.Values(t.outages[k])); len(outages) > 0 {
			t.t.Logf("result: %v: %d times, work went on after a median of %v, at most %v", k, len(outages), outages[len(outages)/2], slices.Max(outages))
		}
	}
}

// checkPausedOwnerCannotWrite pauses an owner just before a script's result is sent to
// it, and wakes it once another has finished the run.
func (s *stack) checkPausedOwnerCannotWrite() {
	t, ctx := s.t, s.t.Context()
	name := address.Deployment{Project: address.DefaultProject, Name: "fenced"}
	stored, err := store.Open(ctx, s.nats, s.folder.KeyFile())
	harness.Check(t, err)
	position := func() *store.Log {
		view, err := replay.Load(ctx, stored, name)
		harness.Check(t, err)
		return view.Log
	}
	owner := s.members[orchestrator][0]
	release := s.hold(name.Name, owner)
	wake := owner.pause()
	former := position()
	release()
	harness.Check(t, s.user().finish(ctx, name.Name, "deploy"))
	end := position()

	if err := former.Append(ctx, store.Entry{Time: time.Now(), Body: &storev1.Body{}}, nil); !errors.Is(err, store.ErrConflict) {
		t.Errorf("an append from the paused owner's position gave %v, want a conflict", err)
	}
	wake()
	gaveUp := regexp.MustCompile(`gave up a deployment.*fenced.*`)
	harness.Eventually(t, "the former owner to give up", func() bool { return gaveUp.MatchString(owner.log("all")) })
	t.Logf("the former owner: %s", gaveUp.FindString(owner.log("all")))
	s.awaitOrchestrator(owner)
	if err := end.Verify(ctx); err != nil {
		t.Errorf("the log has changed since the former owner woke: %v", err)
	}
	harness.Check(t, s.user().begin(ctx, name.Name, "undeploy"))
	harness.Check(t, s.user().finish(ctx, name.Name, "undeploy"))
}
