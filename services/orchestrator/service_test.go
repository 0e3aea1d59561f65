package orchestrator_test

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/fault"
	clusterv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/cluster/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

const (
	create, start, remove = "app_0:Standard.create", "app_0:Standard.start", "app_0:Standard.delete"
	succeeded             = modelv1.Outcome_OUTCOME_SUCCEEDED
)

func TestAnyReplicaServesAnyDeployment(t *testing.T) {
	c := newCluster(t)
	a, b := c.replica(false), c.replica(false)
	must(a.Deploy(t.Context(), request(t)))(t)
	agent := b.pull("journal", 2)
	task := agent.task(create)
	if got := len(task.GetInputs()["LARGE"].GetText()); got != largeInput {
		t.Errorf("the input has %d bytes, want %d", got, largeInput)
	}
	if _, err := b.Undeploy(t.Context(), &orchestratorv1.UndeployRequest{Name: shop}); !errors.Is(err, fault.ErrRefused) {
		t.Errorf("undeploying a running deployment gave %v", err)
	}
	agent.report(task.GetId(), succeeded)
	agent.report(task.GetId(), modelv1.Outcome_OUTCOME_FAILED)
	agent.report(agent.task(start).GetId(), succeeded)
	if state, steps := b.end(); state != modelv1.RunState_RUN_STATE_SUCCEEDED || steps[create].GetAttempt() != 1 {
		t.Errorf("the run ended as %v with %v", state, steps)
	}
}

func TestSurvivorAdoptsARunAndRepeatsItsClaim(t *testing.T) {
	c := newCluster(t)
	a := c.replica(false)
	must(a.Deploy(t.Context(), request(t)))(t)
	claimed := a.pull("journal", 1).task(create)
	b := c.replica(false)
	a.stop()

	agent := b.pull("journal", 1)
	if repeat := agent.next().GetRepeat(); !proto.Equal(repeat, claimed) {
		t.Fatalf("got %v, want the same task again", repeat.GetId())
	}
	agent.report(claimed.GetId(), succeeded)
	agent.task(start)
}

func TestAgentWithoutItsJournalIsToldWhatItHasLost(t *testing.T) {
	c := newCluster(t)
	a := c.replica(false)
	must(a.Deploy(t.Context(), request(t)))(t)
	first := a.pull("first", 1)
	claimed := first.task(create).GetId()
	if _, err := a.pull("second", 1).stream.Recv(); !errors.Is(err, fault.ErrRefused) {
		t.Errorf("a second agent of the same name got %v", err)
	}
	first.disconnect()

	second := c.replica(false).pull("second", 1)
	if lost := second.next().GetLost(); !proto.Equal(lost, claimed) {
		t.Fatalf("got %v, want to be told of the claimed task", lost)
	}
	second.report(claimed, modelv1.Outcome_OUTCOME_UNKNOWN)
	state, steps := a.end()
	if state != modelv1.RunState_RUN_STATE_FAILED || steps[create].GetState() != modelv1.StepState_STEP_STATE_UNKNOWN {
		t.Errorf("the run ended as %v with %v", state, steps[create].GetState())
	}
	if _, err := a.Resume(t.Context(), &orchestratorv1.ResumeRequest{Name: shop}); !errors.Is(err, fault.ErrRefused) {
		t.Errorf("a plain resume gave %v", err)
	}
}

func TestSessionThatAnAgentHasLeftEndsNoneOfItsNewTasks(t *testing.T) {
	c := newCluster(t)
	a, b := c.replica(false), c.replica(false)
	stale, agent := a.pull("first", 0), b.pull("second", 2)
	must(a.Deploy(t.Context(), request(t)))(t)
	task := agent.task(create)
	// By the second reminder, the first has had all its effect.
	stale.next()
	stale.next()
	agent.report(task.GetId(), succeeded)
	agent.task(start)
}

func TestEmbeddedStartInterruptsAndUndeployEndsWhatStillRuns(t *testing.T) {
	c := newCluster(t)
	a := c.replica(true)
	must(a.Deploy(t.Context(), request(t)))(t)
	claimed := a.pull("journal", 1).task(create)
	a.stop()

	b := c.replica(true)
	if state, _ := b.end(); state != modelv1.RunState_RUN_STATE_INTERRUPTED {
		t.Fatalf("the run is %v", state)
	}
	agent := b.pull("journal", 1)
	undeployed := make(chan error)
	go func() {
		_, err := b.Undeploy(t.Context(), &orchestratorv1.UndeployRequest{Name: shop})
		undeployed <- err
	}()
	if stop := agent.next().GetStop(); !proto.Equal(stop, claimed.GetId()) {
		t.Fatalf("got %v, want a stop for the claimed task", stop)
	}
	agent.report(claimed.GetId(), modelv1.Outcome_OUTCOME_CANCELLED)
	if err := <-undeployed; err != nil {
		t.Fatal(err)
	}
	message := agent.next()
	for message.GetStop() != nil {
		message = agent.next()
	}
	if got := message.GetTask().GetStepId(); got != remove {
		t.Fatalf("got %q, want %s", got, remove)
	}
	agent.report(message.GetTask().GetId(), succeeded)
	if _, err := b.Status(t.Context(), &orchestratorv1.StatusRequest{Name: shop}); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("the status of a removed deployment is %v", err)
	}
	if summary := must(b.Deploy(t.Context(), request(t)))(t).GetSummary(); summary.GetRun() != 1 || summary.GetUid() == claimed.GetId().GetUid() {
		t.Errorf("the name was deployed again as %v", summary)
	}
}

func TestOneOfManyRacingDeploysGetsTheName(t *testing.T) {
	c := newCluster(t)
	replicas, deploy := []replica{c.replica(false), c.replica(false)}, request(t)
	errs := make([]error, 6)
	var racers sync.WaitGroup
	for i := range errs {
		racers.Go(func() { _, errs[i] = replicas[i%2].Deploy(t.Context(), deploy) })
	}
	racers.Wait()
	if rest := slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, fault.ErrExists) }); len(rest) != 1 || rest[0] != nil {
		t.Errorf("those that were not refused got %v", rest)
	}
}

func TestDeployIsSafeToRepeatAndPublishesItsChange(t *testing.T) {
	c := newCluster(t)
	a, deploy := c.replica(false), request(t)
	events := must(c.nats.Conn().SubscribeSync("tutti.events.default.*"))(t)
	deploy.Uid = "mine"
	first, second := must(a.Deploy(t.Context(), deploy))(t), must(a.Deploy(t.Context(), deploy))(t)
	if !proto.Equal(first.GetSummary(), second.GetSummary()) {
		t.Errorf("the repeat gave %v, want %v", second.GetSummary(), first.GetSummary())
	}
	var change clusterv1.Change
	if err := protojson.Unmarshal(must(events.NextMsg(time.Minute))(t).Data, &change); err != nil || !proto.Equal(change.GetSummary(), first.GetSummary()) {
		t.Errorf("the event is %v (%v)", &change, err)
	}
}
