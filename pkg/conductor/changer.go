package conductor

import (
	"context"
	"math"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/change"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/engine"
	reasons "github.com/tutti-tosca/tutti/pkg/explain"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// changer works on one request, from one state of the deployment.
type changer struct {
	*Conductor
	name    address.Deployment
	d       *engine.Deployment
	stands  *modelv1.Standing
	request *changev1.ChangeRequest
	intent  *intent
	author  string
}

// outcome is a change that has been worked out. It has no plan if any diagnostic is an error.
type outcome struct {
	prepared
	// asked and options are what the revision stores.
	asked      *processorv1.ProcessRequest
	options    *modelv1.PlanOptions
	standing   *modelv1.Standing
	difference *modelv1.Difference
	// encoded is the model, as it is stored.
	encoded *store.Encoded
}

// attempt stores nothing until the change is sound, allowed and as expected.
func (c *changer) attempt(ctx context.Context, snapshot *inventoryv1.Inventory) (*changev1.ChangeResponse, error) {
	o, err := c.workOut(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	response := &changev1.ChangeResponse{Diagnostics: o.diagnostics}
	if o.plan == nil {
		return response, nil
	}
	if err := c.checkInventory(ctx, o); err != nil {
		return nil, err
	}
	response.Difference, response.Refused = o.difference, c.refused(o)
	if c.request.GetDryRun() || len(response.GetRefused()) > 0 || c.request.GetExpect() != "" {
		if response.Fingerprint, err = c.fingerprint(o); err != nil {
			return nil, err
		}
	}
	if !c.changesNothing(o) {
		response.Revision = numberOf(c.d.Revision()) + 1
	}
	switch {
	case c.request.GetDryRun():
		response.Plan, response.Operations = o.plan, reasons.Operations(o.model, o.plan)
		response.Saved, err = c.saveChange(response.GetFingerprint())
		return response, err
	case len(response.GetRefused()) > 0 || response.GetRevision() == 0:
		return response, nil
	}
	if response.Missing, err = c.missing(ctx, c.name.Project, c.request.GetUpdate().GetPackage()); err != nil || len(response.GetMissing()) > 0 {
		return response, err
	}
	response.Summary, err = c.start(ctx, o)
	return response, err
}

// workOut completes the new model, compares it with what stands, and plans the way there.
func (c *changer) workOut(ctx context.Context, snapshot *inventoryv1.Inventory) (*outcome, error) {
	heal, err := c.toHeal(snapshot)
	if err != nil {
		return nil, err
	}
	snapshot = c.forHealing(snapshot, heal)
	processed, pkg, err := c.complete(ctx, c.name.Project, c.intent, snapshot, c.stands)
	o := &outcome{prepared: prepared{pkg: pkg, model: processed.GetModel(), diagnostics: processed.GetDiagnostics()}, standing: c.stands}
	if o.model == nil {
		return o, err
	}
	o.asked, o.options = remembered(processed.GetInputs(), c.intent.asked.GetCounts(), o.model), c.optionsFor(o.model, heal, snapshot)
	o.asked.Vnf = c.intent.asked.GetVnf()
	options, diagnostics, err := c.lodge(ctx, c.name.Project, o.model, o.options, snapshot)
	if err != nil {
		return nil, err
	}
	if !diag.HasErrors(diagnostics) {
		o.options.Tenancies = options.GetTenancies()
		o.edition = &modelv1.Edition{Package: source.Definitions(pkg), Options: options}
		diagnostics = append(diagnostics, c.planWay(o, o.edition, heal)...)
	}
	refusals, err := c.checkClouds(ctx, o)
	if err != nil {
		return nil, err
	}
	if len(refusals) > 0 {
		o.plan, diagnostics = nil, append(diagnostics, refusals...)
	}
	diag.Withhold(diagnostics, o.model.GetSecrets())
	diag.AddSourceLines(diagnostics, source.FS(pkg))
	o.diagnostics = append(o.diagnostics, diagnostics...)
	return o, nil
}

func (c *changer) planWay(o *outcome, edition *modelv1.Edition, heal []string) (diagnostics []*modelv1.Diagnostic) {
	var mended []*modelv1.Cause
	if c.request.GetUpdate().GetMend() {
		o.standing, mended = change.Mend(c.stands, o.model, edition, numberOf(c.d.Revision())+1)
	}
	if undeploying(c.d) {
		// Nothing else of the new template applies.
		o.difference, o.model, o.options = &modelv1.Difference{Others: mended}, o.standing.GetModel(), c.d.Revision().GetOptions()
		change.Renumber(o.standing, numberOf(c.d.Revision())+1)
		o.encoded = store.Encode(o.model)
		o.plan, diagnostics = plan.Undeploy(o.standing)
		return diagnostics
	}
	if o.encoded = store.Encode(o.model); !c.request.GetDryRun() {
		go o.encoded.Prepare()
	}
	o.difference = change.Compare(change.Request{Standing: o.standing, Model: o.model, Edition: edition, Heal: heal})
	o.difference.Others = append(o.difference.Others, mended...)
	o.plan, diagnostics = plan.Change(plan.Changing{
		Standing: o.standing, Difference: o.difference, Model: o.model, Edition: edition, Batch: int(min(max(c.request.GetBatch(), 1), math.MaxInt32)),
	})
	if o.plan != nil {
		o.plan.Name = c.intent.verb
	}
	return diagnostics
}

// checkInventory says whether the inventory would agree to a change, and changes nothing.
// The deployment's owner asks again, for good, as the run begins.
func (c *changer) checkInventory(ctx context.Context, o *outcome) error {
	if undeploying(c.d) {
		return nil
	}
	transition := inventory.Transition{
		UID: c.d.Revision().GetUid(), Name: c.name.Name, Source: inventory.Source{Model: o.model},
		Taken: inventory.Taken(o.model, o.options.GetTenancies()), Standing: c.stands.GetModel(),
	}
	if inventory.Offers(o.model) {
		graph, current := topology.New(o.model), c.d.Reader()
		transition.Source.Read = func(reference *modelv1.Reference) *modelv1.Value {
			if v := graph.Initial(reference); value.Known(v) {
				return v
			}
			return current(reference)
		}
	}
	return c.replica.Ledger().Commit(ctx, c.name.Project, func(s *inventory.State) (*inventoryv1.Change, error) {
		_, err := s.Transit(transition)
		return nil, err
	})
}

// start stores the revision, and begins its run. The owner has the inventory agree to it.
func (c *changer) start(ctx context.Context, o *outcome) (_ *modelv1.Summary, err error) {
	current := c.d.Revision()
	revision := &enginev1.Revision{
		Name: current.GetName(), Uid: current.GetUid(), Number: numberOf(current) + 1, Options: o.options,
		Time: timestamppb.Now(), Reason: c.intent.reason, Author: c.author, RequestId: c.request.GetId(),
	}
	if revision.Package, err = c.putPackage(ctx, o.pkg); err != nil {
		return nil, err
	}
	history, err := c.historyThrough(ctx, c.d)
	if err != nil {
		return nil, err
	}
	documents := map[*string]proto.Message{&revision.Request: o.asked, &revision.History: trimmed(history), &revision.Difference: o.difference}
	for field, message := range documents {
		if *field, err = c.store.PutMessage(ctx, message); err != nil {
			return nil, err
		}
	}
	if revision.Model, err = c.store.PutEncoded(ctx, o.encoded); err != nil {
		return nil, err
	}
	o.plan.Request = c.request.GetId()
	begin := &enginev1.Begin{Revision: revision, Events: c.d.Events(), Inputs: o.given}
	if begin.Plan, err = c.putPlan(ctx, o.plan); err != nil {
		return nil, err
	}
	difference := o.difference
	if undeploying(c.d) {
		difference = nil
	}
	return c.beginFrom(ctx, c.name, o.standing, difference, o.model, begin)
}
