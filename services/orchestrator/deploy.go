package orchestrator

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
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
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/telemetry"
)

// parallelWrites is how many of a package's files are stored at a time.
const parallelWrites = 8

// Deploy stores nothing until the name is free and the plan is sound.
func (s *Service) Deploy(ctx context.Context, request *orchestratorv1.DeployRequest) (*orchestratorv1.DeployResponse, error) {
	name, err := address.ParseDeployment(request.GetName())
	if err != nil {
		return nil, err
	}
	revision := &enginev1.Revision{
		Name: name.Proto(), Uid: uidOf(name, cmp.Or(request.GetUid(), rand.Text())),
		Number: 1, Time: timestamppb.Now(), Reason: "deploy", Author: access.Caller(ctx).GetName(),
	}
	existing, err := s.store.Summary(ctx, name)
	if err != nil {
		return nil, err
	}
	if existing.GetUid() == revision.GetUid() {
		return &orchestratorv1.DeployResponse{Summary: existing}, nil
	}
	request, saved, err := s.withSavedPlan(request, name, existing)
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
	err = s.untilReserved(ctx, name.Project, revision.GetUid(), func(snapshot *inventoryv1.Inventory) (err error) {
		response, err = s.deploy(ctx, name, proto.CloneOf(revision), request, saved, snapshot)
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

// scoped returns options under which the hosts that a provider makes are one deployment's own.
func scoped(options *modelv1.PlanOptions, scope string) *modelv1.PlanOptions {
	own := &modelv1.PlanOptions{}
	proto.Merge(own, options)
	own.Scope = scope
	return own
}

// deploy is one attempt, against one snapshot of the inventory.
func (s *Service) deploy(ctx context.Context, name address.Deployment, revision *enginev1.Revision,
	request *orchestratorv1.DeployRequest, saved *storev1.SavedPlan, snapshot *inventoryv1.Inventory,
) (*orchestratorv1.DeployResponse, error) {
	if request.GetVnf() != nil && strings.HasPrefix(name.Name, vnfPrefix) {
		return nil, fault.Newf(fault.ErrInvalid, "a VNF whose name begins with %q is the VNF manager's: choose another", vnfPrefix)
	}
	catalog, err := s.store.Catalog(ctx, name.Project)
	if err != nil {
		return nil, err
	}
	prepared, err := s.prepare(ctx, name.Project, request, request.GetVnf(), snapshot, catalog)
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
	if response.Missing, err = s.missing(ctx, name.Project, request.GetPackage()); err != nil || len(response.GetMissing()) > 0 {
		return response, err
	}
	asked := remembered(request.GetInputs(), nil, prepared.model)
	asked.Vnf = request.GetVnf()
	response.Summary, err = s.launch(ctx, name, revision, asked, prepared)
	return response, err
}

// launch stores a first revision, and begins its run.
func (s *Service) launch(ctx context.Context, name address.Deployment, revision *enginev1.Revision, asked *processorv1.ProcessRequest, prepared prepared,
) (summary *modelv1.Summary, err error) {
	if revision.Package, err = s.putPackage(ctx, prepared.pkg); err != nil {
		return nil, err
	}
	if revision.Request, err = s.store.PutMessage(ctx, asked); err != nil {
		return nil, err
	}
	if revision.Model, err = s.store.PutMessage(ctx, prepared.model); err != nil {
		return nil, err
	}
	revision.Options.Tenancies = prepared.tenancies
	begin := &enginev1.Begin{Revision: revision, Inputs: prepared.given}
	if begin.Plan, err = s.putPlan(ctx, prepared.plan); err != nil {
		return nil, err
	}
	// A client that goes away from here on must not leave its reservation behind.
	ctx = context.WithoutCancel(ctx)
	if err := s.replica.Ledger().ReserveModel(ctx, name, revision.GetUid(), prepared.model, revision.GetOptions()); err != nil {
		return nil, err
	}
	// After any other error the run may yet have begun, so reclaiming decides.
	if summary, err = s.begin(ctx, name, begin); errors.Is(err, fault.ErrExists) {
		err = cmp.Or(s.replica.Ledger().Release(ctx, name.Project, revision.GetUid()), err)
	}
	return summary, err
}

// begin starts a run whose plan is stored.
func (s *Service) begin(ctx context.Context, name address.Deployment, begin *enginev1.Begin) (*modelv1.Summary, error) {
	begin.Trace = telemetry.Parent(ctx)
	reply, err := s.replica.Submit(ctx, name, &enginev1.Input{Kind: &enginev1.Input_Begin{Begin: begin}})
	return reply.GetSummary(), err
}

// putPlan stores a plan's manifests, which agents fetch, and then the plan.
func (s *Service) putPlan(ctx context.Context, plan *modelv1.Plan) (string, error) {
	for _, workspace := range plan.GetWorkspaces() {
		if _, err := s.store.PutMessage(ctx, workspace.GetManifest()); err != nil {
			return "", err
		}
	}
	return s.store.PutMessage(ctx, plan)
}

func (s *Service) missing(ctx context.Context, project string, pkg *modelv1.Package) ([]string, error) {
	var missing []string
	for _, file := range pkg.GetFiles() {
		if file.Content != nil {
			continue
		}
		stored, err := s.store.Uploaded(ctx, project, file.GetDigest())
		if err != nil {
			return nil, err
		}
		if !stored {
			missing = append(missing, file.GetDigest())
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing), nil
}

// putPackage stores each inline file that agents may fetch, and then the package.
func (s *Service) putPackage(ctx context.Context, pkg *modelv1.Package) (string, error) {
	var writes errgroup.Group
	writes.SetLimit(parallelWrites)
	for _, file := range pkg.GetFiles() {
		if file.Content != nil && !file.GetDefinition() {
			writes.Go(func() error { return s.store.PutBlob(ctx, file.GetDigest(), bytes.NewReader(file.GetContent())) })
		}
	}
	if err := writes.Wait(); err != nil {
		return "", err
	}
	return s.store.PutMessage(ctx, source.Definitions(pkg))
}

// Upload refuses content that does not match its digest.
func (s *Service) Upload(stream orchestratorv1.OrchestratorService_UploadServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	project, err := address.ParseProject(first.GetProject())
	if err != nil {
		return err
	}
	if err := s.store.Upload(stream.Context(), project, first.GetDigest(), &upload{stream, first.GetData()}); err != nil {
		return err
	}
	return stream.SendAndClose(&orchestratorv1.UploadResponse{})
}

// upload reads the data of a stream's messages.
type upload struct {
	stream orchestratorv1.OrchestratorService_UploadServer
	unread []byte
}

func (u *upload) Read(p []byte) (int, error) {
	for len(u.unread) == 0 {
		message, err := u.stream.Recv()
		if err != nil {
			return 0, err
		}
		u.unread = message.GetData()
	}
	n := copy(p, u.unread)
	u.unread = u.unread[n:]
	return n, nil
}
