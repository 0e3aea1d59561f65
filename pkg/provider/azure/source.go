package azure

import (
	"context"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// source is a disk, a snapshot or an image that a template names by its ID. It may be in any group.
type source struct {
	Location   string
	Properties struct{ DiskSizeGB int32 }
}

// source reads one that a region can use.
func (a *account) source(ctx context.Context, id, location string) (s source, err error) {
	r, err := arm.ParseResourceID(id)
	if err != nil {
		return s, fault.Newf(fault.ErrInvalid, "%q is not the ID of an Azure resource", id)
	}
	c, group := a.connection, r.ResourceGroupName
	c.subscription = r.SubscriptionID
	var got any
	switch strings.ToLower(r.ResourceType.String()) {
	case "microsoft.compute/disks":
		got, err = client(&c, armcompute.NewDisksClient).Get(ctx, group, r.Name, nil)
	case "microsoft.compute/snapshots":
		got, err = client(&c, armcompute.NewSnapshotsClient).Get(ctx, group, r.Name, nil)
	case "microsoft.compute/images":
		got, err = client(&c, armcompute.NewImagesClient).Get(ctx, group, r.Name, nil)
	// A gallery has copies in other regions than its own.
	case "microsoft.compute/galleries/images":
		_, err = client(&c, armcompute.NewGalleryImagesClient).Get(ctx, group, r.Parent.Name, r.Name, nil)
	case "microsoft.compute/galleries/images/versions":
		_, err = client(&c, armcompute.NewGalleryImageVersionsClient).Get(ctx, group, r.Parent.Parent.Name, r.Parent.Name, r.Name, nil)
	default:
		err = fault.Newf(fault.ErrInvalid, "%s is no disk, snapshot or image", id)
	}
	if err != nil {
		return s, explain(err)
	}
	if err = recast(got, &s); err == nil && s.Location != "" && !strings.EqualFold(s.Location, location) {
		err = fault.Newf(fault.ErrInvalid, "%s is in %s, and the account's network in %s", r.Name, s.Location, location)
	}
	return s, err
}
