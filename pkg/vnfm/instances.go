package vnfm

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// Create makes an instance that is not instantiated, from a CreateVnfRequest, which is the same in each API.
func (m *Manager) Create(ctx context.Context, project string, request *structpb.Struct) (*nfvv1.Instance, error) {
	body := read(request)
	vnfdID := body.needed("vnfdId")
	instance := &nfvv1.Instance{
		Project: project, Id: uuid.NewString(), Created: timestamppb.Now(),
		Name: body.text("vnfInstanceName"), Description: body.text("vnfInstanceDescription"), Metadata: body.object("metadata"),
	}
	if err := body.err(); err != nil {
		return nil, err
	}
	found, err := m.packages.Find(ctx, project, vnfdID)
	if errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrRefused) {
		// SOL003 5.4.2.3.1: the fault is the body's, as the resource asked for exists.
		return nil, fault.Newf(fault.ErrInvalid, "%v", err)
	} else if err != nil {
		return nil, err
	}
	instance.Product, instance.PackageId, instance.Package = found.Product, found.ID, found.Digest
	template, err := m.engine.Template(ctx, found.Digest)
	if err == nil {
		instance.SecretNames, err = secretNames(template)
	}
	if err != nil {
		return nil, err
	}
	err = m.dossiers.change(ctx, placeOf(project, instance.GetId()), func(d *nfvv1.Dossier) (*nfvv1.Dossier, error) {
		if d != nil && d.GetInstance().GetId() == instance.GetId() {
			return nil, errUnchanged
		} else if d != nil {
			return nil, fault.Newf(fault.ErrUnavailable, "the new id is taken: send the request again")
		}
		d = &nfvv1.Dossier{Instance: instance}
		announce(d, nil)
		return d, nil
	})
	if err != nil {
		return nil, err
	}
	return instance, nil
}

// Instance returns an instance.
func (m *Manager) Instance(ctx context.Context, project, id string) (*nfvv1.Instance, error) {
	d, err := m.dossiers.get(ctx, placeOf(project, id))
	if err == nil {
		err = checkExists(d, id)
	}
	if err != nil {
		return nil, err
	}
	return d.GetInstance(), nil
}

// Instances lists a project's instances, oldest first.
func (m *Manager) Instances(ctx context.Context, project string) ([]*nfvv1.Instance, error) {
	dossiers, err := m.dossiers.list(ctx, project)
	var instances []*nfvv1.Instance
	for _, d := range dossiers {
		if !d.GetDeleted() {
			instances = append(instances, d.GetInstance())
		}
	}
	slices.SortFunc(instances, func(a, b *nfvv1.Instance) int {
		return cmp.Or(a.GetCreated().AsTime().Compare(b.GetCreated().AsTime()), cmp.Compare(a.GetId(), b.GetId()))
	})
	return instances, err
}

// Delete removes an instance that is not instantiated. Its occurrences can still be read.
func (m *Manager) Delete(ctx context.Context, project, id string, conditions ...Condition) error {
	return m.dossiers.change(ctx, placeOf(project, id), func(d *nfvv1.Dossier) (*nfvv1.Dossier, error) {
		if err := cmp.Or(checkExists(d, id), checkIdle(d), checkConditions(d.GetInstance(), conditions)); err != nil {
			return nil, err
		}
		if d.GetInstance().GetShape() != nil {
			return nil, fault.Newf(fault.ErrRefused, "the VNF instance is instantiated: terminate it first")
		}
		if err := m.retire(ctx, d); err != nil {
			return nil, err
		}
		d.Deleted = true
		announce(d, nil)
		return d, nil
	})
}

func checkExists(d *nfvv1.Dossier, id string) error {
	if d == nil || d.GetDeleted() || d.GetInstance().GetId() != id {
		return fault.Newf(fault.ErrNotFound, "there is no VNF instance %.100q", id)
	}
	return nil
}

func checkIdle(d *nfvv1.Dossier) error {
	switch o := d.GetOccurrence(); {
	case UnderWay(o):
		return fault.Newf(fault.ErrRefused, "the operation %s is %s: wait for it, or cancel it", o.GetId(), StateName(o.GetState()))
	case failedForNow(o):
		return fault.Newf(fault.ErrRefused, "the operation %s is FAILED_TEMP: retry it, roll it back or fail it", o.GetId())
	}
	return nil
}

// Condition refuses a change unless the instance is as its caller expects.
type Condition func(*nfvv1.Instance) error

func checkConditions(instance *nfvv1.Instance, conditions []Condition) error {
	for _, holds := range conditions {
		if err := holds(instance); err != nil {
			return err
		}
	}
	return nil
}
