package conductor

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/access"
	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
)

// Deploy stores nothing until the name is free and the plan is sound.
func (c *Conductor) Deploy(ctx context.Context, request *orchestratorv1.DeployRequest) (*orchestratorv1.DeployResponse, error) {
	name, err := address.ParseDeployment(request.GetName())
	if err != nil {
		return nil, err
	}
	revision := &enginev1.Revision{
		Name: name.Proto(), Uid: uidOf(name, cmp.Or(request.GetUid(), rand.Text())),
		Number: 1, Time: timestamppb.Now(), Reason: "deploy", Author: access.Caller(ctx).GetName(),
	}
	existing, err := c.store.Summary(ctx, name)
	if err != nil {
		return nil, err
	}
	if existing.GetUid() == revision.GetUid() {
		return &orchestratorv1.DeployResponse{Summary: existing}, nil
	}
	request, saved, err := c.withSavedPlan(request, name, existing)
	if err != nil {
		return nil, err
	}
	if existing != nil && !engine.Removed(existing) {
		return nil, engine.NameInUse(name.Proto())
	}
	if saved == nil {
		request.Options = scoped(request.GetOptions(), revision.GetUid())
	}
	revision.Options = request.GetOptions()
	var response *orchestratorv1.DeployResponse
	err = c.untilReserved(ctx, name.Project, revision.GetUid(), func(snapshot *inventoryv1.Inventory) (err error) {
		response, err = c.deploy(ctx, name, proto.CloneOf(revision), request, saved, snapshot)
		return err
	})
	return response, err
}

// uidOf derives a uid from what a client chose. Output, working directories and
// containers go by uid alone, so no choice may give that of another deployment.
func uidOf(name address.Deployment, chosen string) string {
	const length = 26 // 130 bits
	sum := sha256.Sum256([]byte(name.Tokens() + "." + chosen))
	return base32.StdEncoding.EncodeToString(sum[:])[:length]
}

// deploy is one attempt, against one snapshot of the inventory.
func (c *Conductor) deploy(ctx context.Context, name address.Deployment, revision *enginev1.Revision,
	request *orchestratorv1.DeployRequest, saved *storev1.SavedPlan, snapshot *inventoryv1.Inventory,
) (*orchestratorv1.DeployResponse, error) {
	if request.GetVnf() != nil && strings.HasPrefix(name.Name, vnfPrefix) {
		return nil, fault.Newf(fault.ErrInvalid, "a VNF whose name begins with %q is the VNF manager's: choose another", vnfPrefix)
	}
	catalog, err := c.store.Catalog(ctx, name.Project)
	if err != nil {
		return nil, err
	}
	prepared, err := c.prepare(ctx, name.Project, request, request.GetVnf(), snapshot, catalog)
	if err != nil {
		return nil, err
	}
	if err := checkFresh(saved, request.GetPackage(), prepared); err != nil {
		return nil, err
	}
	response := &orchestratorv1.DeployResponse{Diagnostics: prepared.diagnostics}
	if prepared.plan == nil {
		return response, nil
	}
	if response.Missing, err = c.missing(ctx, name.Project, request.GetPackage()); err != nil || len(response.GetMissing()) > 0 {
		return response, err
	}
	asked := remembered(request.GetInputs(), nil, prepared.model)
	asked.Vnf = request.GetVnf()
	response.Summary, err = c.launch(ctx, name, revision, asked, prepared)
	return response, err
}

// launch stores a first revision, and begins its run.
func (c *Conductor) launch(ctx context.Context, name address.Deployment, revision *enginev1.Revision, asked *processorv1.ProcessRequest, prepared prepared,
) (summary *modelv1.Summary, err error) {
	if revision.Package, err = c.putPackage(ctx, prepared.pkg); err != nil {
		return nil, err
	}
	if revision.Request, err = c.store.PutMessage(ctx, asked); err != nil {
		return nil, err
	}
	if revision.Model, err = c.store.PutMessage(ctx, prepared.model); err != nil {
		return nil, err
	}
	revision.Options.Tenancies = prepared.tenancies
	begin := &enginev1.Begin{Revision: revision, Inputs: prepared.given}
	if begin.Plan, err = c.putPlan(ctx, prepared.plan); err != nil {
		return nil, err
	}
	// A client that goes away from here on must not leave its reservation behind.
	ctx = context.WithoutCancel(ctx)
	if err := c.replica.Ledger().ReserveModel(ctx, name, revision.GetUid(), prepared.model, revision.GetOptions()); err != nil {
		return nil, err
	}
	// After any other error the run may yet have begun, so reclaiming decides.
	if summary, err = c.begin(ctx, name, begin); errors.Is(err, fault.ErrExists) {
		err = cmp.Or(c.replica.Ledger().Release(ctx, name.Project, revision.GetUid()), err)
	}
	return summary, err
}
