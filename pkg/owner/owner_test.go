package owner

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/store/storetest"
)

const oneScript = `
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    app: {type: Root, interfaces: {Standard: {create: x.sh}}}
-- x.sh --
true
`

// onAppend acts while an owner is at its append.
type onAppend struct {
	Observer
	act func()
}

func (o onAppend) Appended(time.Duration) { o.act() }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// beginning stores a template's model and plan, and returns what starts shop's run. Its steps go to a queue.
func beginning(t *testing.T, s *store.Store, archive string, queue address.Queue) *enginev1.Input {
	t.Helper()
	model, pkg := completetest.Compile(t, txtar.Parse([]byte(archive)).Files)
	planned, _ := plan.Deploy(model, pkg, nil)
	for _, step := range planned.GetSteps() {
		if step.GetPlacement() != nil {
			step.Placement.Queue = queue.Proto()
		}
	}
	begin := &enginev1.Begin{Revision: &enginev1.Revision{Name: shop.Proto(), Uid: "uid"}}
	var err error
	begin.Revision.Model, err = s.PutMessage(t.Context(), model)
	must(t, err)
	begin.Plan, err = s.PutMessage(t.Context(), planned)
	must(t, err)
	return &enginev1.Input{Kind: &enginev1.Input_Begin{Begin: begin}}
}

func TestRunStaysActiveThoughAnAdopterFoundNoWork(t *testing.T) {
	ctx := t.Context()
	s, server := storetest.Open(t)
	replica := NewReplica(s, server.Conn(), nil, slog.New(slog.DiscardHandler))
	// This is what an adopter does that read the log while the owner was paused before its append.
	replica.Observe(onAppend{act: func() {
		membership, err := s.Join(ctx, shop)
		if err != nil || membership.Leave(ctx) != nil {
			t.Error("the adopter could not join and leave")
		}
	}})
	_, err := replica.Submit(ctx, shop, beginning(t, s, oneScript, address.OrchestratorPool))
	replica.Close()
	must(t, err)
	if orphans, err := s.Orphans(ctx); !slices.Contains(orphans, shop) {
		t.Errorf("nobody would adopt the run: the orphans are %v (%v)", orphans, err)
	}
}

type stopCounter struct {
	Observer
	stops int
}

func (*stopCounter) Appended(time.Duration)        {}
func (c *stopCounter) RunStopped(*modelv1.Summary) { c.stops++ }

func TestAStopIsObservedOnceHoweverManyRecordsFollow(t *testing.T) {
	s, server := storetest.Open(t)
	replica, observer := NewReplica(s, server.Conn(), nil, slog.New(slog.DiscardHandler)), &stopCounter{}
	replica.Observe(observer)
	for _, input := range []*enginev1.Input{
		beginning(t, s, oneScript, address.OrchestratorPool),
		halt(enginev1.Halt_HALT_INTERRUPT),
		{Kind: &enginev1.Input_Errand{Errand: &enginev1.Errand{Id: "later", Kind: &enginev1.Errand_Refresh{Refresh: &enginev1.Refresh{}}}}},
	} {
		_, err := replica.Submit(t.Context(), shop, input)
		must(t, err)
	}
	if replica.Close(); observer.stops != 1 {
		t.Errorf("%d stops were observed", observer.stops)
	}
}
