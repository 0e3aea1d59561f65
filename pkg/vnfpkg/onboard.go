package vnfpkg

import (
	"context"
	"errors"
	"io"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// upload gives a package its content. A refusal leaves it as it was, for another try.
func (l *Library) upload(ctx context.Context, project, id string, archive io.Reader) error {
	row, err := l.get(ctx, project, id)
	if err != nil {
		return err
	}
	if row.GetContent() != nil {
		return errOnboarded
	}
	content, err := l.takeIn(ctx, project, archive, func(vnfdID string) error {
		other, err := l.holding(ctx, project, vnfdID)
		if other != nil {
			return errDuplicate(other.GetId(), vnfdID)
		}
		return err
	})
	if err != nil {
		return err
	}
	// A caller who hangs up must not leave the VNFD claimed and not onboarded.
	return l.onboard(context.WithoutCancel(ctx), project, id, content)
}

var (
	errOnboarded    = fault.Newf(fault.ErrRefused, "the package has its content already; create another package")
	errNotOnboarded = fault.Newf(fault.ErrRefused, "the package is not onboarded; upload its content first")
)

func errDuplicate(id, vnfdID string) error {
	return fault.Newf(fault.ErrRefused, "the package %s has the VNFD %q already; delete it, or change the descriptor_id", id, vnfdID)
}

// onboard claims the VNFD first, so that of two packages only one gets it.
func (l *Library) onboard(ctx context.Context, project, id string, content *nfvv1.PackageContent) error {
	vnfdID := content.GetProduct().GetVnfdId()
	err := l.holders.Change(ctx, project, holderName(vnfdID), func(holder *nfvv1.VnfdHolder) (*nfvv1.VnfdHolder, error) {
		if holder != nil && holder.GetPackageId() != id {
			other, err := l.packages.Get(ctx, project, holder.GetPackageId())
			if err != nil {
				return nil, err
			}
			if other != nil && (other.GetContent() == nil || vnfdOf(other) == vnfdID) {
				return nil, errDuplicate(other.GetId(), vnfdID)
			}
		}
		return &nfvv1.VnfdHolder{PackageId: id}, nil
	})
	if err != nil {
		return err
	}
	return l.change(ctx, project, id, func(row *nfvv1.VnfPackage) error {
		switch {
		case row.GetContent() == nil:
			row.Content, row.Enabled = content, true
		case row.GetContent().GetArchive() != content.GetArchive():
			return errOnboarded
		}
		return nil
	})
}

// fetch keeps a package under the id that the NFV orchestrator has for it, so
// replicas that fetch it at once come to one row.
func (l *Library) fetch(ctx context.Context, project, vnfdID string) (*nfvv1.VnfPackage, error) {
	id, archive, err := l.config.Origin.OpenPackage(ctx, vnfdID)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	if len(id) > maxID {
		return nil, fault.Newf(fault.ErrRefused, "the NFV orchestrator's id for the package is longer than %d bytes", maxID)
	}
	content, err := l.takeIn(ctx, project, archive, func(found string) error {
		if found != vnfdID {
			return fault.Newf(fault.ErrInvalid, "it holds the VNFD %q, not %q", found, vnfdID)
		}
		return nil
	})
	if errors.Is(err, fault.ErrInvalid) {
		return nil, fault.Newf(fault.ErrRefused, "the NFV orchestrator's package %s cannot be used: %s", id, err.Error())
	} else if err != nil {
		return nil, err
	}
	err = l.packages.Change(ctx, project, id, func(row *nfvv1.VnfPackage) (*nfvv1.VnfPackage, error) {
		if row == nil {
			row = &nfvv1.VnfPackage{Id: id, Created: timestamppb.Now()}
		}
		return row, nil
	})
	if err == nil {
		err = l.onboard(ctx, project, id, content)
	}
	if err != nil {
		return nil, err
	}
	return l.holding(ctx, project, vnfdID)
}
