package vnfm

import (
	"context"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// modify applies a merge patch, in which null removes a member.
func (r request) modify() {
	a := r.after
	for name, text := range map[string]*string{"vnfInstanceName": &a.Name, "vnfInstanceDescription": &a.Description} {
		if r.member(name) != nil {
			*text = r.text(name)
		}
	}
	for name, object := range map[string]**structpb.Struct{
		"metadata": &a.Metadata, "extensions": &a.Extensions, "vnfConfigurableProperties": &a.ConfigurableProperties,
	} {
		if r.has(name) {
			*object = Patched(*object, r.object(name))
		} else if r.member(name) != nil {
			*object = nil
		}
	}
	for name, fixed := range map[string]string{"vnfdId": a.GetProduct().GetVnfdId(), "vnfPkgId": a.GetPackageId()} {
		if r.has(name) && r.text(name) != fixed {
			r.complain(name, "cannot be changed: create an instance of the other package")
		}
	}
	if r.member("vimConnectionInfo") != nil && !r.has("vimConnectionInfo") {
		a.VimConnections = nil
	}
	for _, id := range r.texts("vimConnectionInfoDeleteIds") {
		delete(a.GetVimConnections(), id)
	}
	patchConnections(a, r.body, r.api)
	if len(r.array("vnfcInfoModifications")) > 0 {
		r.complain("vnfcInfoModifications", "is not supported: VNFCs take their settings from vnfConfigurableProperties")
	}
	if shape := a.GetShape(); shape != nil && len(shape.GetConfigurableProperties().GetFields())+len(a.GetConfigurableProperties().GetFields()) > 0 {
		shape.ConfigurableProperties = a.GetConfigurableProperties()
	}
}

// modifications is the part of a patch that [request.modify] acts on.
func modifications(patch *structpb.Struct) *structpb.Struct {
	fields := map[string]*structpb.Value{}
	for _, name := range []string{
		"vnfInstanceName", "vnfInstanceDescription", "metadata", "extensions", "vnfConfigurableProperties", "vimConnectionInfo",
	} {
		if b := read(patch); b.has(name) {
			fields[name] = b.member(name)
		}
	}
	return &structpb.Struct{Fields: fields}
}

// checkReconfiguration refuses configurable properties that cannot be applied, or that
// would take other resources: a modification has no grant.
func (m *Manager) checkReconfiguration(ctx context.Context, d *nfvv1.Dossier) error {
	work := workOf(d)
	switch {
	case !work.Reconfigures:
		return nil
	case work.Stopped:
		return errStopped
	}
	changes, warnings, err := m.engine.Preview(ctx, work)
	if len(changes) > 0 {
		return fault.Newf(fault.ErrInvalid, "with these vnfConfigurableProperties, the resource %s would be built or removed, which a modification may not do",
			changes[0].GetResource().GetId())
	}
	d.Occurrence.Warnings = warnings
	return err
}
