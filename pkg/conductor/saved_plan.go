package conductor

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func stale(why string) error {
	return fault.Newf(fault.ErrRefused, "the saved plan is stale: %s; plan again", why)
}

// stalePackage names the first file in which a package differs from the one that was planned.
func stalePackage(saved *storev1.SavedPlan, sent *modelv1.Package) error {
	was, is := saved.GetFiles(), fileDigests(sent)
	for _, file := range slices.Concat(slices.Sorted(maps.Keys(is)), slices.Sorted(maps.Keys(was))) {
		switch {
		case was[file] == "":
			return stale(fmt.Sprintf("the file %q is new", file))
		case is[file] == "":
			return stale(fmt.Sprintf("the file %q is gone", file))
		case was[file] != is[file]:
			return stale(fmt.Sprintf("the file %q has changed", file))
		}
	}
	return stale("the template or its files have changed")
}

func fileDigests(pkg *modelv1.Package) map[string]string {
	digests := map[string]string{}
	for _, file := range pkg.GetFiles() {
		digests[file.GetPath()] = file.GetDigest()
	}
	return digests
}

// draftPlan checks the name that a plan is for, and starts its saved form. It
// returns nil if that was not asked for.
func (c *Conductor) draftPlan(ctx context.Context, project string, request *orchestratorv1.PlanRequest) (*storev1.SavedPlan, error) {
	if request.GetName() == nil && !request.GetSave() {
		return nil, nil
	}
	name, err := address.ParseDeployment(request.GetName())
	if err != nil {
		return nil, err
	}
	if name.Project != project {
		return nil, fault.Newf(fault.ErrInvalid, "the name is not in the project %q", project)
	}
	switch existing, err := c.store.Summary(ctx, name); {
	case err != nil:
		return nil, err
	case existing != nil && !engine.Removed(existing):
		return nil, engine.NameInUse(name.Proto())
	case !request.GetSave():
		return nil, nil
	default:
		// There is no uid yet, and a saved plan is deployed at most once.
		request.Options = scoped(request.GetOptions(), rand.Text())
		return &storev1.SavedPlan{Name: name.Proto(), EarlierUid: existing.GetUid(), Inputs: request.GetInputs(), Options: request.GetOptions()}, nil
	}
}

// savePlan completes a draft with the digests of what was planned, and seals it.
func (c *Conductor) savePlan(draft *storev1.SavedPlan, sent *modelv1.Package, p prepared) ([]byte, error) {
	saved, err := digestsOf(sent, p)
	if err != nil {
		return nil, err
	}
	proto.Merge(saved, draft)
	return c.store.SealPlan(saved)
}

func digestsOf(sent *modelv1.Package, p prepared) (*storev1.SavedPlan, error) {
	saved := &storev1.SavedPlan{Files: fileDigests(sent)}
	for field, message := range map[*string]proto.Message{&saved.Package: sent, &saved.Drawn: p.pkg, &saved.Model: withoutReasons(p.model), &saved.Plan: withoutReasons(p.plan)} {
		var err error
		if _, *field, err = digest.Marshal(message); err != nil {
			return nil, err
		}
	}
	return saved, nil
}

// withoutReasons leaves out why each target or host was chosen. That names the other
// candidates, which may come and go without changing what is deployed.
func withoutReasons[M proto.Message](m M) M {
	return messages.Edited(m, func(part proto.Message) {
		if reason, ok := part.(*modelv1.Reason); ok {
			reason.Reset()
		}
	})
}

// withSavedPlan returns the request that a saved plan stands for, and that plan.
// A request that has none is returned as it is.
func (c *Conductor) withSavedPlan(request *orchestratorv1.DeployRequest, name address.Deployment, existing *modelv1.Summary) (*orchestratorv1.DeployRequest, *storev1.SavedPlan, error) {
	if len(request.GetSaved()) == 0 {
		return request, nil, nil
	}
	saved, err := c.openPlan(request.GetSaved(), name)
	switch {
	case err != nil:
		return nil, nil, err
	case saved.GetChange() != nil:
		return nil, nil, fault.Newf(fault.ErrInvalid, "the plan was saved for a change, and not for a new deployment")
	case request.GetOptions() != nil || len(request.GetInputs().GetTexts()) > 0:
		return nil, nil, fault.Newf(fault.ErrInvalid, "a saved plan has its own inputs and options")
	case saved.GetEarlierUid() != existing.GetUid():
		return nil, nil, stale("its name has been deployed since")
	case request.GetInputs() != nil && !maps.EqualFunc(saved.GetInputs().GetValues(), request.GetInputs().GetValues(), value.Equal):
		return nil, nil, stale("the inputs have changed")
	}
	return &orchestratorv1.DeployRequest{
		Name: request.GetName(), Uid: request.GetUid(), Package: request.GetPackage(), Inputs: saved.GetInputs(), Options: saved.GetOptions(),
	}, saved, nil
}

// openPlan refuses a plan that was saved for another deployment.
func (c *Conductor) openPlan(sealed []byte, name address.Deployment) (*storev1.SavedPlan, error) {
	saved, err := c.store.OpenPlan(sealed)
	switch {
	case err != nil:
		return nil, err
	case saved.GetName().GetProject() != name.Project:
		return nil, fault.Newf(fault.ErrInvalid, "the plan was saved for another project than %q", name.Project)
	case !proto.Equal(saved.GetName(), name.Proto()):
		return nil, fault.Newf(fault.ErrInvalid, "the plan was saved for the name %q", saved.GetName().GetName())
	}
	return saved, nil
}

// checkFresh refuses what differs from the saved plan, if there is one.
func checkFresh(saved *storev1.SavedPlan, sent *modelv1.Package, p prepared) error {
	if saved == nil {
		return nil
	}
	switch now, err := digestsOf(sent, p); {
	case err != nil:
		return err
	case now.GetPackage() != saved.GetPackage():
		return stalePackage(saved, sent)
	case p.plan == nil:
		return stale("the inventory, the catalog or the hosts no longer allow it")
	case now.GetDrawn() != saved.GetDrawn():
		return stale("what it takes from the catalog has changed")
	case now.GetModel() != saved.GetModel():
		return stale("the inventory or the catalog now gives other nodes, targets or values")
	case now.GetPlan() != saved.GetPlan():
		return stale("its operations would now run in another order or place")
	}
	return nil
}
