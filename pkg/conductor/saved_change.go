package conductor

import (
	"maps"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// saveChange seals an update with what it is expected to do, if that was asked for.
func (c *changer) saveChange(fingerprint string) (_ []byte, err error) {
	if !c.request.GetSave() {
		return nil, nil
	}
	update := c.request.GetUpdate()
	if update == nil {
		return nil, fault.Newf(fault.ErrInvalid, "only an update can be saved")
	}
	saved := &storev1.SavedPlan{Name: c.name.Proto(), Files: fileDigests(update.GetPackage()), Change: &changev1.ChangeRequest{
		Batch: c.request.GetBatch(), Expect: fingerprint,
		Kind: &changev1.ChangeRequest_Update{Update: &changev1.Update{
			Inputs: update.GetInputs(), Unset: update.GetUnset(), Options: update.GetOptions(), Mend: update.GetMend(),
		}},
	}}
	if _, saved.Package, err = digest.Marshal(update.GetPackage()); err != nil {
		return nil, err
	}
	return c.store.SealPlan(saved)
}

// withSavedChange returns the request that a saved plan stands for. One that has none is returned as it is.
func (c *Conductor) withSavedChange(request *changev1.ChangeRequest, name address.Deployment) (*changev1.ChangeRequest, error) {
	if len(request.GetSaved()) == 0 {
		return request, nil
	}
	saved, err := c.openPlan(request.GetSaved(), name)
	if err != nil {
		return nil, err
	}
	planned, sent := saved.GetChange(), request.GetUpdate()
	switch _, pkg, err := digest.Marshal(sent.GetPackage()); {
	case err != nil:
		return nil, err
	case planned == nil:
		return nil, fault.Newf(fault.ErrInvalid, "the plan was saved for a new deployment, and not for a change")
	case sent == nil || sent.GetOptions() != nil || sent.GetMend() || len(sent.GetInputs().GetTexts())+len(sent.GetUnset()) > 0 || request.GetBatch() > 0:
		return nil, fault.Newf(fault.ErrInvalid, "a saved plan has its own inputs and options")
	case pkg != saved.GetPackage():
		return nil, stalePackage(saved, sent.GetPackage())
	case sent.GetInputs() != nil && !maps.EqualFunc(planned.GetUpdate().GetInputs().GetValues(), sent.GetInputs().GetValues(), value.Equal):
		return nil, stale("the inputs have changed")
	}
	planned.GetUpdate().Package = sent.GetPackage()
	planned.Name, planned.Id, planned.Saved = request.GetName(), request.GetId(), request.GetSaved()
	planned.AllowReplace, planned.DryRun, planned.NoWait = request.GetAllowReplace(), request.GetDryRun(), request.GetNoWait()
	return planned, nil
}
