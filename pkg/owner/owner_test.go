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
	"github.com/tutti-tosca/tutti/pkg/plan"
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

func TestRunStaysActiveThoughAnAdopterFoundNoWork(t *testing.T) {
	ctx, name := t.Context(), address.Deployment{Project: address.DefaultProject, Name: "shop"}
	s, server := storetest.Open(t)
	model, pkg := completetest.Compile(t, txtar.Parse([]byte(oneScript)).Files)
	steps, _ := plan.Deploy(model, pkg, nil)
	begin := &enginev1.Begin{Revision: &enginev1.Revision{Name: name.Proto(), Uid: "uid"}}
	var err error
	begin.Revision.Model, err = s.PutMessage(ctx, model)
	must(t, err)
	begin.Plan, err = s.PutMessage(ctx, steps)
	must(t, err)

	replica := NewReplica(s, server.Conn(), nil, slog.New(slog.DiscardHandler))
	// This is what an adopter does that read the log while the owner was paused before its append.
	replica.Observe(onAppend{act: func() {
		membership, err := s.Join(ctx, name)
		if err != nil || membership.Leave(ctx) != nil {
			t.Error("the adopter could not join and leave")
		}
	}})
	_, err = replica.Submit(ctx, name, &enginev1.Input{Kind: &enginev1.Input_Begin{Begin: begin}})
	replica.Close()
	must(t, err)
	if orphans, err := s.Orphans(ctx); !slices.Contains(orphans, name) {
		t.Errorf("nobody would adopt the run: the orphans are %v (%v)", orphans, err)
	}
}
