// Package conductor turns requests into runs: deploys, changes, workflows, teardowns
// and a VNF manager's work. It has the template completed against the project's catalog
// and inventory, plans, stores the results, and hands the run to the deployment's owner.
package conductor

import (
	"context"
	"log/slog"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/account/book"
	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/cloud"
	"github.com/tutti-tosca/tutti/pkg/fleet"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/owner"
	"github.com/tutti-tosca/tutti/pkg/replay"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/telemetry"
)

// Config is what a conductor is wired to.
type Config struct {
	Store     *store.Store
	NATS      *nats.Conn
	Processor processorv1.ProcessorServiceClient
	Accounts  *book.Book
	Fleet     *fleet.Registry
	// Machines gets agents onto the machines that providers make.
	Machines cloud.Agents
	// Embedded means that this process has an agent of its own, in the orchestrator's pool.
	Embedded bool
	Log      *slog.Logger
}

// Conductor is safe for concurrent use.
type Conductor struct {
	// store is nil, and so are replica and fleet, in the conductor that [Plan] makes.
	store     *store.Store
	replica   *owner.Replica
	processor processorv1.ProcessorServiceClient
	accounts  *book.Book
	fleet     *fleet.Registry
	machines  cloud.Agents
	embedded  bool
}

// New returns a conductor whose replica owns nothing yet.
func New(config Config) *Conductor {
	c := &Conductor{
		store: config.Store, processor: config.Processor, accounts: config.Accounts, fleet: config.Fleet,
		machines: config.Machines, embedded: config.Embedded,
	}
	c.replica = owner.NewReplica(config.Store, config.NATS, c, config.Log)
	return c
}

// Replica returns the owners that the conductor hands its runs to, and plans for. The caller closes it.
func (c *Conductor) Replica() *owner.Replica { return c.replica }

// Summary describes a deployment, or is nil if there has never been one of that name.
func (c *Conductor) Summary(ctx context.Context, name address.Deployment) (*modelv1.Summary, error) {
	return c.store.Summary(ctx, name)
}

// begin starts a run whose plan is stored.
func (c *Conductor) begin(ctx context.Context, name address.Deployment, begin *enginev1.Begin) (*modelv1.Summary, error) {
	begin.Trace = telemetry.Parent(ctx)
	reply, err := c.replica.Submit(ctx, name, &enginev1.Input{Kind: &enginev1.Input_Begin{Begin: begin}})
	return reply.GetSummary(), err
}

// putPlan stores a plan's manifests, which agents fetch, and then the plan.
func (c *Conductor) putPlan(ctx context.Context, plan *modelv1.Plan) (string, error) {
	for _, workspace := range plan.GetWorkspaces() {
		if _, err := c.store.PutMessage(ctx, workspace.GetManifest()); err != nil {
			return "", err
		}
	}
	return c.store.PutMessage(ctx, plan)
}

func (c *Conductor) awaitIdle(ctx context.Context, name address.Deployment) error {
	_, err := c.store.AwaitSummary(ctx, name, idle)
	return err
}

func idle(summary *modelv1.Summary) bool {
	return summary.GetState() != modelv1.RunState_RUN_STATE_RUNNING && summary.GetRunning() == 0
}

// Preload reads what a change of a deployment will. Requests share that for as long as the caller holds the result.
func (c *Conductor) Preload(ctx context.Context, name address.Deployment) (held any, err error) {
	d, err := replay.Existing(ctx, c.store, name)
	if err != nil {
		return nil, err
	}
	editions, err := c.editions(ctx, d)
	return []any{d, editions}, err
}
